"""Text as one arm encodes it, with what that loses."""

from functools import cached_property

import numpy as np

from zhtok.arms.encoder import Encoder
from zhtok.metrics.losses import find_losses
from zhtok.text.arrays import Array, Texts, bounds_of, positions_in


class Encoded:
    def __init__(self, encoder: Encoder, texts: Texts) -> None:
        self.encoder, self.texts = encoder, texts
        self.tokens = encoder.tokens(texts)
        self.end = len(encoder.vocabulary.tokens)  # one more symbol, which closes a document

    @cached_property
    def stream(self) -> Array:
        return np.insert(self.tokens.ids, self.tokens.bounds[1:], self.end)

    @property
    def stream_bounds(self) -> Array:
        return self.tokens.bounds + np.arange(len(self.tokens.bounds))

    @cached_property
    def losses(self) -> Array:
        spellings = self.encoder.spellings + self.encoder.compounds
        for id in self.encoder.stand_ins:
            spellings[id] = (
                b"\xff"  # no UTF-8 has it, so the text "[UNK]" cannot pass for the token
            )
        tokens, bounds = self.tokens, bounds_of(np.array(list(map(len, spellings))))
        starts, ends = tokens.starts.astype(np.int32), tokens.ends.astype(np.int32)
        return find_losses(
            self.texts.chars,
            self.texts.bounds,
            self.encoder.resolved(tokens.ids),
            tokens.bounds,
            starts,
            ends,
            np.frombuffer(b"".join(spellings), np.uint8),
            bounds,
        )

    @cached_property
    def is_lost(self) -> Array:
        """By character: unknown, folded, changed or dropped."""
        lost = np.zeros(len(self.texts.chars), bool)
        lost[positions_in(self.losses["start"], self.losses["end"] - self.losses["start"])] = True
        return lost
