"""How evenly the vocabulary is used, and what it costs."""

from collections.abc import Iterator

import numpy as np

from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score
from zhtok.text.arrays import Array

RENYI_ALPHA = 2.5
RARE = 100


def entropy(counts: Array, alpha: float = 1) -> float:
    """Rényi's, in bits. At alpha 1 it is Shannon's."""
    shares = counts[counts > 0] / counts.sum()
    if alpha == 1:
        return float(-(shares * np.log2(shares)).sum())
    return float(np.log2((shares**alpha).sum()) / (1 - alpha))


def efficiency(counts: Array, alpha: float = 1) -> float:
    """Entropy as a share of the most that the observed types allow."""
    types = np.count_nonzero(counts)
    return float(entropy(counts, alpha) / np.log2(types)) if types > 1 else np.nan


@metric
def distribution(arm: Evidence) -> Iterator[Score]:
    tokens = arm.scored.tokens
    for source, chosen in arm.sample.documents.slices.items():
        counts = np.bincount(tokens.ids[np.repeat(chosen, tokens.lengths)], minlength=arm.size)
        yield Score("entropy", entropy(counts), source)
        yield Score("shannon_efficiency", efficiency(counts), source)
        yield Score("renyi_efficiency", efficiency(counts, RENYI_ALPHA), source)
        yield Score("vocab_use", np.count_nonzero(counts) / arm.size, source)
    if arm.is_entry.any():
        yield Score(
            "rare_entry_rate",
            float((arm.train_counts[arm.is_entry] < RARE * arm.counted_share).mean()),
        )


@metric
def cost(arm: Evidence) -> Iterator[Score]:
    yield Score("vocab_size", arm.size)
    embeddings = arm.size * arm.settings.embedding_width
    yield Score("embedding_parameters", embeddings)
    yield Score("embedding_share", embeddings / arm.settings.parameters(arm.size))
    training = arm.settings.training_flops(arm.size) * arm.scored.tokens.lengths
    for use, flops in (("training", training), ("inference", training / 3)):
        yield from arm.sample.documents.ratio(
            f"{use}_flops_per_char", flops, arm.scored.texts.lengths, with_interval=False
        )
