"""What each further thousand entries of an extended vocabulary buy."""

from collections.abc import Iterator

import numpy as np

from zhtok.arms.extension import new_merges
from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score

_STEP = 1000


@metric
def extension(arm: Evidence) -> Iterator[Score]:
    """New merges apply after the old ones, so each use of one saves exactly one token."""
    if arm.encoder.vocabulary.kind != "extend":
        return
    merges, tokens = new_merges(arm.encoder.vocabulary), arm.scored.tokens
    for source, chosen in arm.sample.documents.slices.items():
        uses = np.bincount(
            tokens.ids[np.repeat(chosen, tokens.lengths)], minlength=arm.size
        ).tolist()
        totals, characters = [sum(uses)], int(arm.scored.texts.lengths[chosen].sum())
        for left, right, merged in reversed(merges):
            totals.append(totals[-1] + uses[merged])
            uses[left] += uses[merged]
            uses[right] += uses[merged]
        for added in (*range(0, len(merges), _STEP), len(merges)):
            yield Score(
                "extended_chars_per_token", characters / totals[-1 - added], source, str(added)
            )
