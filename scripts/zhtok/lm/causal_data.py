"""What a causal model needs of an arm: its ids, and the price of what it loses."""

import numpy as np

from zhtok.arms.encoder import Encoder
from zhtok.config import OVERALL
from zhtok.errors import InputError
from zhtok.lm.examples import Examples, HeldOut, Sequences
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.lost_text import lost_text_bits
from zhtok.metrics.scored_text import Sample
from zhtok.text.arrays import Texts

_SPELLING_CHARACTERS = 10_000_000  # the most that the model of lost text learns from


def _next_tokens(encoder: Encoder, texts: Texts) -> Sequences:
    """One more symbol ends each document, and so starts the next."""
    (ids, bounds), end = encoder.ids(texts), len(encoder.vocabulary.tokens)
    inputs, targets = (np.insert(ids, at, end).astype(np.int32) for at in (bounds[:-1], bounds[1:]))
    return Sequences(inputs, targets, bounds + np.arange(len(bounds)), texts.lengths)


def causal_examples(encoder: Encoder, text: Sample) -> tuple[Examples, int]:
    """With the number of symbols."""
    documents, is_overall = text.documents, text.documents.slices.get(OVERALL, np.False_)
    if not (text.is_fresh & is_overall).any():
        raise InputError(
            "The target `lm` needs held-out documents that do not repeat training text."
        )
    # In order of hash, so that any first part of the documents is a fair sample.
    order = np.lexsort((documents.hashes, ~is_overall))
    order = order[text.is_fresh[order]]
    scored = text.scored.select(order)
    stride = -(-len(text.train.chars) // _SPELLING_CHARACTERS)
    known = text.train.select(np.arange(0, len(text.train), stride))
    # A small transformer can be weaker than any n-gram model, so the speller gets no context.
    (lost_bits,) = lost_text_bits(Encoded(encoder, known), Encoded(encoder, scored), orders=None)
    held_out = HeldOut(
        _next_tokens(encoder, scored),
        lost_bits,
        documents.sources[order],
        documents.hashes[order],
        documents.names,
        documents.overall,
    )
    symbols = len(encoder.vocabulary.tokens) + 1
    return Examples(_next_tokens(encoder, text.train), held_out, []), symbols
