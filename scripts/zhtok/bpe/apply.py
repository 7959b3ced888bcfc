"""BPE encoding: always merge the earliest-learned pair, the leftmost first.

Text is cut wherever no merge joins two neighbouring characters, which leaves runs of a few
characters. As in training, a token's id stands in its first and last cell. Each first cell also
has an `offer`: the token that it would make with the next one. Tokens are numbered in the order
learned, so the smallest offer in a run is its next merge.
"""

import numpy as np

from zhtok.bpe.merge_table import CUT, JOINABLE, MergeTable, offer_of
from zhtok.compiled.cpu import LANE_BITS, LANES, smallest
from zhtok.compiled.heap import pop, push
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array

INSIDE = CUT + 1  # the offer of a cell that starts no token
LONG_RUN = 8 * LANES  # from this width on, a heap finds the next merge


@helper
def _merge(table: MergeTable, cells: Array, offers: Array, at: int, start: int, end: int) -> int:
    """Take up the offer at `at` in a run, and renew two offers. Returns the first one's cell."""
    token = offers[unsigned(at)]
    after = unsigned(at) + table.length[token]
    offers[unsigned(at) + table.length[cells[unsigned(at)]]] = INSIDE
    cells[unsigned(at)] = cells[after - unsigned(1)] = token
    # Both look-ups are made even at the run's edge: that is cheaper than a wrong guess.
    has_previous = unsigned(at != start)
    previous = cells[unsigned(at) - has_previous]
    before = unsigned(at) - has_previous * table.length[previous]
    offers[before] = offer_of(table, previous, token)
    offers[unsigned(at)] = max(offer_of(table, token, cells[after]), CUT * (after == unsigned(end)))
    return signed(before)


@helper
def _find_runs(offers: Array, size: int, runs: Array) -> int:
    """Fill rows of (start, end) for the runs of two or more cells. Returns their number."""
    found, start = unsigned(0), 0
    for position in range(size):
        is_last = offers[position] == CUT
        runs[found, 0], runs[found, 1] = start, position + 1
        found += unsigned(is_last & (position > start))
        start = position + 1 if is_last else start
    return signed(found)


@helper
def _merge_short_runs(
    table: MergeTable, cells: Array, offers: Array, runs: Array, count: int
) -> None:
    """The runs take a merge each in turn, so that the CPU can overlap their look-ups."""
    while count > 0:
        unfinished = unsigned(0)
        for run in range(count):
            start, end = runs[run, 0], runs[run, 1]
            best, at = smallest(offers, start, end - start), start
            for part in range(start + LANES, end - 1, LANES):
                other = smallest(offers, part, end - part)
                if other >> LANE_BITS < best >> LANE_BITS:
                    best, at = other, part
            runs[unfinished, 0], runs[unfinished, 1] = start, end
            runs[unfinished, 2] = at + (best & (LANES - 1))
            unfinished += unsigned(best >> LANE_BITS < JOINABLE)
        count = signed(unfinished)
        for run in range(count):
            _merge(table, cells, offers, runs[run, 2], runs[run, 0], runs[run, 1])


@helper
def _merge_long_run(
    table: MergeTable, cells: Array, offers: Array, start: int, end: int, heap: Array
) -> None:
    size = 0
    for at in range(start, end):
        if offers[at] < JOINABLE:
            size = push(heap, size, offers[at], at)
    while size > 0:
        offer, at = heap[0, 0], signed(heap[0, 1])
        size = pop(heap, size)
        if offers[at] == offer:
            for renewed in (_merge(table, cells, offers, at, start, end), at):
                if offers[renewed] < JOINABLE:
                    size = push(heap, size, offers[renewed], renewed)


@kernel
def encode(
    chars: Array,
    bounds: Array,
    word_ends: Array,
    symbol_of: Array,
    pilots: Array,
    entries: Array,
    length: Array,
) -> tuple[Array, Array, Array]:
    """Ids, their bounds by document, and their cuts in `chars`. `word_ends` may be empty."""
    table, size = MergeTable(pilots, entries, length), len(chars)
    cells, offers = np.empty(size + 1, np.uint32), np.empty(size + LANES, np.uint32)
    cells[size] = 0
    for position in range(size):
        cells[position] = symbol_of[chars[position]]
    for position in range(size):
        offers[position] = offer_of(table, cells[position], cells[position + 1])
    for position in range(len(word_ends)):
        offers[position] = CUT if word_ends[position] else offers[position]
    for document in range(1, len(bounds)):
        offers[bounds[document] - 1] = CUT

    runs = np.empty((size // 2 + 1, 3), np.int32)  # start, end, and the next merge's place
    count = _find_runs(offers, size, runs)
    for run in range(count):
        start, end = runs[run, 0], runs[run, 1]
        if end - start >= LONG_RUN:
            heap = np.empty((2 * (end - start), 2), np.int32)
            _merge_long_run(table, cells, offers, start, end, heap)
    _merge_short_runs(table, cells, offers, runs, count)

    cuts, token_bounds = np.empty(size + 1, np.int32), np.empty(len(bounds), np.int64)
    token_bounds[0] = tokens = unsigned(0)
    for document in range(1, len(bounds)):
        for position in range(unsigned(bounds[document - 1]), unsigned(bounds[document])):
            cells[tokens], cuts[tokens] = cells[position], position
            tokens += unsigned(offers[position] != INSIDE)
        token_bounds[document] = tokens
    cuts[tokens] = size
    return cells[:tokens], token_bounds, cuts[: tokens + unsigned(1)]
