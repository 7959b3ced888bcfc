"""Reproducible samples of a split. They go by content, so the size of pieces has no effect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zhtok.corpus.piece_arrays import load_hashes, load_lengths, load_texts
from zhtok.corpus.pieces import Piece
from zhtok.text.arrays import Array, Texts, bounds_of, positions_in

_BUCKETS = 1 << 16


@dataclass
class Draw:
    """The documents that a sample takes from one piece."""

    piece: Piece
    split: str
    documents: Array
    lengths: Array  # the last document to fit the budget is cut short

    def of_characters(self, values: Array) -> Array:
        """The drawn part of an array that has a value for each of the split's characters."""
        if self.lengths.sum() == len(values):
            return values
        starts = bounds_of(load_lengths(self.piece, self.split))[self.documents]
        return values[positions_in(starts, self.lengths)]

    @property
    def texts(self) -> Texts:
        chars = load_texts(self.piece, self.split).chars
        return Texts(self.of_characters(chars), bounds_of(self.lengths))

    @property
    def hashes(self) -> Array:
        return load_hashes(self.piece, self.split)[self.documents]


def _buckets_and_lengths(piece: Piece, split: str) -> tuple[Array, Array]:
    buckets = (load_hashes(piece, split)[:, 1] % np.uint64(_BUCKETS)).astype(np.intp)
    return buckets, load_lengths(piece, split)


def draw(pieces: list[Piece], split: str, budget: int) -> Iterator[Draw]:
    """`budget` characters, or all if there are fewer: the documents with the lowest hashes."""
    pieces = [piece for piece in pieces if piece["documents"][split]]
    characters = np.zeros(_BUCKETS, np.int64)
    for piece in pieces:
        np.add.at(characters, *_buckets_and_lengths(piece, split))
    below = bounds_of(characters)
    last_bucket = int(np.searchsorted(below, budget, "right")) - 1
    remaining = budget - int(below[last_bucket])
    for piece in pieces:
        buckets, lengths = _buckets_and_lengths(piece, split)
        lengths[buckets > last_bucket] = 0
        marginal = buckets == last_bucket
        taken = np.minimum(bounds_of(lengths[marginal]), remaining)
        lengths[marginal] = np.diff(taken)
        remaining -= int(taken[-1])
        if len(documents := np.flatnonzero(lengths)):
            yield Draw(piece, split, documents, lengths[documents])
