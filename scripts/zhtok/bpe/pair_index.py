"""For BPE training: where each frequent pair of tokens stands in the text."""

from typing import NamedTuple

import numpy as np

from zhtok.bpe.training_text import BARRIER, weight_at
from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import find_slot, pair_key, table_size
from zhtok.compiled.heap import push
from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.text.arrays import Array

LOOK_AHEAD = 24  # positions to prefetch
PAIR = np.dtype([(field, np.int64) for field in ("key", "count", "start", "end")])
CURSORS = np.dtype([(field, np.int64) for field in ("pairs", "positions", "heap")])


class Index(NamedTuple):
    """Every pair seen at least `floor` times."""

    floor: int
    used: Array  # one CURSORS record
    pairs: Array  # PAIR records; start and end refer to `positions`
    positions: Array
    keys: Array  # a hash table,
    rows: Array  # whose values are rows of `pairs`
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
        tally.seen[distinct] = neighbour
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
        positions[target] = sources[occurrence]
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
            prefetch(cells, positions[ahead])
            sources[occurrence] = positions[start + occurrence]
            neighbours[occurrence] = cells[sources[occurrence] + 1]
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
def register(index: Index, row: int) -> None:
    pair, used = index.pairs[row], index.used[0]
    slot = find_slot(index.keys, pair.key)
    index.keys[slot], index.rows[slot] = pair.key, row
    used.heap = push(index.heap, used.heap, -pair.count, pair.key)
    used.pairs, used.positions = row + 1, pair.end


def new_index(floor: int, found: Array, positions: Array, room: int) -> Index:
    pairs = np.empty(room, PAIR)
    pairs[: len(found)] = found
    slots = table_size(room // 2 + room // 8)
    keys, rows = np.zeros(slots, np.int64), np.empty(slots, np.int32)
    heap = np.empty((room, 2), np.int64)
    return Index(floor, np.zeros(1, CURSORS), pairs, positions, keys, rows, heap)
