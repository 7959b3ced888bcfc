"""From parsed rows to a record's features.

These are the labels, the list of single values, ids and weights for each weighted field, and ids
for each unweighted one.
"""

from typing import NamedTuple

import numpy as np

from zhtok.clicklogs.id_table import ABSENT, look_up
from zhtok.clicklogs.row_kernel import Rows
from zhtok.compiled.jit import kernel, unsigned
from zhtok.config.records import Records
from zhtok.corpus.array_file import ArrayFile
from zhtok.text.arrays import Array

ONE = 0x3F800000  # the bits of 1.0


class Lists(NamedTuple):
    """What `tfrecord.examples` takes."""

    values: Array
    starts: Array
    ends: Array


class Shared(NamedTuple):
    """By common row."""

    counts: Array  # each field's number of values
    singles: Array  # each single-valued field's id


@kernel
def _fill_in_rare(ids: Array, bounds: Array, defaults: Array, rare: Array) -> None:
    for row in range(len(rare)):
        for field in range(len(defaults)):
            cell, count = row * len(defaults) + field, 0
            for at in range(unsigned(bounds[cell]), unsigned(bounds[cell + 1])):
                count += ids[at] == ABSENT
                ids[at] = defaults[field] if ids[at] == ABSENT else ids[at]
            rare[row, field] = count


@kernel
def _arrange(
    rows: Rows,
    chosen: Array,
    common_rows: Array,
    shared: Shared,
    defaults: Array,
    weighted: int,
    fills_in: bool,
    lists: Lists,
) -> None:
    (values, starts, ends), singles, at = lists, shared.singles.shape[1], 0
    for record in range(len(chosen)):
        row, common, feature = chosen[record], common_rows[record], 0
        for label in range(rows.labels.shape[1]):
            values[at], starts[record, feature] = rows.labels[row, label], at
            ends[record, feature], at, feature = at + 1, at + 1, feature + 1
        if singles:
            starts[record, feature], ends[record, feature] = at, at + singles
            feature += 1
        for field in range(len(defaults)):
            cell = unsigned(row * len(defaults) + field)
            first, last = unsigned(rows.bounds[cell]), unsigned(rows.bounds[cell + unsigned(1)])
            in_common = shared.counts[common, field] > 0
            if field < singles:
                fallback = shared.singles[common, field] if in_common else defaults[field]
                values[unsigned(at)], at = rows.ids[first] if first < last else fallback, at + 1
                continue
            is_lacking = fills_in and first == last and not in_common
            starts[record, feature], values[unsigned(at)] = at, defaults[field]
            for item in range(first, last):
                values[unsigned(at)], at = rows.ids[item], at + 1
            ends[record, feature], at, feature = at + is_lacking, at + is_lacking, feature + 1
            if field < singles + weighted:
                starts[record, feature], values[unsigned(at)] = at, ONE
                for item in range(first, last):
                    values[unsigned(at)], at = rows.weights[item], at + 1
                ends[record, feature], at, feature = at + is_lacking, at + is_lacking, feature + 1


class Features:
    def __init__(self, schema: Records, id_table: str | None) -> None:
        self.is_float = dict.fromkeys(schema.labels, True)  # by name, in order
        if schema.single:
            self.is_float[schema.single.ids] = False
        for weighted in schema.weighted:
            self.is_float |= {weighted.ids: False, weighted.weights: True}
        self.is_float |= {unweighted.ids: False for unweighted in schema.unweighted}
        self.schema, self.id_table = schema, id_table
        self._slots = ArrayFile(id_table)["slots"] if id_table else None
        self._defaults = np.array([each.default for each in schema.fields], np.int64)

    def renumbered(self, rows: Rows) -> tuple[Rows, Array]:
        """The rows, and how many of each row's and field's ids became the field's default."""
        rare = np.zeros((len(rows.lines), len(self._defaults)), np.int32)
        if self._slots is None:
            return rows, rare
        ids = look_up(self._slots, rows.ids)
        _fill_in_rare(ids, rows.bounds, self._defaults, rare)
        return rows._replace(ids=ids), rare

    def lists(
        self, rows: Rows, chosen: Array, common_rows: Array, shared: Shared, fills_in: bool = True
    ) -> Lists:
        """Of the chosen rows, but for the multi-valued fields of their common rows.

        With `fills_in`, a multi-valued field that neither row has gets its default.
        """
        room = 2 * len(rows.ids) + len(chosen) * (len(self.is_float) + len(self._defaults)) + 1
        starts, ends = np.empty((2, len(chosen), len(self.is_float)), np.int64)
        lists, weighted = Lists(np.empty(room, np.int64), starts, ends), len(self.schema.weighted)
        _arrange(rows, chosen, common_rows, shared, self._defaults, weighted, fills_in, lists)
        return lists
