"""Lines of a click log as TFRecord bytes, with a count of what they held."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from zhtok.clicklogs import row_kernel
from zhtok.config.records import Records
from zhtok.corpus.formats.parse import Fault
from zhtok.shards import tfrecord
from zhtok.text.arrays import Array, batches

_BYTES_AT_A_TIME = 1 << 19  # scratch space for this many stays in the CPU's cache
_REASONS = {
    row_kernel.BAD_LABEL: "the label {!r} is not a finite number",
    row_kernel.BAD_FEATURE: "{!r} is not field:id:value",
    row_kernel.BAD_ID: "the id in {!r} is not a whole number that fits int64",
    row_kernel.BAD_WEIGHT: "the value in {!r} is not a number that fits float32",
    row_kernel.REPEATED: "{!r} is a second value for a single-valued field",
}


@dataclass
class Tally:
    lines: Counter[str] = field(default_factory=Counter)  # kept, blank, rejected
    positives: Counter[str] = field(default_factory=Counter)  # by label
    rows: Counter[str] = field(default_factory=Counter)  # by field: the rows that have it
    values: Counter[str] = field(default_factory=Counter)  # by field


def _features(schema: Records) -> dict[str, bool]:
    """Each output's name and whether it is float, in the kernel's order."""
    features = dict.fromkeys(schema.labels, True)
    if schema.single:
        features[schema.single.ids] = False
    for weighted in schema.weighted:
        features |= {weighted.ids: False, weighted.weights: True}
    return features | {unweighted.ids: False for unweighted in schema.unweighted}


def _reason(outcome: int, line: bytes, place: int, labels: int) -> str:
    columns = line.strip().rpartition(b"\t")[2].count(b",") + 1
    if columns != labels + 2 or outcome == row_kernel.BAD_COLUMNS:
        return (
            f"{columns} comma-separated columns, where a row has {labels + 2}: id, labels, features"
        )
    item = re.split(b"[ ,\n]", line[place : place + 80])[0].decode(errors="replace")
    is_triple = outcome == row_kernel.BAD_LABEL or item.count(":") == 2
    return _REASONS[outcome if is_triple else row_kernel.BAD_FEATURE].format(item)


class LogParser:
    """Not for use by two threads at once."""

    def __init__(self, schema: Records) -> None:
        self.tally = Tally()
        self._labels, self._features = schema.labels, _features(schema)
        self._names = [each.field for each in schema.fields]
        singles = len(schema.single.fields) if schema.single else 0
        defaults = np.array([each.default for each in schema.fields], np.int64)
        self._schema = row_kernel.Schema(
            len(schema.labels), singles, len(schema.weighted), defaults
        )
        self._room = 1 << (4 * len(self._names) + 63).bit_length()

    def _new_fields(self) -> row_kernel.Fields:
        keys, numbers = np.zeros((2, 8 * self._room), np.int64)
        fields = row_kernel.Fields(
            keys, numbers, np.zeros(self._room, row_kernel.FIELD), np.zeros(1, np.int64)
        )
        row_kernel.name_fields(
            np.frombuffer(":".join([*self._names, ""]).encode(), np.uint8), fields
        )
        return fields

    def _parse(self, data: bytes, bounds: Array) -> tuple[Array, Array]:
        """The records, and each line's outcome and place of fault."""
        lines, size = len(bounds) - 1, int(bounds[-1] - bounds[0])
        room = size // len("f:0:0 ") + (lines + 1) * (len(self._names) + len(self._labels))
        values, outcomes = np.empty(2 * room, np.int64), np.empty((lines, 2), np.int64)
        starts, ends = np.empty((2, lines, len(self._features)), np.int64)
        while True:
            fields = self._new_fields()
            rows = row_kernel.parse_rows(
                np.frombuffer(data, np.uint8),
                bounds,
                self._schema,
                fields,
                values,
                starts,
                ends,
                outcomes,
            )
            if fields.used[0] < self._room:
                break
            self._room *= 8

        for number, (start, end, rows_with, count, *_) in enumerate(
            fields.records[: fields.used[0]].tolist()
        ):
            if count:
                is_named = number < len(self._names)
                name = self._names[number] if is_named else data[start:end].decode(errors="replace")
                self.tally.rows[name] += rows_with
                self.tally.values[name] += count
        for column, label in enumerate(self._labels):
            labels = values[starts[:rows, column]].astype(np.uint32).view(np.float32)
            self.tally.positives[label] += int(np.count_nonzero(labels > 0))
        blank = int(np.count_nonzero(outcomes[:, 0] == row_kernel.BLANK))
        self.tally.lines.update(kept=rows, blank=blank, rejected=lines - rows - blank)
        return tfrecord.examples(self._features, values, starts[:rows], ends[:rows]), outcomes

    def convert(self, data: bytes, first_line: int) -> Iterator[tuple[Array, list[Fault]]]:
        """Records and bad rows, for a stretch of the lines at a time."""
        data = data if data.endswith(b"\n") else data + b"\n"
        bounds = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
        for first, last in batches(bounds, _BYTES_AT_A_TIME):
            records, outcomes = self._parse(data, bounds[first : last + 1])
            faults = []
            for index in np.flatnonzero(outcomes[:, 0] > row_kernel.BLANK).tolist():
                (outcome, place), (start, end) = outcomes[index], bounds[first + index :][:2]
                reason = _reason(outcome, data[start:end], place - start, len(self._labels))
                faults.append(Fault(first_line + first + index, reason))
            yield records, faults
