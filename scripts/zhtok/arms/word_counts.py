"""The most frequent words of a corpus, in memory that does not grow with it."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zhtok.arms.training import TrainingCorpus
from zhtok.corpus.piece_arrays import load_word_counts
from zhtok.text.arrays import Array, Texts, document_ends, isolate
from zhtok.words.counting import count_words, cuts_of, keys_of

_ENTRIES_IN_MEMORY = 2_000_000


def _piece_counts(corpus: TrainingCorpus, is_alone: Array | None) -> Iterator[tuple[Texts, Array]]:
    for piece in corpus.pieces:
        words, counts = load_word_counts(corpus.words, piece)
        if is_alone is not None:
            cuts = cuts_of(isolate(document_ends(words), words.chars, is_alone))
            counts = counts[np.searchsorted(words.bounds, cuts[:-1], "right") - 1]
            words = Texts(words.chars, cuts)
        yield words, counts * corpus.weight_of(piece)


class _Ranked(NamedTuple):
    words: Texts
    counts: Array
    ranks: Array  # of first sight


def _joined(parts: list[_Ranked]) -> _Ranked:
    words, counts, ranks = zip(*parts, strict=True)
    return _Ranked(Texts.join(words), np.concatenate(counts), np.concatenate(ranks))


def _best(words: Texts, places: Array, counts: Array, ranks: Array, limit: int) -> _Ranked:
    """Of the words at `places`, whose counts and ranks these are."""
    least = np.partition(counts, -limit)[-limit] if limit < len(counts) else 0
    chosen = np.flatnonzero(counts >= least)
    chosen = chosen[np.lexsort((ranks[chosen], -counts[chosen]))[:limit]]
    return _Ranked(words.select(places[chosen]), counts[chosen], ranks[chosen])


def _best_of_part(path: Path, limit: int) -> _Ranked:
    spilled = []
    with path.open("rb") as file:
        while file.peek(1):
            spilled.append(pickle.load(file))
    words, counts, ranks = _joined(spilled)
    first, totals, _ = count_words(words, counts)
    return _best(words, first, totals, ranks[first], limit)


def most_frequent_words(corpus: TrainingCorpus, limit: int, is_alone: Array | None) -> list[str]:
    """Ties go to the word seen first. Words are spilled to disk in parts, by key."""
    entries = sum(len(load_word_counts(corpus.words, piece)[1]) for piece in corpus.pieces)
    parts = entries // _ENTRIES_IN_MEMORY + 1
    with corpus.job.scratch_folder() as folder:
        rank = 0
        for words, counts in _piece_counts(corpus, is_alone):
            part_of = keys_of(words.chars, words.bounds) % parts
            for part in range(parts):
                chosen = np.flatnonzero(part_of == part)
                spilled = words.select(chosen) if parts > 1 else words
                with Path(folder, str(part)).open("ab") as file:
                    pickle.dump(_Ranked(spilled, counts[chosen], rank + chosen), file, 5)
            rank += len(words)
        best: list[_Ranked] = []
        for path in Path(folder).iterdir():
            words, counts, ranks = _joined([*best, _best_of_part(path, limit)])
            best = [_best(words, np.arange(len(words)), counts, ranks, limit)]
    return best[0].words.strings()
