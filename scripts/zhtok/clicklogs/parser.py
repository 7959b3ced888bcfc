"""Lines of a click log as arrays, with the reason why each bad one is bad."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from zhtok.clicklogs import row_kernel
from zhtok.clicklogs.row_kernel import Fields, Layout, Rows
from zhtok.config.records import Records
from zhtok.corpus.formats.parse import Fault
from zhtok.text.arrays import Array, batches

_BYTES_AT_A_TIME = 1 << 20  # scratch space for this many stays in the CPU's cache
_QUOTED_BYTES = 80
_REASONS = {
    row_kernel.BAD_LABEL: "the label {item!r} is not a finite number",
    row_kernel.BAD_FEATURE: "{item!r} is not {form}",
    row_kernel.BAD_ID: "the id in {item!r} is not a whole number that fits int64",
    row_kernel.BAD_WEIGHT: "the value in {item!r} is not a number that fits float32",
    row_kernel.BAD_COUNT: "the feature_count is {item!r}, and the row has {features} features",
    row_kernel.REPEATED: "{item!r} is a second value for a single-valued field",
}


@dataclass
class Chunk:
    """What a stretch of lines holds."""

    rows: Rows
    other_names: list[str]  # `rows.others` numbers its fields as this list does
    faults: list[Fault]
    blank: int
    data: bytes
    line_bounds: Array
    first_line: int

    def cell(self, row: int, column: int) -> str:
        start, end = self.line_bounds[self.rows.lines[row] - self.first_line :][:2]
        return self.data[start:end].split(b",")[column][:_QUOTED_BYTES].decode(errors="replace")


def _reason(outcome: int, line: bytes, place: int, layout: Layout) -> str:
    if outcome == row_kernel.BAD_TAB:
        return "a tab stands inside the row"
    row, expected = line.strip().rpartition(b"\t")[2], layout.columns
    if (columns := row.count(b",") + 1) != len(expected) or outcome == row_kernel.BAD_COLUMNS:
        names = ", ".join(expected)
        return f"{columns} comma-separated columns, where a row has {len(expected)}: {names}"
    after_weight = bytes([layout.after_weight])
    item = re.split(b"[%b,\n]" % after_weight, line[place : place + _QUOTED_BYTES])[0]
    separators = bytes(byte for byte in item if byte in (layout.after_field, layout.after_id))
    is_triple = separators == bytes([layout.after_field, layout.after_id])
    if outcome in (row_kernel.BAD_ID, row_kernel.BAD_WEIGHT) and not is_triple:
        outcome = row_kernel.BAD_FEATURE
    return _REASONS[outcome].format(
        item=item.decode(errors="replace"),
        form=r"field\x02id\x03value" if layout.has_index else "field:id:value",
        features=len(list(filter(None, row.rpartition(b",")[2].split(after_weight)))),
    )


class LogParser:
    """Not for use by two threads at once."""

    def __init__(self, schema: Records, kind: Literal["joined", "sample", "common"]) -> None:
        self._names = [each.field for each in schema.fields]
        after_field, after_id, after_weight = b":: " if kind == "joined" else b"\x02\x03\x01"
        self.layout = Layout(
            has_id=kind != "common",
            labels=0 if kind == "common" else len(schema.labels),
            has_index=kind != "joined",
            after_field=after_field,
            after_id=after_id,
            after_weight=after_weight,
            singles=len(schema.singles),
            named=len(self._names),
        )
        self._room = 1 << (4 * len(self._names) + 63).bit_length()

    def _new_fields(self) -> Fields:
        keys, numbers = np.zeros((2, 8 * self._room), np.int64)
        records, used = np.zeros(self._room, row_kernel.FIELD), np.zeros(1, np.int64)
        fields = Fields(keys, numbers, records, used)
        names = ":".join([*self._names, ""]).encode()
        row_kernel.name_fields(np.frombuffer(names, np.uint8), fields)
        return fields

    def _empty_rows(self, lines: int, size: int) -> Rows:
        values = size // row_kernel.SHORTEST_FEATURE + 1
        return Rows(
            lines=np.empty(lines, np.int64),
            labels=np.empty((lines, self.layout.labels), np.uint32),
            keys=np.zeros(lines, np.int64),
            bounds=np.empty(lines * self.layout.named + 1, np.int64),
            ids=np.empty(values, np.int64),
            weights=np.empty(values, np.uint32),
            others=np.empty((values, 3), np.int32),
        )

    def _parse(self, data: bytes, bounds: Array, first_line: int) -> Chunk:
        lines, named = len(bounds) - 1, self.layout.named
        rows = self._empty_rows(lines, int(bounds[-1] - bounds[0]))
        text, outcomes = np.frombuffer(data, np.uint8), np.empty((lines, 2), np.int64)
        while True:
            fields = self._new_fields()
            kept, others = row_kernel.parse_rows(text, bounds, self.layout, fields, rows, outcomes)
            if fields.used[0] < self._room:
                break
            self._room *= 8

        values = rows.bounds[kept * named]
        rows.others[:others, 1] -= named
        rows = Rows(
            lines=rows.lines[:kept] + first_line,
            labels=rows.labels[:kept],
            keys=rows.keys[:kept],
            bounds=rows.bounds[: kept * named + 1],
            ids=rows.ids[:values],
            weights=rows.weights[:values],
            others=rows.others[:others],
        )
        spans = fields.records[named : fields.used[0]].tolist()
        names = [data[start:end].decode(errors="replace") for start, end, *_ in spans]
        faults = []
        for line in np.flatnonzero(outcomes[:, 0] > row_kernel.BLANK).tolist():
            (outcome, place), (start, end) = outcomes[line], bounds[line : line + 2]
            reason = _reason(outcome, data[start:end], place - start, self.layout)
            faults.append(Fault(first_line + line, reason))
        return Chunk(rows, names, faults, lines - kept - len(faults), data, bounds, first_line)

    def parse(self, data: bytes, first_line: int) -> Iterator[Chunk]:
        data = data if data.endswith(b"\n") else data + b"\n"
        bounds = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
        for first, last in batches(bounds, _BYTES_AT_A_TIME):
            yield self._parse(data, bounds[first : last + 1], first_line + first)
