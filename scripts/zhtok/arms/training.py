"""The training text, in the forms that kinds learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from zhtok.arms.vocabulary import BYTE_TOKENS, CONTROL_TOKENS
from zhtok.corpus.piece_arrays import load_alphabet
from zhtok.corpus.pieces import Piece, Words
from zhtok.corpus.sample import Draw, draw
from zhtok.errors import InputError
from zhtok.jobs.job import Job
from zhtok.text.arrays import CODE_POINTS
from zhtok.words.user_dict import UserWords

UNIT = 10_000  # what a weight of 1 counts as, so that fractions of it are whole numbers


@dataclass
class TrainingCorpus:
    job: Job
    pieces: list[Piece]
    words: Words = field(default_factory=dict)  # only for arms that segment
    weights: dict[str, float] = field(default_factory=dict)  # by source, where it is not 1
    user_words: UserWords | None = None
    merges: Any = None  # only for BPE arms: what their shared training returned

    @cached_property
    def characters(self) -> int:
        return sum(piece["characters"]["train"] for piece in self.pieces)

    def weight_of(self, piece: Piece) -> int:
        return round(UNIT * self.weights.get(piece["source"], 1))

    def require_text(self) -> None:
        if not self.characters:
            kept = sum(piece["records"]["kept"] for piece in self.pieces)
            rejected = sum(piece["records"]["rejected"] for piece in self.pieces)
            raise InputError(
                f"There is no text to train on: the corpus has {kept} documents, none of them in "
                f"the train split, and {rejected} rejected records. Add text, or set `heldout: 0`."
            )

    @cached_property
    def character_counts(self) -> dict[str, int]:
        """Weighted. Most frequent first; ties go to the character seen first."""
        self.require_text()
        counts, seen = np.zeros(CODE_POINTS, np.int64), []
        for piece in self.pieces:
            codes, times = load_alphabet(piece).T
            seen.append(codes[counts[codes] == 0])
            counts[codes] += times * self.weight_of(piece)
        codes = np.concatenate(seen)
        codes = codes[np.argsort(-counts[codes], kind="stable")]
        return dict(zip(map(chr, codes.tolist()), counts[codes].tolist(), strict=True))

    def alphabet(self, min_count: int) -> list[str]:
        least = min_count * UNIT if min_count > 1 else 1
        return [char for char, count in self.character_counts.items() if count >= least]

    def capped_alphabet(self, min_count: int, size: int, reserved: int) -> tuple[list[str], int]:
        """An alphabet of at most three quarters of `size`, and how many characters that cuts off.

        An arm that has to cut any off spells them in bytes, and so needs 256 more reserved ids.
        """
        alphabet = self.alphabet(min_count)
        room = min(3 * size // 4, size - len(CONTROL_TOKENS) - len(BYTE_TOKENS))
        if len(alphabet) <= size - reserved and (4 * len(alphabet) <= 3 * size or room <= 0):
            return alphabet, 0
        if room <= 0:
            raise InputError(
                f"Arm {self.job.name}: size {size} has no room for the {len(alphabet)} characters "
                f"seen at least {min_count} times, nor for bytes to spell them. Raise `size`."
            )
        return alphabet[:room], len(alphabet) - room

    def sample(self, budget: int) -> Iterator[Draw]:
        """The heaviest sources come first."""
        return draw(sorted(self.pieces, key=self.weight_of, reverse=True), "train", budget)
