"""How short the sequences are, and what is lost to get there."""

from collections.abc import Iterator

import numpy as np

from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score
from zhtok.metrics.sources import classes_of
from zhtok.text.arrays import positions_in, sums_within
from zhtok.text.characters import CLASSES

_CONTEXTS = (512, 2048)
_PERCENTILES = (50, 90, 99)


@metric
def compression(arm: Evidence) -> Iterator[Score]:
    texts, documents = arm.scored.texts, arm.sample.documents
    tokens, lost = arm.scored.tokens.lengths, sums_within(arm.scored.is_lost, texts.bounds)
    utf8 = texts.lengths + sum(
        sums_within(texts.chars >= limit, texts.bounds) for limit in (0x80, 0x800, 0x10000)
    )
    yield from documents.ratio("chars_per_token", texts.lengths, tokens)
    yield from documents.ratio("lost_char_rate", lost, texts.lengths)
    yield from documents.ratio("bytes_per_token", utf8, tokens, with_interval=False)
    yield from documents.ratio(
        "round_trip_rate", lost == 0, np.ones(len(texts)), with_interval=False
    )
    for context in _CONTEXTS:
        fitting = context * texts.lengths
        yield from documents.ratio(
            f"chars_in_{context}_tokens", fitting, tokens, with_interval=False
        )
    for source, chosen in documents.slices.items():
        for percentile in _PERCENTILES:
            yield Score(
                f"tokens_p{percentile}", float(np.percentile(tokens[chosen], percentile)), source
            )


@metric
def character_classes(arm: Evidence) -> Iterator[Score]:
    """A token that spans several classes is shared equally among its characters."""
    texts, tokens = arm.scored.texts, arm.scored.tokens
    widths = tokens.ends - tokens.starts
    shares = np.repeat(1 / np.maximum(widths, 1), widths)
    token_share = np.bincount(positions_in(tokens.starts, widths), shares, len(texts.chars))
    cells = np.repeat(np.arange(len(texts)) * len(CLASSES), texts.lengths) + classes_of(texts.chars)
    characters, spent, lost = (
        np.bincount(cells, weights, len(texts) * len(CLASSES)).reshape(len(texts), -1).T
        for weights in (None, token_share, arm.scored.is_lost)
    )
    for index, name in enumerate(CLASSES):
        for metric_name, numerators, denominators in (
            ("share_of_text", characters[index], texts.lengths),
            ("chars_per_token", characters[index], spent[index]),
            ("lost_char_rate", lost[index], characters[index]),
        ):
            yield from arm.sample.documents.ratio(
                metric_name, numerators, denominators, name, with_interval=False
            )
