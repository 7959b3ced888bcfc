"""Parsing rows of click logs, in any of three layouts:

    joined    [key TAB]id,label,...,field:id:value field:id:value ...
    sample    id,label,...,common_index,feature_count,features
    common    common_index,feature_count,features

The last two are Ali-CCP's, whose features are `field 0x02 id 0x03 value`, parted by 0x01.
Fields are numbered: first the schema's, in its order, then any others as they are met.
"""

from typing import NamedTuple

import numpy as np

from zhtok.clicklogs.numbers import FAILED, byte_at, read_float32, read_int64
from zhtok.compiled.hashing import EMPTY, GOLDEN, find_slot
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array

TAB, SPACE, COMMA, COLON = map(ord, "\t ,:")
SHORTEST_FEATURE = len("f:0:0 ")
KEPT, BLANK, BAD_COLUMNS, BAD_LABEL, BAD_FEATURE, BAD_ID, BAD_WEIGHT = range(7)
BAD_COUNT, BAD_TAB, REPEATED, NO_ROOM = range(7, 11)
FIELD = np.dtype([(name, np.int64) for name in ("name_start", "name_end", "in_row", "cursor")])
TRIPLE = np.dtype([("id", np.int64), ("field", np.uint32), ("weight", np.uint32)])


class Layout(NamedTuple):
    has_id: bool
    labels: int
    has_index: bool  # and a count of the features
    after_field: int  # the separators
    after_id: int
    after_weight: int
    singles: int  # the number of single-valued fields, which come first
    named: int  # the number of the schema's fields

    @property
    def columns(self) -> list[str]:
        index = ["common_index", "feature_count"] * self.has_index
        return ["id"] * self.has_id + ["label"] * self.labels + index + ["features"]


class Fields(NamedTuple):
    keys: Array  # a hash table of names,
    numbers: Array  # whose values index `records`
    records: Array
    used: Array  # one number: of records


class Rows(NamedTuple):
    lines: Array  # the number of each row's line
    labels: Array  # float32 bits, by row and label
    keys: Array  # a hash of each row's common_index
    bounds: Array  # of the ids of each row and named field
    ids: Array
    weights: Array  # float32 bits
    others: Array  # a row, a field that the schema leaves out, and its values in that row


@helper
def _read_field(data: Array, start: int, fields: Fields) -> tuple[int, int]:
    """The number of the field named at `start` (FAILED if there is no room), and its end."""
    hashed, at = unsigned(1), start
    while byte_at(data, at) != COLON and byte_at(data, at) > SPACE and byte_at(data, at) != COMMA:
        hashed = hashed * unsigned(GOLDEN) + unsigned(byte_at(data, at))
        at += 1
    key = signed(hashed) or 1
    slot = find_slot(fields.keys, key)
    if fields.keys[slot] == EMPTY:
        number = fields.used[0]
        if number == len(fields.records):
            return FAILED, at
        fields.keys[slot], fields.numbers[slot], fields.used[0] = key, number, number + 1
        fields.records[number].name_start, fields.records[number].name_end = start, at
    return fields.numbers[slot], at


@helper
def _skip(data: Array, at: int, byte: int) -> int:
    while byte_at(data, at) == byte:
        at += 1
    return at


@helper
def _read_key(data: Array, at: int, end: int) -> tuple[int, int]:
    """A hash of the column at `at`, and its end."""
    hashed = unsigned(1)
    while at < end and byte_at(data, at) != COMMA:
        hashed = (hashed ^ unsigned(byte_at(data, at))) * unsigned(GOLDEN)
        hashed, at = hashed ^ hashed >> unsigned(32), at + 1
    return signed(hashed), at


@helper
def _read_features(
    data: Array, start: int, end: int, layout: Layout, fields: Fields, triples: Array
) -> tuple[int, int, int]:
    """Returns the outcome, where the item at fault starts, and how many triples were read."""
    count, start = 0, _skip(data, start, layout.after_weight)
    while start < end:
        field, at = _read_field(data, start, fields)
        if field == FAILED:
            return NO_ROOM, start, count
        if at == start or byte_at(data, at) != layout.after_field:
            return BAD_FEATURE, start, count
        triple = triples[unsigned(count)]
        triple.id, at = read_int64(data, at + 1)
        if at == FAILED or byte_at(data, at) != layout.after_id:
            return BAD_ID, start, count
        triple.weight, at = read_float32(data, at + 1)
        if at == FAILED or (at < end and byte_at(data, at) != layout.after_weight):
            return BAD_WEIGHT, start, count
        record = fields.records[unsigned(field)]
        if field < layout.singles and record.in_row:
            return REPEATED, start, count
        triple.field, record.in_row = field, record.in_row + 1
        count, start = count + 1, _skip(data, at + 1, layout.after_weight) if at < end else end
    return KEPT, end, count


