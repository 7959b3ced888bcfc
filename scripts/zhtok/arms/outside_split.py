"""Other people's normalisers and word splits, as a table by character.

The table is filled by asking `tokenizers` about each character when it first comes up. That is
exact for all characters but those that can combine with the one before them.
"""

import json
from threading import Lock
from typing import NamedTuple

import numpy as np
import tokenizers
import unicodedata2

from zhtok.arms.tokenizer_json import Json
from zhtok.compiled.jit import kernel, unsigned
from zhtok.text.arrays import CODE_POINTS, Array, Texts

# A character's first row is its code point. It has a row for each symbol that it becomes.
_ROW = np.dtype([("symbol", np.uint32), ("next", np.uint16), ("flags", np.uint16)])
_FURTHER_ROWS = 1 << 16
_STARTS_WORD, _ENDS_WORD, _IS_WRITTEN, _IS_KNOWN, _IS_DOUBTFUL = 1, 2, 4, 8, 16
NO_MARK = CODE_POINTS
# Besides marks: Hangul's letters, joiners, skin tones and tags. Each without its end.
_COMBINING = ((0x1160, 0x1200), (0x200C, 0x200E), (0x1F3FB, 0x1F400), (0xE0020, 0xE0080))


class Words(NamedTuple):
    texts: Texts  # a text a word
    bounds: Array  # of the documents, among the words
    origins: Array  # by symbol, the character that it comes from


@kernel
def odd_places(chars: Array, rows: Array) -> Array:
    """Of the characters that are unknown or doubtful."""
    odd, found = np.empty(len(chars), np.int64), 0
    for position in range(len(chars)):
        if rows[chars[position]].flags & (_IS_KNOWN | _IS_DOUBTFUL) != _IS_KNOWN:
            odd[found], found = position, found + 1
    return odd[:found]


@kernel
def split_words(
    chars: Array, bounds: Array, rows: Array, mark: int
) -> tuple[Array, Array, Array, Array]:
    """A word that does not start with the `mark` gets one, if there is such a thing."""
    room = len(chars)
    for char in chars:
        row = rows[char]
        while row.next:
            row, room = rows[CODE_POINTS + row.next], room + 1
    symbols, origins = np.empty(2 * room + 2, np.uint32), np.empty(2 * room + 2, np.int32)
    starts, word_bounds = np.empty(room + 2, np.int64), np.zeros(len(bounds), np.int64)
    size = words = unsigned(0)
    for text in range(1, len(bounds)):
        is_between = unsigned(1)
        for position in range(unsigned(bounds[text - 1]), unsigned(bounds[text])):
            row = rows[chars[position]]
            while True:  # without branches, since words are a character or two long
                flags = unsigned(row.flags)
                is_written = unsigned(flags & _IS_WRITTEN != 0)
                is_between |= flags & unsigned(_STARTS_WORD)
                starts[words], words = size, words + (is_between & is_written)
                if mark != NO_MARK:
                    symbols[size], origins[size] = mark, position
                    size += is_between & is_written & unsigned(row.symbol != mark)
                symbols[size], origins[size] = row.symbol, position
                size += is_written
                is_between = is_between & ~is_written | unsigned(flags & _ENDS_WORD != 0)
                if not row.next:
                    break
                row = rows[CODE_POINTS + row.next]
        word_bounds[text] = words
    starts[words] = size
    return symbols[:size], starts[: words + unsigned(1)], word_bounds, origins[:size]


def _can_combine(char: str) -> bool:
    first = unicodedata2.normalize("NFKD", char)[0]
    is_listed = any(start <= ord(first) < end for start, end in _COMBINING)
    return is_listed or unicodedata2.category(first)[0] == "M"


class OutsideSplit:
    """`splitter` is a pre-tokenizer that goes by single characters."""

    def __init__(self, definition: Json, splitter: Json, mark: int) -> None:
        model, normalizer = (
            {"type": "WordLevel", "vocab": {}, "unk_token": ""},
            definition["normalizer"],
        )
        # Without the model, it loads at once.
        steps: Json = {
            "model": model,
            "added_tokens": [],
            "post_processor": None,
            "pre_tokenizer": splitter,
        }
        self.library = tokenizers.Tokenizer.from_str(json.dumps(definition | steps))
        self.normalize = self.library.normalizer.normalize_str if normalizer else str
        self._pre_tokenize, self.mark = self.library.pre_tokenizer.pre_tokenize_str, mark
        self._is_precompiled = "Precompiled" in json.dumps(normalizer)
        accented = "e\u0301 \xe9"
        self._combines = self._is_precompiled or self.normalize(accented) != accented
        self.rows, self._used = np.zeros(CODE_POINTS + _FURTHER_ROWS, _ROW), 0
        self._filling = Lock()

    def _rows_of(self, char: str) -> list[tuple[int, int]]:
        """Symbols and flags. The letters around the character show where words part."""
        normal, rows = self.normalize(char), []
        words = [word for word, _ in self._pre_tokenize(f"a{normal}a")]
        for word in words:
            for place, symbol in enumerate(map(ord, word)):
                rows.append(
                    (symbol, _IS_WRITTEN | _STARTS_WORD * (not place or symbol == self.mark))
                )
        *rows, (symbol, flags) = rows[1:-1] or [(0, 0)]
        rows.append((symbol, flags | _ENDS_WORD * (words[-1] == "a")))
        # Where sentencepiece's normaliser deletes a character, the library's offsets shift.
        is_doubtful = (self._combines and _can_combine(char)) or (
            self._is_precompiled and not normal
        )
        return [(0, _IS_DOUBTFUL)] if is_doubtful else rows

    def _fill(self, code: int) -> None:
        rows, following = self._rows_of(chr(code)), 0
        if self._used + len(rows) > _FURTHER_ROWS:
            rows = [(0, _IS_DOUBTFUL)]
        for symbol, flags in rows[:0:-1]:
            self._used += 1
            self.rows[CODE_POINTS + self._used], following = (symbol, following, flags), self._used
        self.rows[code] = rows[0][0], following, rows[0][1] | _IS_KNOWN

    def doubtful(self, texts: Texts) -> Array:
        """The documents that the table cannot answer for, once it has all of their characters."""
        with self._filling:
            odd = odd_places(texts.chars, self.rows)
            if not len(odd):
                return odd
            flags, codes = self.rows["flags"], texts.chars[odd]
            for code in np.unique(codes[flags[codes] == 0]).tolist():
                self._fill(code)
        return np.searchsorted(texts.bounds, odd[flags[codes] & _IS_DOUBTFUL > 0], "right") - 1

    def words(self, texts: Texts) -> Words:
        """Of documents that `doubtful` has passed."""
        symbols, starts, *rest = split_words(texts.chars, texts.bounds, self.rows, self.mark)
        return Words(Texts(symbols, starts), *rest)
