"""Reproducible samples of a split. They go by content, so the size of pieces has no effect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from zhtok.corpus.listing import Piece
from zhtok.corpus.pieces import load_array, load_hashes, load_texts
from zhtok.texts import Array, Texts, bounds_of, positions_in

_LOTS = 1 << 16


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
        starts = load_array(self.piece["folder"], f"{self.split}.bounds")[self.documents]
        return values[positions_in(starts, self.lengths)]

    @property
    def texts(self) -> Texts:
        chars = load_texts(self.piece["folder"], self.split).chars
        return Texts(self.of_characters(chars), bounds_of(self.lengths))

    @property
    def hashes(self) -> Array:
        return load_hashes(self.piece, self.split)[self.documents]


def _lots_and_lengths(piece: Piece, split: str) -> tuple[Array, Array]:
    lots = (load_hashes(piece, split)[:, 1] % np.uint64(_LOTS)).astype(np.intp)
    return lots, np.diff(load_array(piece["folder"], f"{split}.bounds"))


def draw(pieces: list[Piece], split: str, budget: int) -> Iterator[Draw]:
    """`budget` characters, or all if there are fewer: the documents with the lowest lots."""
    pieces = [piece for piece in pieces if piece["documents"][split]]
    characters = np.zeros(_LOTS, np.int64)
    for piece in pieces:
        np.add.at(characters, *_lots_and_lengths(piece, split))
    below = bounds_of(characters)
    last_lot = int(np.searchsorted(below, budget, "right")) - 1
    remaining = budget - int(below[last_lot])
    for piece in pieces:
        lots, lengths = _lots_and_lengths(piece, split)
        lengths[lots > last_lot] = 0
        marginal = lots == last_lot
        taken = np.minimum(bounds_of(lengths[marginal]), remaining)
        lengths[marginal] = np.diff(taken)
        remaining -= int(taken[-1])
        if len(documents := np.flatnonzero(lengths)):
            yield Draw(piece, split, documents, lengths[documents])
