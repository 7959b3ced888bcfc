"""Spelling unknown characters in UTF-8 bytes, which all cover their character."""

import numpy as np

from zhtok.arms.vocabulary import UNKNOWN
from zhtok.compiled.jit import kernel, unsigned
from zhtok.text.arrays import Array, Texts, Tokens
from zhtok.text.utf8 import utf8_byte, utf8_length


@kernel
def _spell(
    ids: Array,
    bounds: Array,
    starts: Array,
    ends: Array,
    chars: Array,
    first_byte_id: int,
    room: int,
) -> tuple[Array, Array, Array, Array]:
    """From the fields of `Tokens` to the same. An unknown token may cover several characters."""
    out, out_bounds = np.empty(room, np.uint32), np.zeros(len(bounds), np.int64)
    out_starts, out_ends, at = np.empty(room, np.int32), np.empty(room, np.int32), unsigned(0)
    for document in range(1, len(bounds)):
        for token in range(unsigned(bounds[document - 1]), unsigned(bounds[document])):
            if ids[token] != UNKNOWN:
                out[at], out_starts[at], out_ends[at] = ids[token], starts[token], ends[token]
                at += unsigned(1)
                continue
            for position in range(starts[token], ends[token]):
                for index in range(utf8_length(chars[position])):
                    out[at] = first_byte_id + utf8_byte(chars[position], index)
                    out_starts[at], out_ends[at], at = position, position + 1, at + unsigned(1)
        out_bounds[document] = at
    return out[:at], out_bounds, out_starts[:at], out_ends[:at]


def unknown_as_bytes(tokens: Tokens, texts: Texts, first_byte_id: int) -> Tokens:
    unknown = np.flatnonzero(tokens.ids == UNKNOWN)
    if not len(unknown):
        return tokens
    room = len(tokens.ids) + 4 * int((tokens.ends[unknown] - tokens.starts[unknown]).sum())
    fields = tokens.ids, tokens.bounds, tokens.starts, tokens.ends
    return Tokens(*_spell(*fields, texts.chars, first_byte_id, room))
