"""From ids to text."""

from collections.abc import Callable, Sequence
from operator import itemgetter


def decoder_for(spellings: list[bytes]) -> Callable[[Sequence[int]], str]:
    def decode(ids):
        if len(ids) and min(ids) < 0:
            raise IndexError
        return b"".join(
            itemgetter(*ids)(spellings) if len(ids) > 1 else [spellings[id] for id in ids]
        ).decode(errors="replace")

    return decode
