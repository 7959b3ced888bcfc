"""Counting what the samples of a shard hold."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from zhtok.clicklogs.packed_common import PackedCommon
from zhtok.clicklogs.samples import Samples
from zhtok.compiled.jit import kernel
from zhtok.config.records import Records
from zhtok.text.arrays import Array


@kernel
def _sum_fields(
    bounds: Array,
    rare: Array,
    chosen: Array,
    common_rows: Array,
    common_counts: Array,
    common_rare: Array,
    totals: Array,
) -> None:
    """Fill in each field's rows, values and rare values."""
    for record in range(len(chosen)):
        row, common = chosen[record], common_rows[record]
        for number in range(len(totals)):
            cell = row * len(totals) + number
            values = bounds[cell + 1] - bounds[cell] + common_counts[common, number]
            totals[number, 0] += values > 0
            totals[number, 1] += values
            totals[number, 2] += rare[row, number] + common_rare[common, number]


@dataclass
class Tally:
    lines: Counter[str] = field(default_factory=Counter)  # by outcome
    causes: Counter[str] = field(default_factory=Counter)
    positives: Counter[str] = field(default_factory=Counter)  # by label
    rows: Counter[str] = field(default_factory=Counter)  # by field: the rows that have it
    values: Counter[str] = field(default_factory=Counter)  # by field
    rare: Counter[str] = field(default_factory=Counter)  # by field: the values that are

    def add(self, schema: Records, samples: Samples, rare: Array, common: PackedCommon) -> None:
        rows, chosen = samples.chunk.rows, np.flatnonzero(samples.is_kept)
        self.lines.update(samples.outcomes)
        self.causes.update(samples.causes)
        for label, column in zip(schema.labels, rows.labels.view(np.float32).T, strict=True):
            self.positives[label] += int(np.count_nonzero(column[chosen] > 0))
        totals, numbers = np.zeros((len(schema.fields), 3), np.int64), samples.common_rows[chosen]
        _sum_fields(rows.bounds, rare, chosen, numbers, common.index.counts, common.rare, totals)
        for each, (rows_with, values, rare_values) in zip(
            schema.fields, totals.tolist(), strict=True
        ):
            self._add_field(each.field, rows_with, values)
            self.rare[each.field] += rare_values
        self._add_others(samples, common)

    def _add_field(self, name: str, rows: int, values: int) -> None:
        if values:
            self.rows[name] += int(rows)
            self.values[name] += int(values)

    def _add_others(self, samples: Samples, common: PackedCommon) -> None:
        names, (owners, fields, counts) = samples.chunk.other_names, samples.chunk.rows.others.T
        is_kept = samples.is_kept[owners]
        rows_with = np.bincount(fields, is_kept, len(names)).tolist()
        values = np.bincount(fields, is_kept * counts, len(names)).tolist()
        for totals in zip(names, rows_with, values, strict=True):
            self._add_field(*totals)
        for name, by_row in common.index.others_in(samples.common_rows * samples.is_kept):
            is_new = by_row > 0
            if name in names:  # a row that has the field itself is counted already
                is_new[owners[fields == names.index(name)]] = False
            self._add_field(name, is_new.sum(), by_row.sum())
