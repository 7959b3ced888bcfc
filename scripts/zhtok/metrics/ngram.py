"""Interpolated modified Kneser-Ney (Chen and Goodman), for every order up to a limit at once.

Training and scored documents are one stream, with an end symbol between them that is also the
next document's start. Positions are grouped by context, and each order splits the groups of the
one before by the next symbol. No n-gram is ever stored or hashed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.jit import helper, kernel
from zhtok.text.arrays import Array

# An order is estimated twice: from raw counts for use as a model's highest, and from the number
# of distinct symbols before each n-gram for use below that.
RAW, CONTINUATION = 0, 1
# What is kept for a scored position: its n-gram's count, the context's total, and the number of
# the context's n-grams whose count is 1, 2, or more.
TOTAL, COUNT = 0, 4
LOOK_AHEAD = 24
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)  # where there is too little text to estimate them


class Scratch(NamedTuple):
    following: Array  # by item: the symbol at its position,
    preceding: Array  # and the one before its n-gram
    sorted_items: Array
    sorted_preceding: Array
    cursor: Array  # by symbol
    stamp: Array  # by symbol: the last n-gram that it was seen before
    seen: Array  # the symbols that follow the current context
    counts: Array  # for each of those, both counts


@helper
def _sort_group(items: Array, start: int, stop: int, scratch: Scratch) -> int:
    """Sort a group stably by next symbol, leaving each symbol's end in `cursor`."""
    distinct = 0
    for item in range(start, stop):
        symbol = scratch.following[item]
        scratch.seen[distinct] = symbol
        distinct += scratch.cursor[symbol] == 0
        scratch.cursor[symbol] += 1
    filled = 0
    for rank in range(distinct):
        symbol = scratch.seen[rank]
        filled, scratch.cursor[symbol] = filled + scratch.cursor[symbol], filled
    for item in range(start, stop):
        target = scratch.cursor[scratch.following[item]]
        scratch.sorted_items[target] = items[item]
        scratch.sorted_preceding[target] = scratch.preceding[item]
        scratch.cursor[scratch.following[item]] = target + 1
    return distinct


@helper
def _count_lone_extensions(
    stream: Array, end: int, position: int, order: int, spectrum: Array
) -> None:
    """An n-gram that is seen once has one extension of each longer length, also seen once."""
    for longer in range(order + 1, len(spectrum)):
        spectrum[longer, RAW, 1] += 1
        spectrum[longer, CONTINUATION, 1] += 1
        position += 1
        if stream[position] == end:
            break


@kernel
def _count_order(
    stream: Array,
    end: int,
    first_scored: int,
    order: int,
    items: Array,
    group_ends: Array,
    groups: int,
    next_group_ends: Array,
    scratch: Scratch,
    spectrum: Array,
    statistics: Array,
) -> int:
    """Fill `statistics` and `spectrum` for this order, and regroup `items` for the next."""
    total_items = group_ends[groups - 1]
    for item in range(total_items):
        prefetch(stream, items[min(item + LOOK_AHEAD, total_items - 1)])
        scratch.following[item] = stream[items[item]]
        scratch.preceding[item] = stream[max(items[item] - order, 0)]
    context = np.zeros((2, COUNT), np.int64)
    start = kept = next_groups = ngram = 0
    for group in range(groups):
        opens_document = order > 1 and stream[items[start] - order + 1] == end
        distinct = _sort_group(items, start, group_ends[group], scratch)
        start = group_ends[group]
        for column in range(COUNT):
            context[RAW, column] = context[CONTINUATION, column] = 0
        first = 0
        for rank in range(distinct):
            stop, ngram = scratch.cursor[scratch.seen[rank]], ngram + 1
            raw = continuation = 0
            for item in range(first, stop):
                if 0 < scratch.sorted_items[item] < first_scored:
                    raw += 1
                    continuation += scratch.stamp[scratch.sorted_preceding[item]] != ngram
                    scratch.stamp[scratch.sorted_preceding[item]] = ngram
            scratch.counts[rank, RAW] = raw
            scratch.counts[rank, CONTINUATION] = raw if opens_document else continuation
            for kind in range(2 if raw else 0):
                count = scratch.counts[rank, kind]
                spectrum[order, kind, min(count, 5)] += 1
                context[kind, TOTAL] += count
                context[kind, min(count, 3)] += 1
            first = stop

        first = 0
        for rank in range(distinct):
            symbol = scratch.seen[rank]
            stop, scratch.cursor[symbol] = scratch.cursor[symbol], 0
            item = stop - 1
            while item >= first and scratch.sorted_items[item] >= first_scored:
                for kind in range(2):
                    row = statistics[scratch.sorted_items[item] - first_scored, kind]
                    for column in range(COUNT):
                        row[column] = context[kind, column]
                    row[COUNT] = scratch.counts[rank, kind]
                item -= 1
            if item >= first and (symbol != end or order == 1):  # a context that training has
                if stop - first == 1:
                    _count_lone_extensions(
                        stream, end, scratch.sorted_items[first], order, spectrum
                    )
                else:
                    for item in range(first, stop):
                        items[kept] = scratch.sorted_items[item] + 1
                        kept += items[kept] < len(stream)
                    next_group_ends[next_groups] = kept
                    next_groups += 1
            first = stop
    return next_groups


