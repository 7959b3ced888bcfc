"""Counting and looking up words, which are stretches of a character array."""

from typing import Self

import numpy as np

from zhtok.compiled.cpu import prefetch
from zhtok.compiled.hashing import EMPTY, GOLDEN, ID_BITS, home_slot, scramble, table_size
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array, Texts, batches

ENTRY = np.dtype([("key", np.int64), ("word", np.int64)])
# A distinct word's total weight, and its first place among all the words that were added.
TALLY = np.dtype([("count", np.int64), ("first", np.int64)])
PACKED = 3  # a word of up to this many characters is its own key; a longer one's is a hash
LOOK_AHEAD = 32
_BATCH = 1 << 16  # characters whose words' keys stay in the CPU's cache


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


@helper
def _prefetch_ahead(table: Array, keys: Array, word: int) -> None:
    ahead = min(unsigned(word) + unsigned(LOOK_AHEAD), unsigned(len(keys) - 1))
    prefetch(table, home_slot(keys[ahead], len(table)))


@kernel
def _tally(
    table: Array,
    known: Array,
    known_cuts: Array,
    tallies: Array,
    distinct: int,
    added: int,
    chars: Array,
    cuts: Array,
    weights: Array,
) -> int:
    """Appends new words to `known`. Returns the new number of distinct ones."""
    keys = keys_of(chars, cuts)
    for word in range(len(keys)):
        _prefetch_ahead(table, keys, word)
        start, end = cuts[word], cuts[word + 1]
        entry = table[find_word(table, known, known_cuts, keys[word], chars, start, end)]
        if entry.key == EMPTY:
            entry.key, entry.word, size = keys[word], distinct, known_cuts[distinct]
            for offset in range(end - start):
                known[size + offset] = chars[start + offset]
            tallies[distinct].first, distinct = added + word, distinct + 1
            known_cuts[distinct] = size + end - start
        tallies[unsigned(entry.word)].count += weights[word] if len(weights) else 1
    return distinct


@kernel
def _enter_all(old: Array, table: Array) -> None:
    for index in range(len(old)):
        if old[index].key != EMPTY:
            slot = home_slot(old[index].key, len(table))
            while table[slot].key != EMPTY:
                slot = (slot + 1) & (len(table) - 1)
            table[slot].key, table[slot].word = old[index].key, old[index].word


def _with_room(array: Array, size: int) -> Array:
    if size <= len(array):
        return array
    grown = np.zeros(2 * size, array.dtype)
    grown[: len(array)] = array
    return grown


class WordCounter:
    """Distinct words, in order of first sight, with their total weights."""

    def __init__(self) -> None:
        self.table, self._distinct, self._added = np.zeros(2, ENTRY), 0, 0
        self._chars = np.zeros(0, np.uint32)
        self._cuts, self._tallies = np.zeros(1, np.int64), np.zeros(0, TALLY)

    def __len__(self) -> int:
        return self._distinct

    @property
    def words(self) -> Texts:
        return Texts(self._chars[: self._cuts[len(self)]], self._cuts[: len(self) + 1])

    @property
    def counts(self) -> Array:
        return self._tallies["count"][: len(self)].copy()

    @property
    def firsts(self) -> Array:
        return self._tallies["first"][: len(self)]

    def _make_room(self, cuts: Array) -> None:
        most = len(self) + len(cuts) - 1
        if 2 * most > len(old := self.table):
            self.table = np.zeros(table_size(most), ENTRY)
            _enter_all(old, self.table)
        self._chars = _with_room(self._chars, self._cuts[len(self)] + cuts[-1] - cuts[0])
        self._cuts = _with_room(self._cuts, most + 1)
        self._tallies = _with_room(self._tallies, most)

    def add(self, words: Texts, weights: Array | None = None) -> Self:
        """Without `weights`, each counts once."""
        for first, last in batches(words.bounds, _BATCH):
            self._make_room(cuts := words.bounds[first : last + 1])
            own = np.empty(0, np.int64) if weights is None else weights[first:last]
            known = self.table, self._chars, self._cuts, self._tallies
            self._distinct = _tally(*known, self._distinct, self._added, words.chars, cuts, own)
            self._added += last - first
        return self

    def add_text(self, texts: Texts, word_ends: Array) -> Self:
        for part, ends in texts.in_batches(_BATCH, word_ends):
            self.add(Texts(part.chars, cuts_of(ends)))
        return self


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
    token_bounds[0] = tokens = word = unsigned(0)
    one = unsigned(1)
    for document in range(1, len(bounds)):
        while word_cuts[word] < bounds[document]:
            _prefetch_ahead(table, keys, word)
            start, end = word_cuts[word], word_cuts[word + one]
            entry = table[find_word(table, known, known_cuts, keys[word], chars, start, end)]
            if entry.key != EMPTY or len(symbol_of) == 0:
                ids[tokens], cuts[tokens] = entry.word if entry.key != EMPTY else unknown, start
                tokens += one
            else:
                for position in range(unsigned(start), unsigned(end)):
                    ids[tokens], cuts[tokens] = symbol_of[chars[position]], position
                    tokens += one
            word += one
        token_bounds[document] = tokens
    cuts[tokens] = len(chars)
    return ids[:tokens], token_bounds, cuts[: tokens + one]
