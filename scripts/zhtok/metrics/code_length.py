"""Bits per character: how well an n-gram model compresses the text through an arm's tokens."""

from collections.abc import Iterator

import numpy as np

from zhtok.metrics.encoded import Encoded
from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.findings import HEADLINE_ORDERS
from zhtok.metrics.lost_text import lost_text_bits
from zhtok.metrics.ngram import kneser_ney
from zhtok.metrics.scores import Score
from zhtok.text.arrays import sums_within

ORDERS = 6


@metric
def code_length(arm: Evidence) -> Iterator[Score]:
    documents, is_fresh, scored = arm.sample.documents, arm.sample.is_fresh, arm.scored
    for source, chosen in documents.slices.items():
        yield Score("scored_documents", int(chosen.sum()), source)
        yield Score("scored_characters", int(scored.texts.lengths[chosen].sum()), source)
        yield Score("repeated_documents", int((chosen & ~is_fresh).sum()), source)
    if not is_fresh.any():
        return
    train, lengths = Encoded(arm.encoder, arm.sample.train), scored.texts.lengths
    # Each order has a speller of that order. A stronger one would reward an arm for hiding text.
    lost_bits = lost_text_bits(train, scored, ORDERS)
    models = kneser_ney(train.stream, scored.stream, train.end, 1 / (train.end + 1), ORDERS)
    by_order = {}
    for order, (probabilities, lost) in enumerate(zip(models, lost_bits, strict=True), 1):
        bits = sums_within(-np.log2(probabilities), scored.stream_bounds) + lost
        by_order[order] = bits, lost
        yield from documents.ratio(
            "bits_per_char", bits, lengths, f"order {order}", is_fresh, False
        )
    bits, lost = np.mean([by_order[order] for order in HEADLINE_ORDERS], axis=0)
    yield from documents.ratio("bits_per_char", bits, lengths, among=is_fresh)
    yield from documents.ratio("lost_text_bits_per_char", lost, lengths, "", is_fresh, False)
