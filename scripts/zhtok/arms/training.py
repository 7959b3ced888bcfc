"""The training text, in the forms that kinds learn from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from zhtok.corpus.listing import Piece
from zhtok.corpus.pieces import load_array
from zhtok.corpus.sample import Draw, draw
from zhtok.errors import InputError
from zhtok.job import Job
from zhtok.user_dict import UserWords


@dataclass
class TrainingCorpus:
    job: Job
    pieces: list[Piece]
    segments: dict[str, str] = field(default_factory=dict)  # only for arms that segment
    user_words: UserWords | None = None
    merges: Any = None  # only for BPE arms: what their shared training returned

    @cached_property
    def characters(self) -> int:
        return sum(piece["characters"]["train"] for piece in self.pieces)

    @cached_property
    def character_counts(self) -> dict[str, int]:
        """Most frequent first; ties go to the character seen first."""
        if not self.characters:
            kept = sum(piece["records"]["kept"] for piece in self.pieces)
            rejected = sum(piece["records"]["rejected"] for piece in self.pieces)
            raise InputError(
                f"There is no text to train on: the corpus has {kept} documents, none of them in "
                f"the train split, and {rejected} rejected records. Add text, or set `heldout: 0`."
            )
        counts: Counter[int] = Counter()
        for piece in self.pieces:
            counts.update(dict(load_array(piece["folder"], "alphabet").tolist()))
        return {chr(code): count for code, count in counts.most_common()}

    def alphabet(self, min_count: int) -> list[str]:
        return [char for char, count in self.character_counts.items() if count >= min_count]

    def require_room(self, size: int, reserved: int, min_count: int) -> None:
        """Refuse a size that the alphabet does not fit into."""
        needed, room = len(self.alphabet(min_count)), size - reserved
        if needed > room:
            remedy = f"Raise `size` above {needed + reserved}"
            if room > 0:
                enough = list(self.character_counts.values())[room] + 1
                remedy += (
                    f", or set `min_count` to {enough} or more, which makes rarer ones unknown"
                )
            raise InputError(
                f"Arm {self.job.name}: size {size} is too small for the {needed} characters "
                f"seen at least {min_count} times and {reserved} reserved ids. {remedy}. A BPE arm "
                "can spell unknown characters with `byte_fallback: true`."
            )

    def sample(self, budget: int) -> Iterator[Draw]:
        return draw(self.pieces, "train", budget)
