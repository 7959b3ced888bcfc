"""Parsing click-log rows, `[key TAB]id,label,...,field:id:value field:id:value ...`.

Fields are numbered: first the schema's single-valued ones, then its weighted ones, then its
unweighted ones, then any others as they are met. A row's features are its labels, the list of
single values, ids and weights for each weighted field, and ids for each unweighted one.
"""

from typing import NamedTuple

import numpy as np

from zhtok.clicklogs.numbers import FAILED, byte_at, read_float32, read_int64
from zhtok.compiled.hashing import EMPTY, GOLDEN, find_slot
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array

TAB, SPACE, COMMA, COLON = map(ord, "\t ,:")
ONE = 0x3F800000  # the bits of 1.0
KEPT, BLANK, BAD_COLUMNS, BAD_LABEL, BAD_FEATURE, BAD_ID, BAD_WEIGHT, REPEATED, NO_ROOM = range(9)
FIELD = np.dtype(
    [(name, np.int64) for name in ("name_start", "name_end", "rows", "values", "in_row", "cursor")]
)
TRIPLE = np.dtype([("id", np.int64), ("field", np.uint32), ("weight", np.uint32)])


class Schema(NamedTuple):
    labels: int
    singles: int
    weighted: int
    defaults: Array  # an id for each field of the schema


class Fields(NamedTuple):
    keys: Array  # a hash table of names,
    numbers: Array  # whose values index `records`
    records: Array
    used: Array  # one number: of records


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
def _read_row(
    data: Array, at: int, end: int, schema: Schema, fields: Fields, labels: Array, triples: Array
) -> tuple[int, int, int]:
    """Returns the outcome, where the item at fault starts, and how many triples were read."""
    while at < end and byte_at(data, at) != COMMA:
        at += 1
    for label in range(schema.labels):
        if at >= end:
            return BAD_COLUMNS, at, 0
        start = at = _skip_spaces(data, at + 1)
        labels[label], at = read_float32(data, start)
        at = _skip_spaces(data, at) if at != FAILED else at
        if at == FAILED or byte_at(data, at) != COMMA:
            return BAD_LABEL, start, 0
    if at >= end:
        return BAD_COLUMNS, at, 0
    count, start = 0, _skip_spaces(data, at + 1)
    while start < end:
        field, at = _read_field(data, start, fields)
        if field == FAILED:
            return NO_ROOM, start, count
        if at == start or byte_at(data, at) != COLON:
            return BAD_FEATURE, start, count
        triple = triples[unsigned(count)]
        triple.id, at = read_int64(data, at + 1)
        if at == FAILED or byte_at(data, at) != COLON:
            return BAD_ID, start, count
        triple.weight, at = read_float32(data, at + 1)
        if at == FAILED or (at < end and byte_at(data, at) != SPACE):
            return BAD_WEIGHT, start, count
        record = fields.records[unsigned(field)]
        if field < schema.singles and record.in_row:
            return REPEATED, start, count
        triple.field, record.in_row = field, record.in_row + 1
        count, start = count + 1, _skip_spaces(data, at + 1) if at < end else end
    return KEPT, end, count


@helper
def _skip_spaces(data: Array, at: int) -> int:
    while byte_at(data, at) == SPACE:
        at += 1
    return at


@helper
def _gather_row(
    schema: Schema,
    fields: Fields,
    triples: Array,
    count: int,
    values: Array,
    weights: Array,
    at: int,
    starts: Array,
    ends: Array,
) -> int:
    """Group a row's triples by field, after its labels. Returns where its values end.

    `weights` is the second half of `values`, where a weight stands at its id's position.
    """
    for label in range(schema.labels):
        starts[label], ends[label] = at + label, at + label + 1
    at, feature = at + schema.labels, schema.labels
    if schema.singles:
        starts[feature], ends[feature] = at, at + schema.singles
        feature += 1
    for field in range(len(schema.defaults)):
        record = fields.records[field]
        record.cursor, values[at], weights[at] = at, schema.defaults[field], ONE
        stop = at + max(record.in_row, 1)
        if field >= schema.singles:
            starts[feature], ends[feature] = at, stop
            feature += 1
            if field < schema.singles + schema.weighted:
                starts[feature], ends[feature] = at + len(weights), stop + len(weights)
                feature += 1
        at = stop
    for index in range(count):
        triple = triples[index]
        record = fields.records[triple.field]
        record.rows, record.values = record.rows + (record.in_row > 0), record.values + 1
        record.in_row = 0
        if triple.field < len(schema.defaults):
            values[unsigned(record.cursor)], weights[unsigned(record.cursor)] = (
                triple.id,
                triple.weight,
            )
            record.cursor += 1
    return at


@kernel
def name_fields(names: Array, fields: Fields) -> None:
    """Number the schema's fields. Each name is followed by a colon."""
    at = 0
    while at < len(names):
        at = _read_field(names, at, fields)[1] + 1


@kernel
def parse_rows(
    data: Array,
    line_bounds: Array,
    schema: Schema,
    fields: Fields,
    values: Array,
    starts: Array,
    ends: Array,
    outcomes: Array,
) -> int:
    """Fill in each line's outcome and place of fault, and the features of the rows kept.

    Returns the number of those rows.
    """
    triples = np.empty((line_bounds[-1] - line_bounds[0]) // len("f:0:0 ") + 1, TRIPLE)
    weights = values[len(values) // 2 :]
    rows = filled = 0
    for line in range(len(line_bounds) - 1):
        start, end = line_bounds[line], line_bounds[line + 1]
        while end > start and byte_at(data, end - 1) <= SPACE:
            end -= 1
        outcome, place = BLANK, start
        while start < end:
            outcome, place, count = _read_row(
                data, start, end, schema, fields, values[filled:], triples
            )
            if outcome == KEPT:
                filled = _gather_row(
                    schema,
                    fields,
                    triples,
                    count,
                    values,
                    weights,
                    filled,
                    starts[rows],
                    ends[rows],
                )
                rows += 1
                break
            for index in range(count):
                fields.records[triples[index].field].in_row = 0
            while (
                start < end and byte_at(data, start) != TAB
            ):  # what failed may be a key with commas
                start += 1
            start += 1
        outcomes[line, 0], outcomes[line, 1] = outcome, place
    return rows
