"""For BPE training: where each frequent pair of tokens stands in the text."""

from typing import NamedTuple

import numpy as np

from zhtok.bpe.training_text import BARRIER, weight_at
from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import EMPTY, home_slot, pair_key, table_size
from zhtok.compiled.heap import push
from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.text.arrays import Array

LOOK_AHEAD = 48  # positions to prefetch
PAIR = np.dtype([(field, np.int64) for field in ("key", "count", "start", "end")])
CURSORS = np.dtype([(field, np.int64) for field in ("pairs", "positions", "heap")])


class Index(NamedTuple):
    """Every pair seen at least `floor` times."""

    floor: int
    room: int  # for pairs
    used: Array  # one CURSORS record
    pairs: Array  # a hash table of PAIR records; start and end refer to `positions`
    positions: Array
    heap: Array  # (-count, key); a count may be out of date


class Tally(NamedTuple):
    """Scratch space to group positions by a neighbouring token."""

    times: Array  # by token id: total weight, and number of positions
    cursor: Array  # by token id
    seen: Array  # the ids that are seen
    weights: Array  # of the text


@helper
def count_neighbours(sources: Array, neighbours: Array, occurrences: int, tally: Tally) -> int:
    distinct = 0
    for occurrence in range(occurrences):
        neighbour = neighbours[occurrence]
        tally.seen[unsigned(distinct)] = neighbour
        distinct += tally.times[neighbour, 1] == 0
        tally.times[neighbour, 0] += weight_at(tally.weights, sources[occurrence])
        tally.times[neighbour, 1] += 1
    return distinct


@helper
def take_tally(tally: Tally, neighbour: int) -> tuple[int, int]:
    """A neighbour's count and its number of positions. Clears its place in the tally."""
    count, places = tally.times[neighbour, 0], tally.times[neighbour, 1]
    tally.times[neighbour, 0] = tally.times[neighbour, 1] = tally.cursor[neighbour] = 0
    return count, places


@helper
def scatter(
    positions: Array, sources: Array, neighbours: Array, occurrences: int, cursor: Array
) -> None:
    """Append each source position to its neighbour's list. Cursor 0 is a bin that never fills."""
    for occurrence in range(occurrences):
        neighbour = neighbours[occurrence]
        target = cursor[neighbour]
        positions[unsigned(target)] = sources[occurrence]
        cursor[neighbour] = target + (target > 0)


@kernel
def positions_by_token(cells: Array, size: int, positions: Array) -> Array:
    """Sort the start of every pair by its left token. Returns each token's end in `positions`."""
    cursor = np.zeros(size, np.int64)
    for position in range(len(cells) - 1):
        cursor[cells[position] * (cells[position + 1] != BARRIER)] += 1
    start, cursor[BARRIER] = 1, 0
    for token in range(1, size):
        start, cursor[token] = start + cursor[token], start
    for position in range(len(cells) - 1):
        token = unsigned(cells[position] * (cells[position + 1] != BARRIER))
        positions[unsigned(cursor[token])] = position
        cursor[token] += token != BARRIER  # that bin never fills
    cursor[BARRIER] = 1
    return cursor


@kernel
def split_by_right_token(
    cells: Array,
    positions: Array,
    ends: Array,
    floor: int,
    tally: Tally,
    sources: Array,
    neighbours: Array,
    pairs: Array,
) -> int:
    """Turn each token's positions into lists for its frequent pairs. Returns how many there are."""
    found, start, free = 0, 1, 1
    for left in range(len(ends)):
        occurrences = ends[left] - start
        for occurrence in range(occurrences):
            ahead = min(start + occurrence + LOOK_AHEAD, len(positions) - 1)
            prefetch(cells, positions[unsigned(ahead)])
            sources[occurrence] = position = positions[unsigned(start + occurrence)]
            neighbours[occurrence] = cells[unsigned(position + 1)]
        for rank in range(count_neighbours(sources, neighbours, occurrences, tally)):
            right = tally.seen[rank]
            count, places = take_tally(tally, right)
            if count >= floor:
                pair = pairs[found]
                pair.key, pair.count = pair_key(left, right), count
                pair.start, pair.end = free, free + places
                tally.cursor[right] = free
                free += places
                found += 1
        scatter(positions, sources, neighbours, occurrences, tally.cursor)
        start = ends[left]
    return found


@helper
def slot_of(pairs: Array, key: int) -> int:
    """The slot that holds the pair, or the empty one where it belongs."""
    slot = unsigned(home_slot(key, len(pairs)))
    while (pairs[slot].key != key) & (pairs[slot].key != EMPTY):
        slot = (slot + unsigned(1)) & unsigned(len(pairs) - 1)
    return slot


@helper
def register(index: Index, key: int, count: int, places: int) -> None:
    """The pair's list is the next `places` of the positions."""
    pair, used = index.pairs[slot_of(index.pairs, key)], index.used[0]
    pair.key, pair.count = key, count
    pair.start, pair.end = used.positions, used.positions + places
    used.heap = push(index.heap, used.heap, -count, key)
    used.pairs, used.positions = used.pairs + 1, pair.end


@kernel
def _register_all(index: Index, found: Array) -> None:
    index.used[0].positions = 1
    for pair in found:
        register(index, pair.key, pair.count, pair.end - pair.start)


def new_index(floor: int, found: Array, positions: Array, room: int) -> Index:
    pairs, heap = np.zeros(table_size(room // 2 + room // 8), PAIR), np.empty((room, 2), np.int64)
    index = Index(floor, room, np.zeros(1, CURSORS), pairs, positions, heap)
    _register_all(index, found)
    return index
