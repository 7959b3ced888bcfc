"""A source's common file: features that many samples share, found by `common_index`.

Its rows are numbered from 1. Row 0 is empty, and stands in for a sample that has none.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from zhtok.clicklogs.id_table import SLOT, look_up, table_of
from zhtok.clicklogs.parser import LogParser
from zhtok.clicklogs.reading import LogPiece, RejectedRows, check_pieces, log_pieces
from zhtok.clicklogs.row_kernel import Rows
from zhtok.config.records import Records
from zhtok.corpus.array_file import ArrayFile, save_arrays
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.parse import Fault
from zhtok.jobs.job import Job
from zhtok.text.arrays import Array

AMBIGUOUS = -1  # the number for an index that several rows have


def _parse_piece(job: Job, schema: Records, piece: LogPiece) -> Path:
    if (file := job.stored(schema, piece.identity)).exists():
        return file
    parser, rejected = LogParser(schema, "common"), RejectedRows(piece.source)
    arrays, chunks = dict[str, Array](), list[dict[str, Any]]()
    for origin, chunk in piece.chunks(parser):
        rejected.note(origin, len(chunk.rows.lines), chunk.faults)
        arrays |= {f"{len(chunks)}.{name}": array for name, array in chunk.rows._asdict().items()}
        chunks.append({"file": origin.name, "other_names": chunk.other_names, "blank": chunk.blank})
    save_arrays(file, {"chunks": chunks} | rejected.account(), **arrays)
    return file


def rows_in(piece: str) -> Iterator[tuple[dict[str, Any], Rows]]:
    """Of a stored piece, a chunk at a time."""
    arrays = ArrayFile(piece)
    for number, about in enumerate(arrays.about["chunks"]):
        yield about, Rows(*(arrays[f"{number}.{name}"] for name in Rows._fields))


def _number_keys(
    keys: Array, lines: Array, files: list[str], groups: list[FileGroup], rejected: RejectedRows
) -> Array:
    """The table from key to row. `lines` and `files` say where each row stands."""
    distinct, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    numbers, by_name = first + 1, {file.name: file for group in groups for file in group.files}
    for row in np.flatnonzero(first[inverse] != np.arange(len(keys))).tolist():
        earlier, numbers[inverse[row]] = first[inverse[row]], AMBIGUOUS
        reason = f"line {lines[earlier]} of {files[earlier]} has the same common_index"
        rejected.note(by_name[files[row]], -1, [Fault(int(lines[row]), reason)])
    return table_of(distinct, numbers)


def _write_index(file: Path, schema: Records, groups: list[FileGroup], pieces: list[str]) -> None:
    named, rejected, blank = len(schema.fields), RejectedRows(groups[0].source), 0
    keys, lines, files = [np.empty(0, np.int64)], [np.empty(0, np.int64)], list[str]()
    counts, others = [np.zeros((1, named), np.int32)], defaultdict(list)
    for piece in pieces:
        rejected.extend(ArrayFile(piece).about)
        for about, rows in rows_in(piece):
            # Copies, so that one piece at a time is mapped.
            keys.append(rows.keys.copy())
            lines.append(rows.lines.copy())
            counts.append(np.diff(rows.bounds).astype(np.int32).reshape(len(rows.keys), named))
            for number, name in enumerate(about["other_names"]):
                own = rows.others[rows.others[:, 1] == number]
                others[name].append(np.array([own[:, 0] + len(files) + 1, own[:, 2]]))
            files += [about["file"]] * len(rows.keys)
            blank += about["blank"]
    slots = _number_keys(np.concatenate(keys), np.concatenate(lines), files, groups, rejected)
    check_pieces(groups, [account := rejected.account()])
    kept = sum(good for _, good, _ in account["file_counts"])
    outcomes = Counter(kept=kept, blank=blank, rejected=len(account["rejected"]))
    about = {"pieces": pieces, "other_names": [*others], "lines": outcomes}
    by_field = {f"other.{name}": np.hstack(parts) for name, parts in others.items()}
    about["rejected"] = account["rejected"]
    save_arrays(file, about, slots=slots, counts=np.concatenate(counts), **by_field)


def read_common(job: Job, groups: list[FileGroup], schema: Records, piece_bytes: int) -> Path:
    """Store the rows, and return the file of their index."""
    parsed = job.map(
        lambda piece: _parse_piece(job, schema, piece), log_pieces(groups, piece_bytes)
    )
    pieces = list(map(str, parsed))
    if not (file := job.stored(pieces)).exists():
        _write_index(file, schema, groups, pieces)
    return file


class CommonIndex:
    """What a sample needs to know of the common rows, without their ids."""

    def __init__(self, file: str | None, schema: Records) -> None:
        self.file, self.pieces = file, list[str]()
        self._slots = np.zeros(1, SLOT)
        self.counts = np.zeros((1, len(schema.fields)), np.int32)  # by row and field: its values
        self._others: dict[str, Array] = {}
        if file:
            arrays = ArrayFile(file)
            self.pieces, self._slots = arrays.about["pieces"], arrays["slots"]
            self.counts = arrays["counts"]
            self._others = {name: arrays[f"other.{name}"] for name in arrays.about["other_names"]}

    def numbers_of(self, keys: Array) -> Array:
        """0 for a key that no row has."""
        return look_up(self._slots, keys)

    def others_in(self, numbers: Array) -> Iterator[tuple[str, Array]]:
        """Each field that the schema leaves out, with its values in each of these rows."""
        for name, (owners, counts) in self._others.items():
            if len(owners):
                nearest = np.searchsorted(owners, numbers).clip(max=len(owners) - 1)
                yield name, counts[nearest] * (owners[nearest] == numbers)
