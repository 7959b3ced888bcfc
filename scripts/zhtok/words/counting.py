"""Counting and looking up words, which are stretches of a character array."""

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import EMPTY, GOLDEN, ID_BITS, home_slot, scramble, table_size
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array, Texts

ENTRY = np.dtype([("key", np.int64), ("word", np.int32), ("rank", np.int32)])
PACKED = 3  # a word of up to this many characters is its own key; a longer one's is a hash
LOOK_AHEAD = 32


@helper
def word_key(chars: Array, start: int, end: int) -> int:
    length = end - start
    if length > PACKED:
        key = 0
        for position in range(start, end):
            key = (key + chars[position] + 1) * GOLDEN
        return ~scramble(key)
    last = unsigned(end - 1)
    key = signed(chars[unsigned(start)]) + 1
    key |= (signed(chars[min(unsigned(start + 1), last)]) + 1) << ID_BITS
    key |= (signed(chars[last]) + 1) << 2 * ID_BITS
    return key & (signed(1) << ID_BITS * length) - 1


@helper
def _same(
    chars: Array, start: int, end: int, other: Array, other_start: int, other_end: int
) -> bool:
    if end - start != other_end - other_start:
        return False
    for offset in range(end - start):
        if chars[start + offset] != other[other_start + offset]:
            return False
    return True


@helper
def find_word(
    table: Array, known: Array, known_cuts: Array, key: int, chars: Array, start: int, end: int
) -> int:
    """The slot of this word, or the empty one where it belongs. Entries refer to `known`."""
    slot = unsigned(home_slot(key, len(table)))
    while table[slot].key != EMPTY:
        if table[slot].key == key:
            word = table[slot].word
            if key > 0 or _same(chars, start, end, known, known_cuts[word], known_cuts[word + 1]):
                break
        slot = (slot + unsigned(1)) & unsigned(len(table) - 1)
    return slot


@kernel
def cuts_of(word_ends: Array) -> Array:
    """Word `i` runs from `cuts[i]` to `cuts[i + 1]`."""
    cuts = np.empty(len(word_ends) + 2, np.int64)
    cuts[0] = words = 0
    for position in range(len(word_ends)):
        cuts[unsigned(words + 1)] = position + 1
        words += word_ends[position]
    return cuts[: words + 1]


@kernel
def keys_of(chars: Array, cuts: Array) -> Array:
    keys = np.empty(len(cuts) - 1, np.int64)
    for word in range(len(keys)):
        keys[word] = word_key(chars, cuts[word], cuts[word + 1])
    return keys


@kernel
def _tally(
    table: Array,
    chars: Array,
    cuts: Array,
    keys: Array,
    weights: Array,
    first: Array,
    counts: Array,
) -> int:
    """Returns the number of distinct words, or -1 if there are more than `first` can hold."""
    distinct = 0
    for word in range(len(keys)):
        prefetch(table, home_slot(keys[min(word + LOOK_AHEAD, len(keys) - 1)], len(table)))
        slot = find_word(table, chars, cuts, keys[word], chars, cuts[word], cuts[word + 1])
        if table[slot].key == EMPTY:
            if distinct == len(first):
                return -1
            table[slot].key, table[slot].word = keys[word], word
            table[slot].rank, first[distinct] = distinct, word
            distinct += 1
        counts[unsigned(table[slot].rank)] += weights[word] if len(weights) else 1
    return distinct


def count_words(words: Texts, weights: Array | None = None) -> tuple[Array, Array, Array]:
    """Each distinct word's first index and total weight, in order of first sight; and the table."""
    keys = keys_of(words.chars, words.bounds)
    room = len(words) // 16 if weights is None else len(words)
    weights = np.empty(0, np.int64) if weights is None else weights
    while True:
        table = np.zeros(table_size(room), ENTRY)
        first, counts = np.zeros((2, len(table) // 2), np.int64)
        distinct = _tally(table, words.chars, words.bounds, keys, weights, first, counts)
        if distinct >= 0:
            return first[:distinct], counts[:distinct], table
        room = 2 * len(table)


@kernel
def look_up(
    chars: Array,
    bounds: Array,
    word_ends: Array,
    table: Array,
    known: Array,
    known_cuts: Array,
    unknown: int,
    symbol_of: Array,
) -> tuple[Array, Array, Array]:
    """Ids, their bounds by document, and their cuts in `chars`.

    A word that the table lacks is spelled by `symbol_of`, or is `unknown` if that is empty.
    """
    word_cuts = cuts_of(word_ends)
    keys = keys_of(chars, word_cuts)
    ids, cuts = np.empty(len(chars), np.uint32), np.empty(len(chars) + 1, np.int32)
    token_bounds = np.empty(len(bounds), np.int64)
    token_bounds[0] = tokens = word = 0
    for document in range(1, len(bounds)):
        while word_cuts[word] < bounds[document]:
            prefetch(table, home_slot(keys[min(word + LOOK_AHEAD, len(keys) - 1)], len(table)))
            start, end = word_cuts[word], word_cuts[word + 1]
            entry = table[find_word(table, known, known_cuts, keys[word], chars, start, end)]
            if entry.key != EMPTY or len(symbol_of) == 0:
                ids[tokens], cuts[tokens] = entry.word if entry.key != EMPTY else unknown, start
                tokens += 1
            else:
                for position in range(start, end):
                    ids[tokens], cuts[tokens] = symbol_of[chars[position]], position
                    tokens += 1
            word += 1
        token_bounds[document] = tokens
    cuts[tokens] = len(chars)
    return ids[:tokens], token_bounds, cuts[: tokens + 1]
