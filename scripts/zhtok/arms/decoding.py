"""From ids to text."""

from collections.abc import Callable

import numpy as np

from zhtok.compiled.binding import Held, bound
from zhtok.compiled.cpu import eight_bytes, store_eight_bytes
from zhtok.compiled.jit import brief_kernel, helper, unsigned
from zhtok.compiled.objects import ids_of, text_of
from zhtok.text.arrays import Array, bounds_of

_SHORT = 7  # a token of up to so many bytes is in its own word, with its length above them


@helper
def _length(word: int) -> int:
    own = word >> unsigned(56)
    return own if own <= _SHORT else word >> unsigned(32) & unsigned(0xFFFFFF)


@brief_kernel
def _utf8(words: Array, long_tokens: Array, ids: Array) -> Array:
    size, eight, is_known = unsigned(0), unsigned(8), True
    for index in range(len(ids)):
        is_known &= ids[index] < len(words)
        size += _length(words[min(unsigned(ids[index]), unsigned(len(words) - 1))])
    if not is_known:
        raise LookupError
    out, size = np.empty(size + eight, np.uint8), unsigned(0)
    for index in range(len(ids)):
        word = words[ids[index]]
        length, start = _length(word), word & unsigned(0xFFFFFFFF)
        store_eight_bytes(out, size, word)
        for offset in range(unsigned(0), length if length > _SHORT else unsigned(0), eight):
            store_eight_bytes(out, size + offset, eight_bytes(long_tokens, start + offset))
        size += length
    return out[:size]


@brief_kernel
def _text(held: Held, ids: list[int]) -> str:
    words, long_tokens = held.tables
    return text_of(_utf8(words, long_tokens, ids_of(ids)))


class Speller:
    """An id that has no spelling raises a LookupError."""

    def __init__(self, spellings: list[bytes]) -> None:
        lengths = np.fromiter(map(len, spellings), np.int64)
        short = np.array(spellings, f"S{_SHORT}").astype("S8").view(np.int64) | lengths << 56
        long = _SHORT + 1 << 56 | lengths << 32 | bounds_of(lengths)[:-1]
        words = np.where(lengths > _SHORT, long, short).view(np.uint64)
        self._tables = words, np.frombuffer(bytearray(b"".join(spellings) + bytes(8)), np.uint8)

    def utf8(self, ids: Array) -> memoryview:
        """`ids` are uint32."""
        return _utf8(*self._tables, ids).data

    def for_lists(self) -> Callable[[list[int]], str]:
        return bound(_text, *self._tables)
