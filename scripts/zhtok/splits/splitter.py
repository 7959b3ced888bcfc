"""Where a split's pieces end, as `tokenizers` finds them."""

from functools import cache
from itertools import pairwise

import numpy as np

from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.splits.machine import AT_END, Machine, compile_pattern
from zhtok.splits.syntax import Unsupported
from zhtok.text.arrays import Array, Texts, document_ends, string_of

_STREAMS = 4


@helper
def _step(table: Array, state: int, columns: Array, states: Array, position: int) -> int:
    states[position] = state = table[unsigned(state) * unsigned(2 * AT_END) + columns[position]]
    return state


@helper
def _scan(table: Array, columns: Array, states: Array) -> None:
    """Each step waits for the last, so four stretches are run at once, from guessed states."""
    width = unsigned(len(columns) // _STREAMS)
    first = second = third = fourth = np.uint8(0)
    for position in range(width):
        first = _step(table, first, columns, states, position)
        second = _step(table, second, columns, states, position + width)
        third = _step(table, third, columns, states, position + unsigned(2) * width)
        fourth = _step(table, fourth, columns, states, position + unsigned(3) * width)
    for position in range(unsigned(_STREAMS) * width, unsigned(len(columns))):
        fourth = _step(table, fourth, columns, states, position)
    # A wrong guess is mended up to where the true states meet the guessed ones.
    for stream in range(1, _STREAMS if width else 0):
        for position in range(unsigned(stream) * width, unsigned(len(columns))):
            guessed = states[position]
            if _step(table, states[position - unsigned(1)], columns, states, position) == guessed:
                break


@kernel
def cut_further(
    chars: Array, ends: Array, class_of: Array, backward: Array, forward: Array
) -> None:
    """Add to `ends` where each match, and each stretch between matches, ends."""
    size, one = unsigned(len(chars)), unsigned(1)
    columns, states = np.empty(size, np.uint16), np.empty(size, np.uint8)
    for position in range(size):
        columns[size - one - position] = class_of[chars[position]] + AT_END * ends[position]
    _scan(backward, columns, states)
    for position in range(min(size, one)):
        columns[position] = states[size - one] + AT_END
    for position in range(one, size):
        columns[position] = states[size - one - position] + AT_END * ends[position - one]
    _scan(forward, columns, states)
    for position in range(one, size):
        ends[position - one] = states[position] & 1


@cache
def machine_for(pattern: str) -> Machine | None:
    try:
        return compile_pattern(pattern)
    except Unsupported:
        return None


def _cut_by_library(pattern: str, chars: Array, ends: Array) -> None:
    from tokenizers import Regex, pre_tokenizers

    split = pre_tokenizers.Split(Regex(pattern), "isolated").pre_tokenize_str
    text, cuts = string_of(chars), [0, *(np.flatnonzero(ends) + 1).tolist()]
    for start, end in pairwise(cuts):
        ends[[start + last - 1 for _, (_, last) in split(text[start:end])]] = 1


def piece_ends(patterns: list[str], texts: Texts) -> Array:
    """1 at the last character of each piece, and 0 elsewhere."""
    ends = document_ends(texts)
    for pattern in patterns:
        if machine := machine_for(pattern):
            cut_further(texts.chars, ends, *machine)
        else:
            _cut_by_library(pattern, texts.chars, ends)
    return ends
