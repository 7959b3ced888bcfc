"""The models' scores, with intervals over seeds and documents."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np

from zhtok.config import OVERALL
from zhtok.metrics.compare import WholeScores
from zhtok.metrics.scores import Documents, Score

Run = dict[str, Any]  # a file of results/lm/


def _mean(scores: Sequence[Score], source: str) -> Score:
    resampled = [score.resampled for score in scores if score.resampled is not None]
    mean = Score(scores[0].metric, float(np.mean([score.value for score in scores])), source)
    mean.resampled = np.mean(resampled, axis=0) if len(resampled) == len(scores) else None
    return mean


def scores_of(run: Run, resamples: int) -> WholeScores:
    saved = run["documents"]
    sources, hashes = np.array(saved["sources"]), np.array(saved["hashes"], np.uint64)
    documents = Documents(saved["names"], saved["overall"], sources, hashes, resamples)
    outcomes = {name: np.array(values) for name, values in run["outcomes"].items()}
    if is_masked := run["score"]["objective"] == "masked":
        outcomes["pretraining_gain"] = outcomes["accuracy"] - outcomes["control_accuracy"]
        outcomes["homophone_drop"] = outcomes["accuracy"] - outcomes["homophone_accuracy"]
    scores = []
    for metric, values in outcomes.items():
        found = list(documents.ratio(metric, values, np.array(saved["sizes"])))
        if is_masked:  # tasks weigh alike, but one that is too small for an interval has no say
            large = [score for score in found if score.resampled is not None]
            scores.append(_mean(large or found, OVERALL))
        scores += found
    return {(score.source, score.metric): score for score in scores}


def over_seeds(arms: list[list[Score]]) -> list[Score]:
    """Each arm's mean. Its resamples also get draws of its error over seeds, by Student's t.

    A seed or two say little about their spread, so that is pooled over the arms.
    """
    means, seeds = [_mean(scores, scores[0].source) for scores in arms], len(arms[0])
    if seeds > 1 and (first := means[0].resampled) is not None:
        variance = np.var([[score.value for score in scores] for scores in arms], 1, ddof=1).mean()
        random, freedom = np.random.default_rng(0), len(arms) * (seeds - 1)
        errors = np.sqrt(variance / seeds * freedom / random.chisquare(freedom, len(first)))
        for mean in means:
            mean.resampled += errors * random.standard_normal(len(first))
    return means


def means_by_arm(scored: list[tuple[Run, WholeScores]]) -> dict[str, WholeScores]:
    by_arm = {
        arm: [scores for _, scores in own]
        for arm, own in groupby(scored, lambda run: run[0]["arm"])
    }
    means: dict[str, WholeScores] = {arm: {} for arm in by_arm}
    for key in scored[0][1]:
        found = over_seeds([[each[key] for each in seeds] for seeds in by_arm.values()])
        for arm, mean in zip(by_arm, found, strict=True):
            means[arm][key] = mean
    return means
