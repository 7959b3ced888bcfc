"""From a long row of ids to text."""

from array import array

import numpy as np

from zhtok.compiled.binding import Held, bound
from zhtok.compiled.cpu import eight_bytes, store_eight_bytes
from zhtok.compiled.jit import brief_kernel, signed, unsigned
from zhtok.text.arrays import Array, bounds_of

_SHORT = 7  # a token of up to so many bytes is in its own word, with its length above them
_NO_SUCH_ID, _NO_ROOM = -1, -2


@brief_kernel
def _decode(held: Held, ids: Array, out: Array) -> int:
    """Returns the number of bytes."""
    words, utf8 = held.tables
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


class Speller:
    def __init__(self, spellings: list[bytes]) -> None:
        lengths = np.fromiter(map(len, spellings), np.int64)
        short = np.array(spellings, f"S{_SHORT}").astype("S8").view(np.int64) | lengths << 56
        long = _SHORT + 1 << 56 | lengths << 32 | bounds_of(lengths)[:-1]
        words = np.where(lengths > _SHORT, long, short).view(np.uint64)
        utf8 = np.frombuffer(bytearray(b"".join(spellings) + bytes(8)), np.uint8)
        self._decode_into = bound(_decode, (words, utf8), array("I"), bytearray())
        self._buffers: list[bytearray] = []  # that no thread is using

    def utf8(self, ids: "array[int] | Array") -> bytearray:
        """`ids` are uint32, in one block of memory."""
        try:
            out = self._buffers.pop()
        except IndexError:
            out = bytearray(1 << 16)
        while (size := self._decode_into(ids, out)) < 0:
            if size == _NO_SUCH_ID:
                raise LookupError
            out = bytearray(4 * len(out))
        spelled = out[:size]
        self._buffers.append(out)
        return spelled

    def text(self, ids: list[int]) -> str:
        packed = array("I")
        packed.fromlist(ids)
        return self.utf8(packed).decode("utf-8", "replace")