@helper
def _read_row(
    data: Array,
    at: int,
    end: int,
    layout: Layout,
    fields: Fields,
    rows: Rows,
    row: int,
    triples: Array,
) -> tuple[int, int, int]:
    """Returns what `_read_features` does."""
    if not layout.has_id:
        at -= 1  # as if at the comma that ends an id
    while layout.has_id and at < end and byte_at(data, at) != COMMA:
        at += 1
    for label in range(layout.labels):
        if at >= end:
            return BAD_COLUMNS, at, 0
        start = _skip(data, at + 1, SPACE)
        rows.labels[row, label], at = read_float32(data, start)
        at = _skip(data, at, SPACE) if at != FAILED else at
        if at == FAILED or byte_at(data, at) != COMMA:
            return BAD_LABEL, start, 0
    stated = stated_at = 0
    if layout.has_index:
        rows.keys[row], at = _read_key(data, at + 1, end)
        if at >= end:
            return BAD_COLUMNS, end, 0
        stated_at = at + 1
        stated, at = read_int64(data, stated_at)
        if at == FAILED or byte_at(data, at) != COMMA:
            return BAD_COUNT, stated_at, 0
    if at >= end:
        return BAD_COLUMNS, at, 0
    outcome, place, count = _read_features(data, at + 1, end, layout, fields, triples)
    if outcome == KEPT and layout.has_index and count != stated:
        return BAD_COUNT, stated_at, count
    return outcome, place, count


@helper
def _store_row(
    named: int, fields: Fields, triples: Array, count: int, rows: Rows, row: int, others: int
) -> int:
    """Group a row's triples by field. Returns how many of `rows.others` are then filled."""
    at = rows.bounds[row * named]
    for field in range(named):
        record = fields.records[field]
        record.cursor, at, record.in_row = at, at + record.in_row, 0
        rows.bounds[unsigned(row * named + field + 1)] = at
    for index in range(count):
        triple = triples[index]
        record = fields.records[triple.field]
        if triple.field < named:
            place = unsigned(record.cursor)
            rows.ids[place], rows.weights[place] = triple.id, triple.weight
            record.cursor += 1
        elif record.in_row:
            rows.others[others, 0], rows.others[others, 1] = row, triple.field
            rows.others[others, 2], record.in_row = record.in_row, 0
            others += 1
    return others


@kernel
def name_fields(names: Array, fields: Fields) -> None:
    """Number the schema's fields. Each name is followed by a colon."""
    at = 0
    while at < len(names):
        at = _read_field(names, at, fields)[1] + 1


@kernel
def parse_rows(
    data: Array, line_bounds: Array, layout: Layout, fields: Fields, rows: Rows, outcomes: Array
) -> tuple[int, int]:
    """Fill in each line's outcome and place of fault, and `rows` with the lines that are kept.

    Returns the number of those, and of `rows.others`.
    """
    triples = np.empty(len(rows.ids), TRIPLE)
    row = others = rows.bounds[0] = 0
    for line in range(len(line_bounds) - 1):
        start, end = line_bounds[line], line_bounds[line + 1]
        while end > start and byte_at(data, end - 1) <= SPACE:
            end -= 1
        outcome, place = BLANK, start
        while start < end:
            outcome, place, count = _read_row(data, start, end, layout, fields, rows, row, triples)
            if outcome == KEPT:
                others = _store_row(layout.named, fields, triples, count, rows, row, others)
                rows.lines[row] = line
                row += 1
                break
            for index in range(count):
                fields.records[triples[index].field].in_row = 0
            # What failed may be a key with commas, but not with as many as a row has.
            commas = 0
            while start < end and byte_at(data, start) != TAB:
                commas, start = commas + (byte_at(data, start) == COMMA), start + 1
            if start < end and (layout.has_index or commas > layout.labels):
                outcome = BAD_TAB
                break
            start += 1
        outcomes[line, 0], outcomes[line, 1] = outcome, place
    return row, others
