"""BPE encoding: always merge the earliest-learned pair, the leftmost first.

Text is cut wherever no merge joins two neighbouring characters, which leaves runs of a few
characters. As in training, a token's id stands in its first and last cell. Each first cell also
has an `offer`: the token that it would make with the next one. Tokens are numbered in the order
learned, so the smallest offer in a run is its next merge.
"""

from typing import NamedTuple

import numpy as np

from zhtok.kernels.hashing import GOLDEN, ID_BITS, ID_MASK, pair_key, table_size
from zhtok.kernels.heap import pop, push
from zhtok.kernels.jit import helper, kernel
from zhtok.texts import Array

# Offers that are no token.
INSIDE = ID_MASK  # the cell does not start a token
CUT = ID_MASK - 1  # no merge joins this cell to the next
JOINABLE = ID_MASK - 2  # the two characters meet inside some longer token
RUN_BITS = 5
SHORT_RUN = 1 << RUN_BITS  # longer runs use a heap


class MergeTable(NamedTuple):
    """A perfect hash from pairs of ids to offers, so that a look-up never branches."""

    pilots: Array  # by bucket: a number that sends the bucket's keys to free slots
    entries: Array  # key << ID_BITS | offer
    length: Array  # by token id


@helper
def _bucket(key: int, buckets: int) -> int:
    return (np.uint64(key) * np.uint64(GOLDEN) >> np.uint64(40)) & np.uint64(buckets - 1)


@helper
def _slot(key: int, pilot: int, slots: int) -> int:
    mixed = np.uint64(key) * np.uint64(GOLDEN) * np.uint64(GOLDEN) * np.uint64(2 * pilot + 1)
    return (mixed >> np.uint64(40)) & np.uint64(slots - 1)


@helper
def _offer(table: MergeTable, left: int, right: int) -> int:
    key = pair_key(left, right)
    pilot = table.pilots[_bucket(key, len(table.pilots))]
    entry = table.entries[_slot(key, pilot, len(table.entries))]
    return entry & ID_MASK if entry >> ID_BITS == key else CUT


@kernel
def _place(table: MergeTable, left: Array, right: Array, first_id: int) -> None:
    """Fill the table with every merge, and with the two characters that meet in it."""
    first_char = np.arange(len(table.length))
    last_char = np.arange(len(table.length))
    wanted = np.empty(2 * len(left), np.int64)
    for merge in range(len(left)):
        token = first_id + merge
        first_char[token], last_char[token] = first_char[left[merge]], last_char[right[merge]]
        table.length[token] = table.length[left[merge]] + table.length[right[merge]]
        wanted[merge] = pair_key(left[merge], right[merge]) << ID_BITS | token
        seam = pair_key(last_char[left[merge]], first_char[right[merge]])
        wanted[len(left) + merge] = seam << ID_BITS | JOINABLE

    # Chain each bucket's entries. The first entry for a key wins, and merges come first.
    head = np.full(len(table.pilots), -1)
    following = np.empty(len(wanted), np.int64)
    for item in range(len(wanted)):
        bucket = _bucket(wanted[item] >> ID_BITS, len(head))
        other = head[bucket]
        while other >= 0 and wanted[other] >> ID_BITS != wanted[item] >> ID_BITS:
            other = following[other]
        if other < 0:
            following[item], head[bucket] = head[bucket], item

    for bucket in range(len(head)):
        pilot, item = 0, head[bucket]
        while item >= 0:
            slot = _slot(wanted[item] >> ID_BITS, pilot, len(table.entries))
            if table.entries[slot] == 0:
                table.entries[slot], item = wanted[item], following[item]
                continue
            placed = head[bucket]
            while placed != item:  # take the bucket out again, and try the next pilot
                table.entries[_slot(wanted[placed] >> ID_BITS, pilot, len(table.entries))] = 0
                placed = following[placed]
            pilot, item = pilot + 1, head[bucket]
        table.pilots[bucket] = pilot


