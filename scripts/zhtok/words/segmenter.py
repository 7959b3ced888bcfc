"""jieba's segmentation, from jieba's own dictionary and HMM but without running jieba."""

import importlib.util
import math
import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np

from zhtok.compiled import trie
from zhtok.compiled.hashing import table_size
from zhtok.text.arrays import Array, Texts, batches, code_points
from zhtok.words import hmm, route
from zhtok.words.user_dict import UserWords

_DICTIONARY_NODES = 500_000
_IMPOSSIBLE = -3.14e100  # jieba's log-probability for what its HMM never saw
_NO_HMM = np.empty((0, 4))
_STOPS = code_points("。， \n")  # no word goes on past these
_BATCH = 1 << 13  # characters whose scratch space stays in the CPU's cache


def _jieba_file(name: str) -> bytes:
    spec = importlib.util.find_spec("jieba")
    assert spec and spec.origin, "jieba is not installed"
    return (Path(spec.origin).parent / name).read_bytes()


@cache
def _hmm() -> Array:
    start, transition, emission = (
        pickle.loads(_jieba_file(f"finalseg/prob_{part}.p")) for part in ("start", "trans", "emit")
    )
    han = hmm.LAST_HAN - hmm.FIRST_HAN + 1
    model = np.full((hmm.EMISSION_ROWS + han, 4), _IMPOSSIBLE)
    for column, state in enumerate("BMES"):
        model[hmm.START_ROW, column] = start[state]
        for row, previous in enumerate("BMES", hmm.TRANSITION_ROWS):
            model[row, column] = transition[previous].get(state, _IMPOSSIBLE)
        offsets = code_points("".join(emission[state])).astype(np.int64) - hmm.FIRST_HAN
        is_han = (offsets >= 0) & (offsets < han)
        scores = np.array(list(emission[state].values()))
        model[hmm.EMISSION_ROWS + offsets[is_han], column] = scores[is_han]
    return model


def _with_stops(texts: Texts) -> Array:
    """Bounds that also cut up very long documents, as scratch space is 50 bytes per character."""
    bounds = [texts.bounds]
    for document in np.flatnonzero(texts.lengths > 16 * _BATCH):
        start, end = texts.bounds[document : document + 2]
        bounds.append(start + 1 + np.flatnonzero(np.isin(texts.chars[start:end], _STOPS))[::64])
    return np.sort(np.concatenate(bounds)) if len(bounds) > 1 else texts.bounds


class Segmenter:
    """Cuts as `jieba.cut` does after `jieba.add_word` for each of `user_words` in turn."""

    def __init__(self, user_words: UserWords = ()) -> None:
        user_nodes = sum(len(word) for word, _ in user_words)
        self._trie = trie.empty_trie(table_size(_DICTIONARY_NODES + user_nodes // 2))
        dictionary = code_points(_jieba_file("dict.txt").decode())
        self._total = trie.add_dictionary(*self._trie, dictionary)
        for word, frequency in user_words:
            frequency = self._suggested_frequency(word) if frequency is None else frequency
            trie.add_word(*self._trie, code_points(word), frequency)
            self._total += frequency
        has_forbidden = any(frequency == 0 for _, frequency in user_words)
        self.tables = (*self._trie, math.log(self._total), _hmm(), has_forbidden)

    def word_ends(self, texts: Texts) -> Array:
        """1 at the last character of each word, and 0 elsewhere."""
        if 0 < len(texts.chars) <= _BATCH:
            return route.word_ends_of(texts.chars, texts.bounds, *self.tables)
        ends = np.empty(len(texts.chars), np.uint8)
        bounds = _with_stops(texts)
        for first, last in batches(bounds, _BATCH):
            start, end = bounds[first], bounds[last]
            chars, within = texts.chars[start:end], bounds[first : last + 1] - start
            ends[start:end] = route.word_ends_of(chars, within, *self.tables)
        return ends

    def _frequency(self, word: str) -> int:
        frequency = trie.frequency_of(*self._trie, code_points(word))
        return 1 if frequency == trie.MISSING else frequency

    def _suggested_frequency(self, word: str) -> int:
        """Just enough to beat the way that the word is cut now."""
        text = Texts.of([word])
        ends = route.word_ends_of(
            text.chars, text.bounds, *self._trie, math.log(self._total), _NO_HMM, False
        )
        marked = "".join(char + "\0" * end for char, end in zip(word, ends.tolist(), strict=True))
        # Without its HMM, jieba joins neighbouring single letters and digits.
        parts = re.findall(r"(?:[a-zA-Z0-9]\0)+|[^\0]+\0", marked)
        share = math.prod(self._frequency(part.replace("\0", "")) / self._total for part in parts)
        return max(int(share * self._total) + 1, self._frequency(word))


@cache
def shared_segmenter(user_words: UserWords) -> Segmenter:
    return Segmenter(user_words)
