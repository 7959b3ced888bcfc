"""Samples matched with their common rows, less those that are bad or dropped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zhtok.clicklogs.common import AMBIGUOUS, CommonIndex
from zhtok.clicklogs.parser import Chunk, LogParser
from zhtok.clicklogs.reading import LogPiece, RejectedRows
from zhtok.config.records import Records
from zhtok.corpus.formats.parse import Fault
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError
from zhtok.text.arrays import Array

_AS_DOWNLOADED = re.compile(rb",\w+\x02\d+\x03")


@dataclass
class Samples:
    chunk: Chunk
    common_rows: Array  # for each of the chunk's rows, the number of its common row
    is_kept: Array
    outcomes: dict[str, int]  # of the lines: kept, blank, rejected or dropped
    causes: dict[str, int]


def _join_fault(chunk: Chunk, row: int, number: int, clashes: Array, schema: Records) -> Fault:
    key = chunk.cell(row, 1 + len(schema.labels))
    if number > 0:
        field = schema.singles[int(clashes.argmax())].field
        reason = f"the single-valued field {field} is also in the common row {key!r}"
    elif number == AMBIGUOUS:
        reason = f"the common file has the common_index {key!r} more than once"
    else:
        reason = f"the common file has no good row with the common_index {key!r}"
    return Fault(int(chunk.rows.lines[row]), reason)


def _join(chunk: Chunk, schema: Records, common: CommonIndex) -> tuple[Samples, list[Fault]]:
    rows, faults, singles = chunk.rows, chunk.faults, len(schema.singles)
    numbers, is_good = np.zeros(len(rows.lines), np.int64), np.ones(len(rows.lines), bool)
    unmatched = 0
    if common.file:
        found = common.numbers_of(rows.keys)
        numbers, unmatched = found.clip(min=0), int(np.count_nonzero(found <= 0))
        own = np.diff(rows.bounds).reshape(len(numbers), len(schema.fields))
        clashes = own[:, :singles] * common.counts[numbers, :singles]
        is_good = (found > 0) & ~clashes.any(axis=1)
        bad = np.flatnonzero(~is_good).tolist()
        joining = [_join_fault(chunk, row, found[row], clashes[row], schema) for row in bad]
        faults = sorted(faults + joining)

    is_kept, causes = is_good, {"unmatched": unmatched}
    if len(schema.labels) > 1:
        click, conversion = rows.labels.view(np.float32).T[:2]
        is_unclicked = is_good & (conversion > 0) & (click <= 0)
        causes["unclicked_conversion"] = int(np.count_nonzero(is_unclicked))
        is_kept = is_good & ~is_unclicked if schema.drop_unclicked_conversions else is_good
    kept, good = int(np.count_nonzero(is_kept)), int(np.count_nonzero(is_good))
    outcomes = {"kept": kept, "blank": chunk.blank, "rejected": len(faults), "dropped": good - kept}
    return Samples(chunk, numbers, is_kept, outcomes, causes), faults


def _check_layout(file: InputFile, chunk: Chunk) -> None:
    if not len(chunk.rows.lines) and _AS_DOWNLOADED.search(chunk.data, *chunk.line_bounds[:2]):
        raise InputError(
            f"{file.path}: has the layout in which Ali-CCP is downloaded. Name the samples' "
            "file together with its common file, as in "
            "`{path: sample_skeleton_train.csv, common: common_features_train.csv}`."
        )


def samples_in(
    piece: LogPiece, schema: Records, common: CommonIndex, rejected: RejectedRows
) -> Iterator[Samples]:
    for file, chunk in piece.chunks(LogParser(schema, "sample" if common.file else "joined")):
        if chunk.first_line == 1 and not common.file:
            _check_layout(file, chunk)
        samples, faults = _join(chunk, schema, common)
        rejected.note(file, samples.outcomes["kept"] + samples.outcomes["dropped"], faults)
        yield samples
