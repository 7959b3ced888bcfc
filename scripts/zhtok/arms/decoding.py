"""From a long row of ids to text."""

from array import array
from codecs import utf_8_decode
from collections.abc import Callable, Sequence
from functools import partial

import numba
import numpy as np

from zhtok.compiled.cpu import eight_bytes, store_eight_bytes
from zhtok.compiled.jit import brief_kernel, signed, unsigned
from zhtok.text.arrays import Array, bounds_of

_SHORT = 7  # a token of up to so many bytes is in its own word, with its length above them
_NO_SUCH_ID, _NO_ROOM = -1, -2


@brief_kernel
def _decode(words: Array, utf8: Array, ids: Array, out: Array) -> int:
    """Returns the number of bytes."""
    size, eight = unsigned(0), unsigned(8)
    for id in ids:
        if id >= len(words):
            return _NO_SUCH_ID
        word = words[id]
        length = (
            word >> unsigned(56)
            if word >> unsigned(56) <= _SHORT
            else word >> unsigned(32) & unsigned(0xFFFFFF)
        )
        if size + length + eight > len(out):
            return _NO_ROOM
        store_eight_bytes(out, size, word)
        for offset in range(unsigned(0), length if length > _SHORT else unsigned(0), eight):
            store_eight_bytes(
                out, size + offset, eight_bytes(utf8, (word & unsigned(0xFFFFFFFF)) + offset)
            )
        size += length
    return signed(size)


def row_decoder(spellings: list[bytes]) -> Callable[[Sequence[int]], str]:
    lengths = np.fromiter(map(len, spellings), np.int64)
    short = np.array(spellings, f"S{_SHORT}").astype("S8").view(np.int64) | lengths << 56
    long = _SHORT + 1 << 56 | lengths << 32 | bounds_of(lengths)[:-1]
    words = np.where(lengths > _SHORT, long, short).view(np.uint64)
    utf8 = np.frombuffer(bytearray(b"".join(spellings) + bytes(8)), np.uint8)
    signature = tuple(map(numba.typeof, (words, utf8, array("I"), utf8)))
    decode_into = partial(_decode.compile(signature), words, utf8)  # type: ignore[attr-defined]
    buffers: list[Array] = []  # that no thread is using

    def decode(ids: Sequence[int]) -> str:
        packed = array("I", ids)
        try:
            out = buffers.pop()
        except IndexError:
            out = np.empty(1 << 16, np.uint8)
        while (size := decode_into(packed, out)) < 0:
            if size == _NO_SUCH_ID:
                raise LookupError
            out = np.empty(4 * len(out), np.uint8)
        text = utf_8_decode(out.data[:size], "replace", True)[0]
        buffers.append(out)
        return text

    return decode
