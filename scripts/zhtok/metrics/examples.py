"""Text to show as an arm cuts it."""

from collections import Counter
from itertools import pairwise

import numpy as np

from zhtok.arms.encoder import Encoder
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.findings import Cut
from zhtok.text.arrays import Texts, string_of

_LOSSES_SHOWN, _LOSSES_COUNTED = 3, 5000
_AROUND = 12  # characters on each side of a loss's start


def _cut(encoded: Encoded, start: int, end: int) -> Cut:
    tokens = encoded.tokens
    is_inside = (tokens.ends > start) & (tokens.starts < end)
    starts, ends = (
        row[is_inside].clip(start, end).tolist() for row in (tokens.starts, tokens.ends)
    )
    spent = Counter(starts)
    return [
        (
            string_of(encoded.texts.chars[first:last]),
            spent[first],
            bool(encoded.is_lost[first:last].any()),
        )
        for first, last in pairwise(sorted({start, end, *starts, *ends}))
    ]


def cut_example(encoder: Encoder, text: str) -> Cut:
    return _cut(Encoded(encoder, Texts.of([text])), 0, len(text))


def frequent_losses(encoded: Encoded) -> list[Cut]:
    """One place in the scored text for each of the stretches that are lost most often."""
    texts, losses = encoded.texts, encoded.losses
    losses = losses[losses["end"] > losses["start"]]
    losses = losses[:: len(losses) // _LOSSES_COUNTED + 1]
    lost = texts.excerpts(losses["start"], losses["end"] - losses["start"]).strings()
    cuts = []
    for text, _ in Counter(lost).most_common(_LOSSES_SHOWN):
        place = int(losses["start"][lost.index(text)])
        after = np.searchsorted(texts.bounds, place, "right")
        first, last = texts.bounds[after - 1 : after + 1].tolist()
        cuts.append(_cut(encoded, max(place - _AROUND, first), min(place + _AROUND, last)))
    return cuts
