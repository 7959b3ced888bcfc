"""The most frequent words of a corpus, in memory that does not grow with it."""

import pickle
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from zhtok.arms.training import TrainingCorpus
from zhtok.corpus.piece_arrays import load_word_counts
from zhtok.text.arrays import Array, Texts, document_ends, isolate
from zhtok.words.counting import count_words, cuts_of, keys_of

_ENTRIES_IN_MEMORY = 500_000


def _piece_counts(corpus: TrainingCorpus, is_alone: Array | None) -> Iterator[tuple[Texts, Array]]:
    for piece in corpus.pieces:
        words, counts = load_word_counts(corpus.words, piece)
        if is_alone is not None:
            cuts = cuts_of(isolate(document_ends(words), words.chars, is_alone))
            counts = counts[np.searchsorted(words.bounds, cuts[:-1], "right") - 1]
            words = Texts(words.chars, cuts)
        yield words, counts * corpus.weight_of(piece)


def _best_of_part(path: Path, limit: int) -> list[tuple[int, int, str]]:
    """Rows of (-count, rank of first sight, word)."""
    spilled = []
    with path.open("rb") as file:
        while file.peek(1):
            spilled.append(pickle.load(file))
    texts, counts, ranks = zip(*spilled, strict=True)
    words = Texts.join(texts)
    first, totals, _ = count_words(words, np.concatenate(counts))
    best = np.argsort(-totals, kind="stable")[:limit]
    columns = (-totals[best]).tolist(), np.concatenate(ranks)[first[best]].tolist()
    return list(zip(*columns, words.select(first[best]).strings(), strict=True))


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
                with Path(folder, str(part)).open("ab") as file:
                    pickle.dump((words.select(chosen), counts[chosen], rank + chosen), file)
            rank += len(words)
        best: list[tuple[int, int, str]] = []
        for path in Path(folder).iterdir():
            best = sorted(best + _best_of_part(path, limit))[:limit]
    return [word for _, _, word in best]
