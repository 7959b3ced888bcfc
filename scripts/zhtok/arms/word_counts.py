"""The most frequent words of a corpus, in memory that does not grow with it."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zhtok.arms.training import TrainingCorpus
from zhtok.corpus.piece_arrays import load_word_counts
from zhtok.text.arrays import Array, Texts, document_ends, isolate
from zhtok.words.counting import WordCounter, cuts_of, keys_of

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

    def select(self, chosen: Array) -> "_Ranked":
        return _Ranked(self.words.select(chosen), self.counts[chosen], self.ranks[chosen])


def _totals(pieces: Iterable[tuple[Texts, Array]]) -> Iterator[_Ranked]:
    """Of as many pieces at a time as memory takes."""
    counter, rank = WordCounter(), 0
    for words, counts in pieces:
        if len(counter) >= _ENTRIES_IN_MEMORY:
            yield _Ranked(counter.words, counter.counts, rank + np.arange(len(counter)))
            counter, rank = WordCounter(), rank + len(counter)
        counter.add(words, counts)
    yield _Ranked(counter.words, counter.counts, rank + np.arange(len(counter)))


def _best(parts: list[_Ranked], limit: int) -> _Ranked:
    """No word may be in two parts."""
    words, *numbers = zip(*parts, strict=True)
    counts, ranks = map(np.concatenate, numbers)
    least = np.partition(counts, -limit)[-limit] if limit < len(counts) else 0
    chosen = np.flatnonzero(counts >= least)
    chosen = chosen[np.lexsort((ranks[chosen], -counts[chosen]))[:limit]]
    return _Ranked(Texts.join(words), counts, ranks).select(chosen)


def _spill(totals: _Ranked, parts: int, folder: Path) -> None:
    part_of = keys_of(totals.words.chars, totals.words.bounds) % parts
    order, sizes = np.argsort(part_of, kind="stable"), np.bincount(part_of, minlength=parts)
    for part, chosen in enumerate(np.split(order, np.cumsum(sizes)[:-1])):
        with (folder / str(part)).open("ab") as file:
            pickle.dump(totals.select(chosen), file, 5)


def _total_of_part(path: Path) -> _Ranked:
    counter, ranks = WordCounter(), []
    with path.open("rb") as file:
        while file.peek(1):
            words, counts, own_ranks = pickle.load(file)
            counter.add(words, counts)
            ranks.append(own_ranks)
    return _Ranked(counter.words, counter.counts, np.concatenate(ranks)[counter.firsts])


def most_frequent_words(corpus: TrainingCorpus, limit: int, is_alone: Array | None) -> list[str]:
    """Ties go to the word seen first. Words that memory cannot hold go to disk in parts, by key."""
    totals = _totals(_piece_counts(corpus, is_alone))
    first, second = next(totals), next(totals, None)
    if second is None:
        return _best([first], limit).words.strings()
    entries = sum(len(load_word_counts(corpus.words, piece)[1]) for piece in corpus.pieces)
    with corpus.job.scratch_folder() as folder:
        for each in chain([first, second], totals):
            _spill(each, entries // _ENTRIES_IN_MEMORY + 1, Path(folder))
        best: list[_Ranked] = []
        for path in Path(folder).iterdir():
            best = [_best([*best, _total_of_part(path)], limit)]
    return best[0].words.strings()
