"""Hashing of integer keys, and the open-addressed table that several kernels keep."""

import numpy as np

from zhtok.kernels.jit import helper
from zhtok.texts import Array

ID_BITS = 21  # enough for a code point or a token id
ID_MASK = (1 << ID_BITS) - 1
EMPTY = 0
GOLDEN = 0x61C8864680B583EB  # 2**64 divided by the golden ratio squared, made odd


def table_size(entries: int) -> int:
    """A power of two that `entries` fill by half at most."""
    return 1 << (2 * max(entries, 1) - 1).bit_length()


@helper
def pair_key(left: int, right: int) -> int:
    return np.int64(left) << ID_BITS | np.int64(right)


@helper
def scramble(key: int) -> int:
    """63 well-mixed bits."""
    mixed = np.uint64(key) * np.uint64(GOLDEN)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(GOLDEN)
    return np.int64((mixed ^ (mixed >> np.uint64(29))) >> np.uint64(1))


@helper
def home_slot(key: int, size: int) -> int:
    fraction = np.uint64(key) * np.uint64(GOLDEN) >> np.uint64(32)
    return np.int64(fraction * np.uint64(size) >> np.uint64(32))


@helper
def find_slot(keys: Array, key: int) -> int:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot = home_slot(key, len(keys))
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
