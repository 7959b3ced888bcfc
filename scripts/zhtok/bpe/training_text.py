"""The text that BPE learns from: each distinct run of symbols once, with its total weight.

No merge crosses the end of a run. In the finished text a run is a row of cells with a barrier
after it, and runs of one weight stand together, so a cell's weight is that of its block.
"""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.cpu import eight_bytes, prefetch, store_eight_bytes
from zhtok.compiled.hashing import EMPTY, GOLDEN
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.errors import InputError
from zhtok.text.arrays import Array, bounds_of, string_of
from zhtok.text.utf8 import utf8_length

BARRIER = 0  # a cell that no merge may include
_BLOCK = 64
_LOOK_AHEAD = 16
_LOW_HALF = 2**32 - 1


class Text(NamedTuple):
    cells: Array  # starts and ends with a barrier
    weights: Array  # by block. The last one holds for all further blocks


class _Distinct(NamedTuple):
    data: Array  # the runs' symbols, as bytes
    bounds: Array  # in `data`
    weights: Array
    table: Array  # the high half of a run's hash, and its index plus one


@helper
def _word(data: Array, start: int, left: int) -> int:
    """The next 8 bytes, but no more than are left."""
    return eight_bytes(data, start) << unsigned(8 * max(8 - left, 0))


@helper
def _home(table: Array, entry: int) -> int:
    return (entry >> unsigned(32)) * unsigned(len(table)) >> unsigned(32)


@helper
def _equals(distinct: _Distinct, run: int, data: Array, start: int, length: int) -> bool:
    known = signed(distinct.bounds[run])
    differs = unsigned(distinct.bounds[run + 1] - known != length)
    for at in range(0, length if not differs else 0, 8):
        differs |= _word(data, start + at, length - at) ^ _word(
            distinct.data, known + at, length - at
        )
    return differs == 0


@kernel
def _add(
    distinct: _Distinct, count: int, data: Array, chars: Array, ends: Array, width: int, weight: int
) -> int:
    """`data` has `width` bytes for each of `chars`, or their UTF-8. Returns the new count."""
    runs = np.empty((len(chars) + 1, 2), np.int64)
    found, start, end = unsigned(0), 0, 0
    for position in range(len(chars)):
        end += width or utf8_length(chars[position])
        runs[found, 0], runs[found, 1] = start, end - start
        found += unsigned(
            ends[position] & (end - start > max(width, 1))
        )  # a lone symbol has no pair
        start = end if ends[position] else start
    hashes, table = np.zeros(found + _LOOK_AHEAD, np.uint64), distinct.table
    for run in range(found):
        start, length = runs[run, 0], runs[run, 1]
        mixed = unsigned(length)
        for at in range(0, length, 8):
            mixed = (mixed ^ _word(data, start + at, length - at)) * unsigned(GOLDEN)
            mixed ^= mixed >> unsigned(32)
        hashes[run] = mixed * unsigned(GOLDEN) & ~unsigned(_LOW_HALF)
    for run in range(signed(found)):
        prefetch(table, _home(table, hashes[run + _LOOK_AHEAD]))
        start, length, slot = runs[run, 0], runs[run, 1], _home(table, hashes[run])
        while table[slot] != EMPTY:
            known = table[slot] ^ hashes[run]
            if known <= _LOW_HALF and _equals(distinct, signed(known) - 1, data, start, length):
                distinct.weights[signed(known) - 1] += weight
                break
            slot = (slot + unsigned(1)) & unsigned(len(table) - 1)
        else:
            target = signed(distinct.bounds[count])
            for at in range(0, length, 8):
                store_eight_bytes(distinct.data, target + at, eight_bytes(data, start + at))
            distinct.bounds[count + 1], distinct.weights[count] = target + length, weight
            count += 1
            table[slot] = hashes[run] | unsigned(count)
    return count


@kernel
def _enter_all(old: Array, table: Array) -> None:
    for entry in old:
        slot = _home(table, entry)
        while entry != EMPTY and table[slot] != EMPTY:
            slot = (slot + unsigned(1)) & unsigned(len(table) - 1)
        table[slot] |= entry


@kernel
def _lay_out(
    symbols: Array, cell_of: Array, bounds: Array, groups: Array, cursors: Array, cells: Array
) -> None:
    for run in range(len(groups)):
        start, target = bounds[run], cursors[groups[run]]
        for offset in range(bounds[run + 1] - start):
            cells[unsigned(target + offset)] = cell_of[symbols[unsigned(start + offset)]]
        cursors[groups[run]] += bounds[run + 1] - start + 1


