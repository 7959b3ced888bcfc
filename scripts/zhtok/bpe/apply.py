"""Applying merges: always the one of the lowest rank, the leftmost first.

Text is a row of cells, one for each token that merging starts from. It is cut wherever no merge
joins two neighbours, which leaves runs of a few cells. A token's id and width stand in its first
and last cell. Its first cell also has the rank of its merge with the next token.
"""

from typing import NamedTuple

import numpy as np

from zhtok.bpe.merge_table import CUT, JOINABLE, MergeTable, rank_of
from zhtok.compiled.cpu import LANE_BITS, LANES, smallest
from zhtok.compiled.heap import pop, push
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array

ENDS_PIECE, MAY_JOIN = 1, 2  # what may be known of the seam after a cell
INSIDE = CUT + 1  # the rank of a cell that starts no token
LONG_RUN = 8 * LANES  # from this width on, a heap finds the next merge


class _Cells(NamedTuple):
    ids: Array
    widths: Array
    ranks: Array


@helper
def _merge(table: MergeTable, cells: _Cells, at: int, start: int, end: int) -> int:
    """Make the merge at `at` in a run, and renew two ranks. Returns the first one's cell."""
    ids, widths, ranks = cells
    first = unsigned(at)
    token, second = table.merged[ranks[first]], first + widths[first]
    after = second + widths[second]
    last = after - unsigned(1)
    ranks[second] = INSIDE
    ids[first] = ids[last] = token
    widths[first] = widths[last] = after - first
    # Both look-ups are made even at the run's edge: that is cheaper than a wrong guess.
    has_previous = unsigned(at != start)
    before = first - has_previous * widths[first - has_previous]
    ranks[before] = rank_of(table, ids[first - has_previous], token)
    ranks[first] = max(rank_of(table, token, ids[after]), CUT * (after == unsigned(end)))
    return signed(before)


@helper
def _find_runs(ranks: Array, size: int, runs: Array) -> int:
    """Fill rows of (start, end) for the runs of two or more cells. Returns their number."""
    found, start = unsigned(0), 0
    for position in range(size):
        is_last = ranks[position] == CUT
        runs[found, 0], runs[found, 1] = start, position + 1
        found += unsigned(is_last & (position > start))
        start = position + 1 if is_last else start
    return signed(found)


@helper
def _merge_short_runs(table: MergeTable, cells: _Cells, runs: Array, count: int) -> None:
    """The runs take a merge each in turn, so that the CPU can overlap their look-ups."""
    while count > 0:
        unfinished = unsigned(0)
        for run in range(count):
            start, end = runs[run, 0], runs[run, 1]
            best, at = smallest(cells.ranks, start, end - start), start
            for part in range(start + LANES, end - 1, LANES):
                other = smallest(cells.ranks, part, end - part)
                if other >> LANE_BITS < best >> LANE_BITS:
                    best, at = other, part
            runs[unfinished, 0], runs[unfinished, 1] = start, end
            runs[unfinished, 2] = at + (best & (LANES - 1))
            unfinished += unsigned(best >> LANE_BITS < JOINABLE)
        count = signed(unfinished)
        for run in range(count):
            _merge(table, cells, runs[run, 2], runs[run, 0], runs[run, 1])


@helper
def _merge_long_run(table: MergeTable, cells: _Cells, start: int, end: int, heap: Array) -> None:
    ranks, size = cells.ranks, 0
    for at in range(start, end):
        if ranks[at] < JOINABLE:
            size = push(heap, size, ranks[at], at)
    while size > 0:
        rank, at = heap[0, 0], signed(heap[0, 1])
        size = pop(heap, size)
        if ranks[at] == rank:
            for renewed in (_merge(table, cells, at, start, end), at):
                if ranks[renewed] < JOINABLE:
                    size = push(heap, size, ranks[renewed], renewed)


@kernel
def merge(ids: Array, bounds: Array, seams: Array, table: MergeTable) -> tuple[Array, Array, Array]:
    """Tokens, their bounds by document, and their cuts among the cells.

    `ids` has one cell more than the documents, and is overwritten. `seams` may be empty.
    """
    size = bounds[-1]
    ranks, ids[size] = np.empty(size + LANES, np.uint32), 0
    cells = _Cells(ids, np.ones(size + 1, np.uint32), ranks)
    for position in range(size):
        ranks[position] = rank_of(table, ids[position], ids[position + 1])
    for position in range(len(seams)):
        rank = min(ranks[position], JOINABLE) if seams[position] == MAY_JOIN else ranks[position]
        ranks[position] = CUT if seams[position] & ENDS_PIECE else rank
    for document in range(1, len(bounds)):
        ranks[bounds[document] - 1] = CUT

    runs = np.empty((size // 2 + 1, 3), np.int32)  # start, end, and the next merge's place
    count = _find_runs(ranks, size, runs)
    for run in range(count):
        start, end = runs[run, 0], runs[run, 1]
        if end - start >= LONG_RUN:
            _merge_long_run(table, cells, start, end, np.empty((2 * (end - start), 2), np.int32))
    _merge_short_runs(table, cells, runs, count)

    cuts, token_bounds = np.empty(size + 1, np.int32), np.empty(len(bounds), np.int64)
    token_bounds[0] = tokens = unsigned(0)
    for document in range(1, len(bounds)):
        for position in range(unsigned(bounds[document - 1]), unsigned(bounds[document])):
            ids[tokens], cuts[tokens] = ids[position], position
            tokens += unsigned(ranks[position] != INSIDE)
        token_bounds[document] = tokens
    cuts[tokens] = size
    return ids[:tokens], token_bounds, cuts[: tokens + unsigned(1)]


@kernel
def encode(
    chars: Array,
    bounds: Array,
    word_ends: Array,
    symbol_of: Array,
    pilots: Array,
    entries: Array,
    merged: Array,
) -> tuple[Array, Array, Array]:
    """`merge`, from a cell per character."""
    ids = np.empty(len(chars) + 1, np.uint32)
    for position in range(len(chars)):
        ids[position] = symbol_of[chars[position]]
    return merge(ids, bounds, word_ends, MergeTable(pilots, entries, merged))
