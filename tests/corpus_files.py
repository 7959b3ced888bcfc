"""Writing corpus files, and reading them back as documents."""

import contextlib
import csv
import io

import pyarrow as pa
from pyarrow import parquet

from zhtok.config import MIB
from zhtok.config.validate import validate_config
from zhtok.corpus.discover import find_files, group_files
from zhtok.corpus.piece_arrays import load_texts
from zhtok.corpus.read import read_batch
from zhtok.jobs.job import Job

EVERY_CHARACTER = {"name": "char", "min_count": 1}


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), content := io.BytesIO(), row_group_size=2)
    return content.getvalue()


def as_arrow(new_writer, **columns):
    with new_writer(content := io.BytesIO(), pa.table(columns).schema) as writer:
        writer.write_table(pa.table(columns), 2)
    return content.getvalue()


def read_pieces(project, name, content, piece_bytes=16 * MIB, **source):
    """The stage `read` on the project's folder `data`, once this file is in it."""
    project.write(f"data/{name}", content)
    (source,) = validate_config({"corpus": {"path": "data"} | source}).corpus
    with contextlib.chdir(project.folder):
        groups = group_files(0, source, find_files(source)[0])
        pieces = read_batch(Job("read", "test", code=""), groups, piece_bytes, 0, None)
    return [piece | {"file": project.folder / piece["file"]} for piece in pieces]


def read(project, name, content, **source):
    pieces = read_pieces(project, name, content, **source)
    return [text for piece in pieces for text in load_texts(piece, "train").strings()]


def read_by_workflow(project, name, content):
    project.write(f"data/{name}", content)
    project.config |= {"heldout": 0, "arms": [EVERY_CHARACTER]}
    return project.build().documents()