class Runs:
    """Collects runs, with room for so many characters at first. Only what is filled takes memory.

    `symbol_of` is by code point, or by byte for BPE over UTF-8. A character whose symbol is
    BARRIER must be a run of its own.
    """

    def __init__(self, characters: int, symbol_of: Array, size: int) -> None:
        self._type = np.dtype(np.uint16 if size <= 1 << 16 else np.uint32)
        self._symbol_of, self._size, self._count = symbol_of.astype(self._type), size, 0
        self._width = 0 if len(symbol_of) == 256 else self._type.itemsize
        data, table = np.zeros(16 * characters + 8, np.uint8), np.zeros(1 << 16, np.uint64)
        bounds, weights = np.zeros((2, characters + 1), np.int64)
        self._distinct = _Distinct(data, bounds, weights, table)

    def add(self, chars: Array, ends: Array, weight: int) -> None:
        """`ends` has a 1 at the last character of each run."""
        while 3 * (self._count + np.count_nonzero(ends)) > 2 * len(old := self._distinct.table):
            self._distinct = self._distinct._replace(table=np.zeros(2 * len(old), np.uint64))
            _enter_all(old, self._distinct.table)
        spelled = self._symbol_of.take(chars).data if self._width else string_of(chars).encode()
        data = np.frombuffer(b"".join([spelled, bytes(8)]), np.uint8)
        known = self._distinct
        if known.bounds[self._count] + len(data) > len(known.data) or self._count + len(
            chars
        ) >= len(known.bounds):
            grown = [np.pad(each, (0, len(each) + len(data))) for each in known[:3]]
            self._distinct = _Distinct(grown[0], grown[1], grown[2], known.table)
        self._count = _add(self._distinct, self._count, data, chars, ends, self._width, weight)

    def finished(self) -> Text:
        """Lets go of the runs."""
        data, bounds, weights, _ = self._distinct
        del self._distinct, _
        bounds, weights = bounds[: self._count + 1] // (self._width or 1), -weights[: self._count]
        levels = np.unique(np.append(weights, -1) if not self._count else weights)  # heaviest first
        groups = np.searchsorted(levels, weights)
        blocks = (
            np.bincount(groups, np.diff(bounds) + 1, len(levels)).astype(np.int64) // _BLOCK + 1
        )
        if _BLOCK * blocks.sum() >= 2**31:
            raise InputError("BPE cannot learn from so much text. Lower the arm's `sample_chars`.")
        cells, cursors = np.zeros(_BLOCK * blocks.sum(), self._type), _BLOCK * bounds_of(blocks) + 1
        if self._width:
            symbols, cell_of = (
                data[: bounds[-1] * self._width].view(self._type),
                np.arange(self._size, dtype=self._type),
            )
        else:
            symbols, cell_of = data, self._symbol_of
        _lay_out(symbols, cell_of, bounds, groups, cursors, cells)
        blocks[-1] = 1
        return Text(cells, np.repeat(-levels, blocks))


def total_weight(text: Text) -> int:
    """Of all cells, barriers included."""
    further = len(text.cells) - _BLOCK * len(text.weights)
    return _BLOCK * int(text.weights.sum()) + further * int(text.weights[-1])


@helper
def weight_at(weights: Array, position: int) -> int:
    return weights[min(unsigned(position) // unsigned(_BLOCK), unsigned(len(weights) - 1))]


@kernel
def compacted(cells: Array, weights: Array, length: Array) -> tuple[Array, Array]:
    """In place, with one cell for each token that has `length` cells."""
    kept = following = first_block = unsigned(0)
    new_weights, block_size = np.empty(len(weights), np.int64), unsigned(_BLOCK)
    for block in range(len(weights)):
        is_last = block + 1 == len(weights)
        for position in range(
            unsigned(block * _BLOCK), unsigned(len(cells) if is_last else (block + 1) * _BLOCK)
        ):
            cells[kept] = token = cells[position]
            starts_token = position == following
            following = position + unsigned(length[token]) if starts_token else following
            kept += unsigned(starts_token)
        if is_last:
            new_weights[first_block] = weights[block]
        elif weights[block + 1] != weights[block]:
            while kept % block_size:
                cells[kept] = BARRIER
                kept += unsigned(1)
            new_weights[first_block : kept // block_size] = weights[block]
            first_block = kept // block_size
    return cells[:kept], new_weights[: first_block + unsigned(1)]
