"""Leaving out the repeats of long runs of Han, so that boilerplate and spam earn no entries."""

import numpy as np

from zhtok.compiled.hashing import EMPTY, GOLDEN, find_slot, scramble, table_size
from zhtok.compiled.jit import kernel, unsigned
from zhtok.text.arrays import Array

LONG_RUN = 8  # Han characters


@kernel
def _drop_seen(chars: Array, bounds: Array, is_han: Array, seen: Array) -> tuple[Array, int]:
    """Which characters to keep, and how many runs are new."""
    stops = np.empty(len(chars) + len(bounds), np.int64)
    is_kept, new = np.ones(len(chars), np.bool_), 0
    for document in range(len(bounds) - 1):
        count, start = unsigned(0), bounds[document]
        for position in range(unsigned(start), unsigned(bounds[document + 1])):
            stops[count] = position
            count += unsigned(not is_han[chars[position]])
        stops[count] = bounds[document + 1]
        for stop in stops[: count + unsigned(1)]:
            if stop - start >= LONG_RUN:
                key = 0
                for position in range(unsigned(start), unsigned(stop)):
                    key = (key + chars[position]) * GOLDEN
                key = scramble(key) | 1
                slot = find_slot(seen, key)
                new += seen[slot] == EMPTY
                is_kept[start:stop], seen[slot] = seen[slot] == EMPTY, key
            start = stop + 1
    return is_kept, new


@kernel
def _enter_all(old: Array, seen: Array) -> None:
    for key in old:
        seen[find_slot(seen, key)] = key


class FirstSights:
    """Remembers the long runs of the text that it is shown, a batch at a time."""

    def __init__(self, is_han: Array) -> None:
        self._is_han, self._seen, self._count = is_han, np.zeros(1 << 16, np.int64), 0

    def without_repeats(self, chars: Array, bounds: Array, ends: Array) -> tuple[Array, Array]:
        """The characters that remain, and the ends of their pieces."""
        if 3 * (most := self._count + len(chars) // LONG_RUN) > 2 * len(self._seen):
            old, self._seen = self._seen, np.zeros(table_size(most), np.int64)
            _enter_all(old, self._seen)
        is_kept, new = _drop_seen(chars, bounds, self._is_han, self._seen)
        self._count += new
        if is_kept.all():
            return chars, ends
        ends[:-1] |= ~is_kept[1:]
        return chars[is_kept], ends[is_kept]
