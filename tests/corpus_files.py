"""Writing corpus files, and reading them back as documents."""

import csv
import io

import pyarrow as pa
from pyarrow import parquet

EVERY_CHARACTER = {"name": "char", "min_count": 1}


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), content := io.BytesIO(), row_group_size=2)
    return content.getvalue()


def read(project, name, content, **source):
    project.write(f"data/{name}", content)
    project.config |= {
        "corpus": [{"path": "data", **source}],
        "heldout": 0,
        "arms": [EVERY_CHARACTER],
    }
    return project.build().documents()
