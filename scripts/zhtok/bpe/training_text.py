"""The text that BPE learns from: one array with a cell a character, and barriers between runs.

Chinese runs are long and seldom repeat, but English words and code do little else. So short runs
are kept once, with a weight, in a bounded part of the array that grows downward from the rest.
"""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.hashing import EMPTY, GOLDEN, home_slot, table_size
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array

BARRIER = 0  # a cell that no merge may include
SHARED_CELLS = 1 << 22
_LONGEST_SHARED = 32
_CELLS_A_SHARED_RUN = 16  # sizes the table
_PLACE_BITS = 24
_CURSORS = np.dtype([(field, np.int64) for field in ("first", "end", "shared_runs")])


class Text(NamedTuple):
    cells: Array
    weights: Array  # of the shared runs, each at the barrier that ends it
    table: Array  # of the shared runs: hash << _PLACE_BITS | place
    used: Array  # one _CURSORS record


def empty_text(characters: int, size: int) -> Text:
    """For ids below `size`. Only what is filled takes memory."""
    shared = min(SHARED_CELLS, 2 * characters + 2)
    cells = np.zeros(shared + 2 * characters + 2, np.uint16 if size <= 1 << 16 else np.uint32)
    table = np.zeros(table_size(shared // _CELLS_A_SHARED_RUN), np.int64)
    used = np.array([(shared, shared + 1, 0)], _CURSORS)
    return Text(cells, np.zeros(shared + 1, np.uint32), table, used)


@helper
def _share(text: Text, start: int, width: int, run_hash: int) -> bool:
    """Count the run at `start`, with its barrier, among the shared ones, if there is room."""
    cells, weights, table, used = text.cells, text.weights, text.table, text.used[0]
    slot = home_slot(run_hash, len(table))
    while table[slot] != EMPTY:
        if table[slot] >> _PLACE_BITS == run_hash:
            place, same = table[slot] & ((1 << _PLACE_BITS) - 1), 0
            while same < width and cells[place + same] == cells[start + same]:
                same += 1
            if same == width:
                weights[place + width - 1] += 1
                return True
        slot = (slot + 1) & (len(table) - 1)
    if used.first < width or 2 * used.shared_runs >= len(table):
        return False
    # The cell at `first` is a barrier already.
    weights[used.first] = 1
    used.first, used.shared_runs = used.first - width, used.shared_runs + 1
    for offset in range(width - 1):
        cells[used.first + 1 + offset] = cells[start + offset]
    table[slot] = run_hash << _PLACE_BITS | used.first + 1
    return True


@kernel
def append(text: Text, chars: Array, bounds: Array, symbol_of: Array, word_ends: Array) -> None:
    """A run ends at a barrier, with its document, and with its word if ends are given."""
    cells = text.cells
    start = end = unsigned(text.used[0].end)
    run_hash = unsigned(0)
    for document in range(len(bounds) - 1):
        last = unsigned(bounds[document + 1])
        for position in range(unsigned(bounds[document]), last):
            cells[end] = symbol = symbol_of[chars[position]]
            if symbol != BARRIER:
                end += unsigned(1)
                run_hash = (run_hash + symbol) * unsigned(GOLDEN)
                if position + unsigned(1) != last and not (len(word_ends) and word_ends[position]):
                    continue
            cells[end], length = BARRIER, signed(end - start)
            is_kept = length > 1  # a lone character has no pair
            if is_kept and length <= _LONGEST_SHARED:
                short_hash = signed(run_hash >> unsigned(_PLACE_BITS + 1))
                is_kept = not _share(text, signed(start), length + 1, short_hash)
            start = end = end + unsigned(1) if is_kept else start
            run_hash = unsigned(0)
    text.used[0].end = end


def finished(text: Text) -> tuple[Array, Array]:
    """The filled cells, which start and end with a barrier, and their weights."""
    first, end, _ = text.used[0].tolist()
    weights = text.weights[first:]
    barriers = np.flatnonzero(weights)
    by_cell = weights[barriers].repeat(np.diff(barriers, prepend=-1))
    return text.cells[first:end], np.append(by_cell, np.uint32(1))


@helper
def weight_at(weights: Array, position: int) -> int:
    """The last weight is a 1, which stands for all cells beyond the shared runs."""
    return signed(weights[min(unsigned(position), unsigned(len(weights) - 1))])