@kernel
def _interpolate(statistics: Array, kind: int, discounts: Array, lower: Array) -> Array:
    probabilities = np.empty(len(lower))
    for position in range(len(lower)):
        row = statistics[position, kind]
        probabilities[position] = lower[position]
        if row[TOTAL] > 0:
            freed = discounts[1] * row[1] + discounts[2] * row[2] + discounts[3] * row[3]
            own = row[COUNT] - discounts[min(row[COUNT], 3)]
            probabilities[position] = (own + freed * lower[position]) / row[TOTAL]
    return probabilities


def _discounts(spectrum: Array) -> Array:
    """For counts of 0, 1, 2 and more, from how many n-grams are seen 1 to 4 times."""
    seen = spectrum[1:5].tolist()
    if all(seen):
        ratio = seen[0] / (seen[0] + 2 * seen[1])
        estimates = [n - (n + 1) * ratio * seen[n] / seen[n - 1] for n in (1, 2, 3)]
        if min(estimates) > 0:
            return np.array([0.0, *estimates])
    return np.array([0.0, *FALLBACK_DISCOUNTS])


def kneser_ney(
    train: Array, scored: Array, end: int, base: Array | float, orders: int
) -> Iterator[Array]:
    """For the models of order 1 to `orders`, the probability of each symbol of `scored`.

    In both arrays `end`, the largest symbol, closes each document. `base` is the distribution
    that order 1 is interpolated with: one probability, or one for each scored symbol.
    """
    stream = np.concatenate([[end], train, scored], dtype=np.uint32, casting="unsafe")
    size = len(stream)
    items = np.arange(size + 1, dtype=np.int32)
    group_ends, next_group_ends = np.empty((2, size), np.int32)
    group_ends[0], groups = size, 1
    by_item, by_symbol = np.empty((4, size), np.uint32), np.zeros((3, end + 2), np.uint32)
    scratch = Scratch._make([*by_item, *by_symbol, np.empty((end + 1, 2), np.int64)])
    spectrum = np.zeros((orders + 1, 2, 6), np.int64)  # by order and kind: n-grams with each count
    lower = np.broadcast_to(base, len(scored)).astype(np.float64)
    for order in range(1, orders + 1):
        statistics = np.zeros((len(scored), 2, COUNT + 1), np.int32)
        if groups:
            scratch.stamp[:] = 0
            groups = _count_order(
                stream,
                end,
                1 + len(train),
                order,
                items,
                group_ends,
                groups,
                next_group_ends,
                scratch,
                spectrum,
                statistics,
            )
            group_ends, next_group_ends = next_group_ends, group_ends
        yield _interpolate(statistics, RAW, _discounts(spectrum[order, RAW]), lower)
        discounts = _discounts(spectrum[order, CONTINUATION])
        lower = _interpolate(statistics, CONTINUATION, discounts, lower)