def merge_table(merges: list[list[int]], size: int) -> MergeTable:
    """`merges` are the pairs of ids that make the last ids of a vocabulary of this size."""
    slots = table_size(len(merges) + len(merges) // 2 + 8)
    table = MergeTable(
        np.zeros(slots // 4, np.uint16), np.zeros(slots, np.int64), np.ones(size, np.uint32)
    )
    left, right = np.array(merges, np.int64).reshape(-1, 2).T.copy()
    _place(table, left, right, size - len(merges))
    return table


@helper
def _merge(table: MergeTable, cells: Array, offers: Array, at: int, start: int, end: int) -> int:
    """Take up the offer at `at` in a run, and renew two offers. Returns the first one's cell."""
    at, token = np.uint64(at), offers[at]
    one = np.uint64(1)
    after = at + table.length[token]
    offers[at + table.length[cells[at]]] = INSIDE
    cells[at] = cells[after - one] = token
    # Both look-ups are made even at the run's edge: that is cheaper than a wrong guess.
    is_first = at == np.uint64(start)
    previous = cells[at - np.uint64(not is_first)]
    before = at if is_first else at - table.length[previous]
    offers[before] = _offer(table, previous, token)
    offer = _offer(table, token, cells[after])
    offers[at] = offer if after < np.uint64(end) else CUT
    return np.int64(before)


@helper
def _merge_short_runs(
    table: MergeTable, cells: Array, offers: Array, starts: Array, runs: int, width: int
) -> None:
    """Runs of one width take a merge each in turn, so the CPU can predict and overlap the work."""
    best = starts[runs:]
    while runs > 0:
        unfinished = 0
        for run in range(runs):
            start = starts[run]
            smallest = np.int64(INSIDE << RUN_BITS)
            for offset in range(width - 1):
                smallest = min(smallest, offers[np.uint64(start + offset)] << RUN_BITS | offset)
            starts[unfinished], best[unfinished] = start, start + (smallest & (SHORT_RUN - 1))
            unfinished += smallest >> RUN_BITS < JOINABLE
        runs = unfinished
        for run in range(runs):
            _merge(table, cells, offers, best[run], starts[run], starts[run] + width)


@helper
def _merge_long_run(
    table: MergeTable, cells: Array, offers: Array, start: int, end: int, heap: Array
) -> None:
    size = 0
    for at in range(start, end):
        if offers[at] < JOINABLE:
            size = push(heap, size, offers[at], at)
    while size > 0:
        offer, at = heap[0, 0], np.int64(heap[0, 1])
        size = pop(heap, size)
        if offers[at] == offer:
            for renewed in (_merge(table, cells, offers, at, start, end), at):
                if offers[renewed] < JOINABLE:
                    size = push(heap, size, offers[renewed], renewed)


@helper
def _merge_runs(
    table: MergeTable, cells: Array, offers: Array, cuts: Array, runs: int, scratch: Array
) -> None:
    """Sort the short runs by width, and merge each width's runs together."""
    width_end, starts = scratch[: SHORT_RUN + 1], scratch[SHORT_RUN + 1 :]
    for width in range(SHORT_RUN + 1):
        width_end[width] = 0
    for run in range(runs):
        width_end[min(cuts[run + 1] - cuts[run], SHORT_RUN)] += 1
    total = 0
    for width in range(SHORT_RUN + 1):
        total, width_end[width] = total + width_end[width], total
    for run in range(runs):
        width = min(cuts[run + 1] - cuts[run], SHORT_RUN)
        starts[width_end[width]] = cuts[run]
        width_end[width] += 1
    for width in range(SHORT_RUN - 1, 1, -1):  # widest first: each overwrites the starts after it
        first = width_end[width - 1]
        if width_end[width] > first:
            _merge_short_runs(table, cells, offers, starts[first:], width_end[width] - first, width)


@kernel
def encode(
    chars: Array, bounds: Array, word_ends: Array, symbol_of: Array, pilots: Array,
    entries: Array, length: Array,
) -> tuple[Array, Array, Array]:  # fmt: skip
    """Ids, their bounds by document, and their cuts in `chars`. `word_ends` may be empty."""
    table, size = MergeTable(pilots, entries, length), len(chars)
    cells, offers = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
    cuts, token_bounds = np.empty(size + 2, np.int32), np.empty(len(bounds), np.int64)
    cells[size] = cuts[0] = token_bounds[0] = 0
    for position in range(size):
        cells[position] = symbol_of[chars[position]]
    for position in range(size):
        offers[position] = _offer(table, cells[position], cells[position + 1])
    for position in range(len(word_ends)):
        offers[position] = CUT if word_ends[position] else offers[position]
    for document in range(1, len(bounds)):
        offers[bounds[document] - 1] = CUT

    runs = 0
    for position in range(size):
        cuts[runs + 1] = position + 1
        runs += offers[position] == CUT
    _merge_runs(table, cells, offers, cuts, runs, np.empty(2 * runs + SHORT_RUN + 1, np.int32))
    for run in range(runs):
        width = cuts[run + 1] - cuts[run]
        if width >= SHORT_RUN:
            heap = np.empty((2 * width, 2), np.int32)
            _merge_long_run(table, cells, offers, cuts[run], cuts[run + 1], heap)

    tokens = np.uint64(0)
    for document in range(1, len(bounds)):
        for position in range(np.uint64(bounds[document - 1]), np.uint64(bounds[document])):
            cells[tokens], cuts[tokens] = cells[position], position
            tokens += np.uint64(offers[position] != INSIDE)
        token_bounds[document] = tokens
    cuts[tokens] = size
    return cells[:tokens], token_bounds, cuts[: tokens + np.uint64(1)]
