"""Agreement with gold word boundaries."""

from collections.abc import Iterator

import numpy as np

from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score
from zhtok.text.arrays import Array, Texts, bounds_of, code_points
from zhtok.text.characters import WHITESPACE


def is_visible(texts: Texts) -> Array:
    """By character: no whitespace, which word boundaries ignore."""
    return ~np.isin(texts.chars, code_points(WHITESPACE))


@metric
def segmentation(arm: Evidence) -> Iterator[Score]:
    """Positions leave out whitespace, so a token that holds a word and its space is that word."""
    if not (gold := arm.gold):
        return
    tokens = arm.encoder.tokens(gold.texts)
    position = bounds_of(is_visible(gold.texts))
    total = int(position[-1]) + 1

    def spans(starts: Array, ends: Array) -> Array:
        """Tokens that share a character count as one, since no boundary is between them."""
        is_apart = starts[1:] >= ends[:-1]
        starts, ends = (
            np.append(starts[:1], starts[1:][is_apart]),
            np.append(ends[:-1][is_apart], ends[-1:]),
        )
        starts, ends = position[starts], position[ends]
        return np.unique((starts * total + ends)[ends > starts])

    def by_sentence(chosen: Array) -> Array:
        sentences = np.searchsorted(position[gold.texts.bounds], chosen // total, "right") - 1
        return np.bincount(sentences, minlength=len(gold.texts))

    cut, words = spans(tokens.starts, tokens.ends), spans(gold.starts, gold.ends)
    word_of = np.searchsorted(words // total, cut // total, "right") - 1
    crossing = by_sentence(cut[cut % total > words[word_of] % total])
    right, cuts, golds = (
        by_sentence(np.intersect1d(cut, words)),
        by_sentence(cut),
        by_sentence(words),
    )
    yield from gold.documents.ratio("word_precision", right, cuts)
    yield from gold.documents.ratio("word_recall", right, golds)
    yield from gold.documents.ratio("word_f1", 2 * right, cuts + golds)
    yield from gold.documents.ratio("crossing_rate", crossing, cuts)
