"""Hashing of integer keys, and the open-addressed table that several kernels keep."""

from zhtok.compiled.jit import helper, signed, unsigned
from zhtok.text.arrays import Array

ID_BITS = 21  # enough for a code point or a token id
ID_MASK = (1 << ID_BITS) - 1
EMPTY = 0
GOLDEN = 0x61C8864680B583EB  # 2**64 divided by the golden ratio squared, made odd


def table_size(entries: int) -> int:
    """A power of two that `entries` fill by half at most."""
    return 1 << (2 * max(entries, 1) - 1).bit_length()


@helper
def pair_key(left: int, right: int) -> int:
    return signed(left) << ID_BITS | signed(right)


@helper
def scramble(key: int) -> int:
    """63 well-mixed bits."""
    mixed = unsigned(key) * unsigned(GOLDEN)
    mixed = (mixed ^ (mixed >> unsigned(32))) * unsigned(GOLDEN)
    return signed((mixed ^ (mixed >> unsigned(29))) >> unsigned(1))


@helper
def home_slot(key: int, size: int) -> int:
    fraction = unsigned(key) * unsigned(GOLDEN) >> unsigned(32)
    return signed(fraction * unsigned(size) >> unsigned(32))


@helper
def find_slot(keys: Array, key: int) -> int:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot = home_slot(key, len(keys))
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & (len(keys) - 1)
    return slot
