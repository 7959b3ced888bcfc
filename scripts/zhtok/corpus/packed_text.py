"""Code points in about 1.7 bytes each for Chinese, and one for English.

Each has a byte: its place among the text's 255 most frequent characters, or RARE. A rare one's
two bytes follow in a second array, and the few that need more are listed with their positions.
"""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.jit import kernel, unsigned
from zhtok.text.arrays import Array

RARE = 0xFF
LAST_NARROW = 0xFFFF
_STRIDE = 61  # frequencies are judged from one character in so many


class PackedText(NamedTuple):
    frequent: Array  # code points by code, and 0 for RARE
    codes: Array
    rare: Array  # with one to spare, which the kernels touch in order not to branch
    wide_positions: Array
    wide: Array


@kernel
def _split(chars: Array, code_of: Array, codes: Array, rare: Array) -> int:
    count = unsigned(0)
    for position in range(len(chars)):
        char = chars[position]
        code = code_of[min(char, np.uint32(LAST_NARROW))]
        codes[position], rare[count] = code, char
        count += unsigned(code == RARE)
    return count


@kernel
def _merge(frequent: Array, codes: Array, rare: Array, chars: Array) -> None:
    count = unsigned(0)
    for position in range(len(codes)):
        code = codes[position]
        is_rare = (unsigned(code) + unsigned(1)) >> unsigned(8)
        chars[position] = frequent[code] | np.uint32(rare[count] * is_rare)
        count += is_rare


def pack(chars: Array) -> PackedText:
    counts = np.bincount(chars[::_STRIDE].clip(max=LAST_NARROW))[:LAST_NARROW]
    seen = np.flatnonzero(counts)
    chosen = seen[np.argsort(-counts[seen], kind="stable")[:RARE]]
    frequent, code_of = np.zeros(RARE + 1, np.uint32), np.full(LAST_NARROW + 1, RARE, np.uint8)
    frequent[: len(chosen)], code_of[chosen] = chosen, np.arange(len(chosen))
    codes, rare = np.empty(len(chars), np.uint8), np.empty(len(chars) + 1, np.uint16)
    count = _split(chars, code_of, codes, rare)
    rare[count] = 0
    positions = np.flatnonzero(chars > LAST_NARROW)
    return PackedText(frequent, codes, rare[: count + 1], positions, chars[positions])


def unpack(packed: PackedText) -> Array:
    _merge(*packed[:3], chars := np.empty(len(packed.codes), np.uint32))
    chars[packed.wide_positions] = packed.wide
    return chars


@kernel
def _count(chars: Array, counts: Array, seen: Array) -> int:
    distinct = 0
    for position in range(len(chars)):
        char = chars[position]
        if not counts[char]:
            seen[distinct], distinct = char, distinct + 1
        counts[char] += 1
    return distinct


def count_characters(chars: Array) -> Array:
    """Rows of (code point, count), in order of first sight."""
    counts, seen = np.zeros((2, int(chars.max(initial=0)) + 1), np.int64)
    seen = seen[: _count(chars, counts, seen)]
    return np.column_stack([seen, counts[seen]])
