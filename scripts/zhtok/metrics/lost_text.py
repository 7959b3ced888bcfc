"""The bits that it takes to restore lost text, given the ids. Every language model adds these.

At each token the code says whether text was dropped before it, and whether the token differs
from its text. Each such stretch is then spelled by a character model. With the ids' own bits
this is a complete code for the text, so an arm gains nothing by hiding any, provided that the
character model is no stronger than the model of the ids.
"""

from collections.abc import Iterator

import numpy as np

from zhtok.metrics.encoded import Encoded
from zhtok.metrics.losses import ALTERED, DROPPED
from zhtok.metrics.ngram import kneser_ney
from zhtok.text.arrays import CODE_POINTS, Array, bounds_of, sums_within

_PLACES = 8  # in a stretch, that cues tell apart
_END_SHARE = 0.25  # of a stretch ending, before anything is learned


def _flag_bits(train: Encoded, scored: Encoded, kind: int) -> Array:
    """By place in the stream: the cost of saying whether it has a loss of this kind."""
    symbols = train.end + 1
    seen = np.bincount(train.stream, minlength=symbols)
    places = train.losses["place"][train.losses["kind"] == kind]
    flagged = np.bincount(train.stream[places], minlength=symbols)
    is_certain = np.zeros(symbols, bool)
    is_certain[train.encoder.stand_ins] = kind == ALTERED
    usual = (flagged[~is_certain].sum() + 0.5) / (seen[~is_certain].sum() + 1)
    chance = (flagged + usual) / (seen + 1)
    bits: Array = np.where(is_certain, 0, -np.log2(1 - chance))[scored.stream]
    places = scored.losses["place"][scored.losses["kind"] == kind]
    bits[places] = np.where(is_certain, 0, -np.log2(chance))[scored.stream[places]]
    return bits


def _stretches(encoded: Encoded, end: int, in_context: bool) -> tuple[Array, Array]:
    """Each lost stretch and its end, after a cue that the reader knows: the stand-in, or the kind.

    Out of context, a cue stands before every character and also tells its place in the stretch.
    """
    losses = encoded.losses
    cue_of = np.full(encoded.end + 1, ALTERED)
    cue_of[encoded.encoder.stand_ins] = 2 + np.arange(len(encoded.encoder.stand_ins))
    cues = np.where(losses["kind"] == DROPPED, DROPPED, cue_of[encoded.stream[losses["place"]]])
    texts = encoded.texts.excerpts(losses["start"], losses["end"] - losses["start"])
    symbols, lengths = np.insert(texts.chars, texts.bounds[1:], end), texts.lengths + 1
    starts, marks = bounds_of(lengths)[:-1], CODE_POINTS + _PLACES * cues
    if in_context:
        return np.insert(symbols, starts, marks), bounds_of(lengths + 1)
    places = np.minimum(np.arange(len(symbols)) - starts.repeat(lengths), _PLACES - 1)
    cued = np.column_stack([marks.repeat(lengths) + places, symbols])
    return cued.ravel().astype(symbols.dtype), bounds_of(2 * lengths)


def _spelling_bits(train: Encoded, scored: Encoded, orders: int | None) -> Iterator[Array]:
    """By loss. The model learns from what the arm loses of the training text."""
    end = CODE_POINTS + _PLACES * (2 + len(train.encoder.stand_ins))
    (known, _), (asked, bounds) = (_stretches(each, end, bool(orders)) for each in (train, scored))
    # Below the n-grams: half the training text's character frequencies, half all of Unicode.
    frequencies = np.bincount(train.texts.chars, minlength=end + 1) / len(train.texts.chars)
    base = (1 - _END_SHARE) * (frequencies[asked] + 1 / CODE_POINTS) / 2
    base[asked == end] = _END_SHARE
    models = list(kneser_ney(known, asked, end, base, orders or 2))
    for probabilities in models if orders else models[1:]:
        probabilities[(asked >= CODE_POINTS) & (asked != end)] = 1
        yield sums_within(-np.log2(probabilities), bounds)


def lost_text_bits(train: Encoded, scored: Encoded, orders: int | None) -> list[Array]:
    """By scored document, for a speller of each order up to `orders`, or one without context."""
    flags = _flag_bits(train, scored, DROPPED) + _flag_bits(train, scored, ALTERED)
    bits, places = sums_within(flags, scored.stream_bounds), scored.losses["place"]
    if not len(places):
        return [bits] * (orders or 1)
    documents = np.searchsorted(scored.stream_bounds, places, "right") - 1
    spellings = _spelling_bits(train, scored, orders)
    return [bits + np.bincount(documents, each, len(bits)) for each in spellings]
