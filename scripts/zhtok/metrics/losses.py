"""Finding the text that an arm's ids do not give back, by one rule for every arm."""

import numpy as np

from zhtok.compiled.jit import helper, kernel
from zhtok.text.arrays import Array
from zhtok.text.utf8 import utf8_byte, utf8_length

# `place` counts tokens, with one more for each document's end.
LOSS = np.dtype([(field, np.int32) for field in ("place", "kind", "start", "end")])
DROPPED, ALTERED = 0, 1  # text before the token that no token covers; the token's own text
SPACE = ord(" ")


@helper
def _spells(
    ids: Array,
    first: int,
    last: int,
    spellings: Array,
    spelling_bounds: Array,
    skip: int,
    chars: Array,
    position: int,
    end: int,
) -> bool:
    """Whether these tokens' bytes, after the first `skip`, are the UTF-8 of these characters."""
    index = 0
    for token in range(first, last):
        for byte in range(spelling_bounds[ids[token]] + skip, spelling_bounds[ids[token] + 1]):
            if position == end or spellings[byte] != utf8_byte(chars[position], index):
                return False
            index += 1
            if index == utf8_length(chars[position]):
                position, index = position + 1, 0
        skip = 0
    return position == end


@helper
def _note(losses: Array, found: int, place: int, kind: int, start: int, end: int) -> int:
    loss = losses[found]
    loss.place, loss.kind, loss.start, loss.end = place, kind, start, end
    return found + 1


@kernel
def find_losses(
    chars: Array,
    bounds: Array,
    ids: Array,
    token_bounds: Array,
    starts: Array,
    ends: Array,
    spellings: Array,
    spelling_bounds: Array,
) -> Array:
    """Tokens whose spans overlap, as the bytes of one character do, are judged together."""
    losses, found = np.empty(2 * len(ids) + len(bounds), LOSS), 0
    for document in range(len(bounds) - 1):
        covered, first, stop = bounds[document], token_bounds[document], token_bounds[document + 1]
        while first < stop:
            start, last = max(starts[first], covered), first + 1
            end = max(ends[first], start)
            while last < stop and starts[last] < end:
                end, last = max(end, ends[last]), last + 1
            skip = 0
            spelled = spelling_bounds[ids[first]]
            if spelled < spelling_bounds[ids[first] + 1] and spellings[spelled] == SPACE:
                # Some tokenizers leave a word's space out of its span, or put one before the text.
                lacks_space = start == end or chars[start] != SPACE
                if lacks_space and start > covered and chars[start - 1] == SPACE:
                    start -= 1
                elif lacks_space and start == bounds[document]:
                    skip = 1
            if start > covered:
                found = _note(losses, found, first + document, DROPPED, covered, start)
            if not _spells(ids, first, last, spellings, spelling_bounds, skip, chars, start, end):
                for token in range(first, last):
                    own_start = start if token == first else end
                    found = _note(losses, found, token + document, ALTERED, own_start, end)
            covered, first = end, last
        if covered < bounds[document + 1]:
            found = _note(losses, found, stop + document, DROPPED, covered, bounds[document + 1])
    return losses[:found]
