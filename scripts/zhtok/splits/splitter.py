"""Where a split's pieces end, as `tokenizers` finds them."""

from functools import cache
from itertools import pairwise

import numpy as np

from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.splits.machine import AT_END, Machine, compile_pattern
from zhtok.splits.syntax import Unsupported
from zhtok.text.arrays import Array, Texts, document_ends, string_of

_WIDTH = 264  # of a stretch; no power of two, so that the stretches share no set of the cache


@helper
def _step(table: Array, state: np.uint8, columns: Array, states: Array, position: int) -> np.uint8:
    states[position] = state = table[unsigned(state) * unsigned(2 * AT_END) + columns[position]]
    return state


@helper
def _scan(table: Array, columns: Array, states: Array) -> None:
    """Each step waits for the last, so eight stretches are run at once, from guessed states."""
    size, width, one = unsigned(len(columns)), unsigned(_WIDTH), unsigned(1)
    guessed_end = size - size % (unsigned(8) * width)
    for block in range(unsigned(0), guessed_end, unsigned(8) * width):
        a = b = c = d = e = f = g = h = np.uint8(0)
        for at in range(block, block + width):
            a = _step(table, a, columns, states, at)
            b = _step(table, b, columns, states, at + width)
            c = _step(table, c, columns, states, at + unsigned(2) * width)
            d = _step(table, d, columns, states, at + unsigned(3) * width)
            e = _step(table, e, columns, states, at + unsigned(4) * width)
            f = _step(table, f, columns, states, at + unsigned(5) * width)
            g = _step(table, g, columns, states, at + unsigned(6) * width)
            h = _step(table, h, columns, states, at + unsigned(7) * width)
    # A wrong guess is mended up to where the true states meet the guessed ones.
    for start in range(width, guessed_end, width):
        for at in range(start, start + width):
            guess = states[at]
            if _step(table, states[at - one], columns, states, at) == guess:
                break
    state = states[guessed_end - one] if guessed_end else np.uint8(0)
    for at in range(guessed_end, size):
        state = _step(table, state, columns, states, at)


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
