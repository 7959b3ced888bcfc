"""CSV files in which users' text stays text."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from zhtok.files import replacing

# A spreadsheet runs a cell that starts so. The apostrophe is here so that one can be stripped.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if value.startswith(_FORMULA_STARTS) else value
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.10g}"
    return value


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    write_csv(path, list(rows[0]), (row.values() for row in rows))


def write_rejected(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """The records that `skip_bad` left out."""
    write_csv(path, ["source", "file", "line", "reason"], rows)


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return [{key: cell.removeprefix("'") for key, cell in row.items()} for row in rows]
