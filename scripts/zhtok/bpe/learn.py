"""BPE training, with the merges of `tokenizers`: most frequent pair first, ties to smaller ids.

The text is one array with a cell per symbol. A token's id stands in its first and last cell,
so both neighbours of a pair are one read away. Each pair has a list of its positions, in
ascending order, and gets all of them in the merge that creates it. Counts only fall after
that, so a pair that starts below the last merge's count is never needed. Pairs under a floor
are therefore left out, and the text is indexed again with a lower floor if it proves too high.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from zhtok.bpe.pair_index import (
    LOOK_AHEAD,
    PAIR,
    Index,
    Tally,
    count_neighbours,
    new_index,
    positions_by_token,
    register,
    scatter,
    slot_of,
    split_by_right_token,
    take_tally,
)
from zhtok.bpe.training_text import BARRIER, Text, compacted, total_weight
from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import GOLDEN, ID_BITS, ID_MASK, home_slot, pair_key
from zhtok.compiled.heap import pop, push
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array, Texts

MERGES_PER_CALL = 1000
_SPARE_POSITIONS = 1 << 27  # up to this many are kept however short the text is
PAUSED, EXHAUSTED, FULL = range(3)


class Rules(NamedTuple):
    """Which tokens may be made. One costs what its parts and the seam between them do."""

    names: list[str]  # by symbol
    banned: list[str]  # names
    most_cost: int | None
    first_class: Array  # by symbol
    last_class: Array
    cost: Array
    is_wanted: Array  # a token needs such a symbol in it
    seam_cost: Array  # by the left part's last class and the right part's first


def character_rules(names: list[str], banned: list[str], most_length: int | None) -> Rules:
    classes, ones = np.zeros(len(names), np.uint8), np.ones(len(names), np.int32)
    return Rules(
        names, banned, most_length, classes, classes, ones, ones > 0, np.zeros((1, 1), np.uint8)
    )


class Entries(NamedTuple):
    """A row per token id."""

    length: Array  # in cells
    parts: Array  # the pair key that made the token
    fingerprint: Array  # a polynomial hash of the token's characters,
    shift: Array  # and the factor that makes room for them after another token's
    first_class: Array  # these four are as in Rules
    last_class: Array
    cost: Array
    is_wanted: Array


@helper
def _replace(
    cells: Array,
    length: Array,
    positions: Array,
    pair: Any,
    token: int,
    sources: Array,
    before: Array,
    after: Array,
) -> int:
    """Write `token` over each occurrence of the pair, and note its place and neighbours."""
    left, right = pair.key >> ID_BITS, pair.key & ID_MASK
    left_length, width = unsigned(length[left]), unsigned(length[token])
    start, end, merged, one = unsigned(pair.start), unsigned(pair.end), unsigned(0), unsigned(1)
    for entry in range(start, min(start + unsigned(LOOK_AHEAD), end)):
        prefetch(cells, positions[entry])
    for entry in range(start, end):
        prefetch(cells, positions[min(entry + unsigned(LOOK_AHEAD), end - one)])
        position = unsigned(positions[entry])
        if (cells[position] != left) | (cells[position + left_length] != right):
            continue  # an earlier merge took one of the two
        cells[position] = cells[position + left_length] = cells[position + width - one] = token
        sources[merged] = position
        before[merged], after[merged] = cells[position - one], cells[position + width]
        if before[merged] == token:  # the pair between two occurrences counts once
            after[merged - one] = BARRIER
        merged += one
    return signed(merged)


@helper
def _update_pairs(
    index: Index,
    key: int,
    token: int,
    is_before: bool,
    sources: Array,
    neighbours: Array,
    merged: int,
    tally: Tally,
) -> None:
    """Move the counts of the pairs on one side of a merge to pairs with the new token."""
    left, right = key >> ID_BITS, key & ID_MASK
    used = index.used[0]
    distinct = count_neighbours(sources, neighbours, merged, tally)
    for rank in range(distinct):
        ahead = tally.seen[min(rank + LOOK_AHEAD // 2, distinct - 1)]
        old = pair_key(ahead, left) if is_before else pair_key(right, ahead)
        prefetch(index.pairs, home_slot(old, len(index.pairs)))
        neighbour = tally.seen[rank]
        count, places = take_tally(tally, neighbour)
        if neighbour == BARRIER:
            continue
        if is_before:
            old = pair_key(right if neighbour == token else neighbour, left)
            new = pair_key(neighbour, token)
        else:
            old, new = pair_key(right, neighbour), pair_key(token, neighbour)
        index.pairs[slot_of(index.pairs, old)].count -= count  # an empty slot's count is unused
        if count >= index.floor:
            tally.cursor[neighbour] = used.positions
            register(index, new, count, places)
    scatter(index.positions, sources, neighbours, merged, tally.cursor)


@kernel
def _merge_until(
    cells: Array,
    entries: Entries,
    index: Index,
    is_new: bool,
    token: int,
    stop: int,
    most_cost: int,
    seam_cost: Array,
    most_positions: int,
    banned: Array,
    tally: Tally,
    sources: Array,
    before: Array,
    after: Array,
) -> tuple[int, int]:
    """Make the ids from `token` up to `stop`. Returns the next id, and why merging ended."""
    length, parts, fingerprint, shift, first_class, last_class, cost, is_wanted = entries
    used, first = index.used[0], token
    while token < stop:
        if used.heap == 0:
            return token, EXHAUSTED
        count, key = -index.heap[0, 0], index.heap[0, 1]
        used.heap = pop(index.heap, used.heap)
        pair = index.pairs[slot_of(index.pairs, key)]
        if pair.count != count:
            if pair.count >= index.floor:
                used.heap = push(index.heap, used.heap, -pair.count, key)
            continue

        left, right = key >> ID_BITS, key & ID_MASK
        parts[token], length[token] = key, length[left] + length[right]
        fingerprint[token] = fingerprint[left] * shift[right] + fingerprint[right]
        shift[token] = shift[left] * shift[right]
        first_class[token], last_class[token] = first_class[left], last_class[right]
        cost[token] = cost[left] + cost[right] + seam_cost[last_class[left], first_class[right]]
        is_wanted[token] = is_wanted[left] | is_wanted[right]
        allowed = is_wanted[token] & (cost[token] <= most_cost)
        for forbidden in banned:
            allowed &= fingerprint[token] != forbidden
        if not allowed:
            continue
        most_merged = min(pair.end - pair.start, len(cells) // 2)
        # The first merge on a new index always goes ahead, so that indexing again gets further.
        if used.positions + 2 * most_merged > most_positions and (token > first or not is_new):
            return token, FULL
        if used.pairs + 2 * len(length) > index.room:
            return token, FULL

        merged = _replace(cells, length, index.positions, pair, token, sources, before, after)
        for side in range(2):
            if side == 1:  # a pair's position is that of its left token
                for occurrence in range(merged):
                    sources[occurrence] -= length[before[occurrence]]
            neighbours = before if side == 1 else after
            _update_pairs(index, key, token, side == 1, sources, neighbours, merged, tally)
        token += 1
    return token, PAUSED


@kernel
def _fingerprints(chars: Array, bounds: Array) -> tuple[Array, Array]:
    hashes, shifts = np.zeros(len(bounds) - 1, np.uint64), np.ones(len(bounds) - 1, np.uint64)
    for name in range(len(hashes)):
        for char in chars[bounds[name] : bounds[name + 1]]:
            hashes[name] = hashes[name] * unsigned(GOLDEN) + unsigned(char + 1)
            shifts[name] *= unsigned(GOLDEN)
    return hashes, shifts


def learn_merges(
    text: Text,
    rules: Rules,
    size: int,
    min_count: int = 2,
    advance: Callable[[int], object] = lambda merges: None,
) -> list[tuple[str, str]]:
    """The pairs of names that bring the symbols up to `size`, as far as the text allows.

    `text` is overwritten.
    """
    names, first_id = rules.names.copy(), len(rules.names)
    if size <= first_id:
        return []
    spelled, banned = Texts.of(names), Texts.of(rules.banned)
    by_symbol = (
        *_fingerprints(spelled.chars, spelled.bounds),
        rules.first_class,
        rules.last_class,
        rules.cost,
        rules.is_wanted,
    )
    entries = Entries(
        np.ones(size, np.int32),
        np.zeros(size, np.int64),
        *(np.resize(each, size) for each in by_symbol),
    )
    fingerprints, _ = _fingerprints(banned.chars, banned.bounds)
    (cells, weights), (cursor, seen) = text, np.zeros((2, size + 1), np.int64)
    positions = np.empty(2 * len(cells) + 2, np.int32)
    # Only what is filled takes memory, and indexing again frees the lists of merged pairs.
    most_positions = min(len(positions), max(len(cells), _SPARE_POSITIONS))
    total = total_weight(text)
    # On Chinese text the last merge's count is a few times this.
    usual_floor = max(min_count, total // (40 * (size - first_id)))
    # Where room is short, the commonest pairs go first by themselves, which shortens the text.
    floor = usual_floor if most_positions > len(cells) else max(usual_floor, total // 4000)
    token = first_id
    while token < size:
        if token > first_id:
            cells, weights = compacted(cells, weights, entries.length)
            entries.length[:] = 1
        tally = Tally(np.zeros((size + 1, 2), np.int64), cursor, seen, weights)
        ends = positions_by_token(cells, size, positions)
        sources = np.empty(np.diff(ends).max(), np.int32)
        before, after = np.empty((2, len(sources)), cells.dtype)
        pairs = np.empty(min(total // floor, len(cells), token * token), PAIR)
        found = split_by_right_token(cells, positions, ends, floor, tally, sources, before, pairs)
        index = new_index(floor, pairs[:found], positions, room=4 * (found + size))
        status, indexed_at = PAUSED, token
        while status == PAUSED and token < size:
            previous, stop = token, min(token + MERGES_PER_CALL, size)
            token, status = _merge_until(
                cells,
                entries,
                index,
                token == indexed_at,
                token,
                stop,
                rules.most_cost or 2**31,
                rules.seam_cost,
                most_positions,
                fingerprints,
                tally,
                sources,
                before,
                after,
            )
            advance(token - previous)
        if status == EXHAUSTED:
            if floor == min_count:
                break
            floor = max(min_count, min(floor // 8, usual_floor))
    pairs_of_names = []
    for key in entries.parts[first_id:token].tolist():
        pairs_of_names.append((names[key >> ID_BITS], names[key & ID_MASK]))
        names.append("".join(pairs_of_names[-1]))
    return pairs_of_names
