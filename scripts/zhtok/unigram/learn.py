"""Unigram training. It starts from the most frequent strings. Each round cuts the text in the
likeliest way, scores the pieces by their counts, and drops those that it would miss least."""

from typing import NamedTuple

import numpy as np

from zhtok.text.arrays import Array, Texts
from zhtok.unigram.lattice import Lattice

_SCORE_STEPS = 1024  # such scores parse and add exactly, so every runtime sees the same ties
_LONGEST_PIECE = 16
_CANDIDATES_A_PIECE = 4  # more fit the training text better, and held-out text worse
_KEPT_A_ROUND = 0.75
_SPELLING_COST = 8 * _SCORE_STEPS  # about what a symbol's score falls by without its entry


class WeightedRuns(NamedTuple):
    runs: Texts  # of symbols, which count from 1. No piece crosses a run's end, or a 0
    weights: Array  # by run
    unit: int  # the weight of being seen once
    names: list[str]  # by symbol


def _candidates(corpus: WeightedRuns, wanted: int) -> Lattice:
    """The most frequent strings that are seen twice. A floor only spares the search for others."""
    least = 2 * corpus.unit
    floor = max(least, int(corpus.weights @ corpus.runs.lengths) // (4 * wanted + 1))
    while True:
        lattice = Lattice(corpus.runs, corpus.weights, len(corpus.names), floor, _LONGEST_PIECE)
        seen = lattice.seen[lattice.symbols :]
        if len(seen) >= wanted or floor == least:
            lattice.keep(_largest(seen, wanted))
            return lattice
        floor = max(least, floor * len(seen) // (2 * wanted))


def _largest(values: Array, count: int) -> Array:
    is_chosen = np.zeros(len(values), bool)
    is_chosen[np.argsort(-values, kind="stable")[:count]] = True
    return is_chosen


def _scores(counts: Array, unit: int) -> Array:
    smoothed = counts + unit / 2
    return np.round(_SCORE_STEPS * np.log(smoothed / smoothed.sum()))


def learn_pieces(corpus: WeightedRuns, size: int, optional: range = range(0)) -> dict[str, float]:
    """Up to `size` pieces with their log-probabilities, the likeliest first.

    Every symbol is a piece, except that the `optional` ones compete with the longer pieces.
    """
    symbols = len(corpus.names)
    room, rivals = size - (symbols - 1 - len(optional)), np.array(optional, np.int64)
    lattice = _candidates(corpus, _CANDIDATES_A_PIECE * room)
    lattice.pieces["score"] = _scores(lattice.seen, corpus.unit)
    while True:
        counts = lattice.counts()
        lattice.pieces["score"] = _scores(counts, corpus.unit)
        margins = np.append(np.full(len(rivals), _SPELLING_COST), lattice.margins())
        if len(margins) <= room:
            break
        # The smallest share tells apart the pieces that no cut uses.
        losses = (np.append(counts[rivals], counts[symbols:]) + corpus.unit / 1000) * margins
        is_kept = _largest(losses, max(room, int(_KEPT_A_ROUND * len(losses))))
        lattice.keep(is_kept[len(rivals) :])
        rivals = rivals[is_kept[: len(rivals)]]
    names, scores = lattice.spelled(corpus.names), lattice.pieces["score"]
    dropped = {0, *optional} - set(rivals.tolist())
    ranked = (
        piece for piece in np.argsort(-scores, kind="stable").tolist() if piece not in dropped
    )
    return {names[piece]: int(scores[piece]) / _SCORE_STEPS for piece in ranked}
