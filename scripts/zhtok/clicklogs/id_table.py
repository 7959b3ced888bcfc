"""A hash table from any int64 to a number that is not zero: a count, a row or a new id."""

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import home_slot
from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.text.arrays import Array

ABSENT = 0
SLOT = np.dtype([("key", np.int64), ("value", np.int64)])
_AHEAD = 24  # the table outgrows every cache, so a key's slot is asked for this many keys early


@helper
def _find(slots: Array, keys: Array, index: int) -> int:
    """The slot that holds `keys[index]`, or the empty one where it belongs."""
    prefetch(slots, home_slot(keys[unsigned(min(index + _AHEAD, len(keys) - 1))], len(slots)))
    key = keys[unsigned(index)]
    slot = home_slot(key, len(slots))
    while slots[unsigned(slot)].key != key and slots[unsigned(slot)].value != ABSENT:
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@kernel
def _add(slots: Array, keys: Array, amounts: Array) -> int:
    new = 0
    for index in range(len(keys)):
        if amounts[index]:
            slot = slots[unsigned(_find(slots, keys, index))]
            new += slot.value == ABSENT
            slot.key, slot.value = keys[index], slot.value + amounts[index]
    return new


@kernel
def _look_up(slots: Array, keys: Array, values: Array) -> None:
    for index in range(len(keys)):
        values[index] = slots[unsigned(_find(slots, keys, index))].value


def look_up(slots: Array, keys: Array) -> Array:
    """ABSENT for a key that the table lacks."""
    _look_up(slots, keys, values := np.empty(len(keys), np.int64))
    return values


class IdTable:
    def __init__(self) -> None:
        self.slots, self._used = np.zeros(1, SLOT), 0

    def add(self, keys: Array, amounts: Array) -> None:
        """Add each amount to its key's value."""
        if 4 * (most := self._used + len(keys)) >= 3 * len(self.slots):
            held = self.items()
            self.slots = np.zeros(2 * most + 1, SLOT)
            _add(self.slots, *held)
        self._used += _add(self.slots, keys, amounts)

    def items(self, least: int = 1) -> tuple[Array, Array]:
        """The keys with at least this value, and their values."""
        chosen = np.flatnonzero(self.slots["value"] >= least)
        return self.slots["key"][chosen], self.slots["value"][chosen]


def table_of(keys: Array, values: Array) -> Array:
    """The slots for distinct keys."""
    (table := IdTable()).add(keys, values)
    return table.slots
