"""The models' scores side by side, with intervals over seeds and documents."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from zhtok import layout
from zhtok.config import OVERALL
from zhtok.config.evaluation import Evaluation
from zhtok.jobs.job import Job
from zhtok.lm.agreement import agreement, cheap_scores
from zhtok.metrics.compare import WholeScores, differences_of, rows_of
from zhtok.metrics.findings import Comparison, Difference, Models, Row
from zhtok.metrics.scores import Documents, Score, interval
from zhtok.report import model_plots
from zhtok.report.style import save
from zhtok.tables import write_csv, write_rows

Run = dict[str, Any]  # a file of results/lm/


def _mean(scores: Sequence[Score], source: str) -> Score:
    resampled = [score.resampled for score in scores if score.resampled is not None]
    mean = Score(scores[0].metric, float(np.mean([score.value for score in scores])), source)
    mean.resampled = np.mean(resampled, axis=0) if len(resampled) == len(scores) else None
    return mean


def _scores_of(run: Run, resamples: int) -> WholeScores:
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


def _task_rows(run: Run, own: WholeScores, means: WholeScores) -> Iterable[dict[str, Any]]:
    for task in run["documents"]["names"]:
        mean = means[task, "accuracy"]
        low, high = interval(mean.resampled)
        yield (
            {"arm": run["arm"], "seed": run["seed"], "task": task}
            | {metric: own[task, metric].value for metric in run["outcomes"]}
            | {"mean_accuracy": mean.value, "low": low, "high": high}
        )


def compare_models(job: Job, settings: Evaluation, runs: list[Run], cheap: Comparison) -> Models:
    def write(name: str, rows: list[dict[str, Any]]) -> None:
        write_rows(job.result(layout.METRICS / f"{name}.csv"), rows)

    def with_cost(run: Run, row: dict[str, Any], tokens: str) -> dict[str, Any]:
        flops = round(row[tokens] * settings.training_flops(run["size"]))
        return {"arm": run["arm"], "seed": run["seed"], **row, "flops": flops}

    scored = [(run, _scores_of(run, settings.resamples)) for run in runs]
    by_arm = {
        arm: [scores for _, scores in own]
        for arm, own in groupby(scored, lambda run: run[0]["arm"])
    }
    means: dict[str, WholeScores] = {arm: {} for arm in by_arm}
    for key in scored[0][1]:
        found = over_seeds([[each[key] for each in seeds] for seeds in by_arm.values()])
        for arm, mean in zip(by_arm, found, strict=True):
            means[arm][key] = mean
    models = Models(
        runs=[with_cost(run, run["score"], "train_tokens") for run in runs],
        rows=[row for arm, scores in means.items() for row in rows_of(arm, scores.values())],
        differences=list(differences_of(means)),
        agreement=[],
    )
    write("lm", models.runs)
    write_csv(job.result(layout.METRICS / "lm_scores.csv"), Row._fields, models.rows)
    write_csv(
        job.result(layout.METRICS / "lm_differences.csv"), Difference._fields, models.differences
    )
    if models.is_masked:
        write(
            "lm_tasks",
            [row for run, own in scored for row in _task_rows(run, own, means[run["arm"]])],
        )
        save(model_plots.tasks(pd.DataFrame(models.rows)), "tasks", job.result)
        return models
    points = [with_cost(run, point, "tokens") for run in runs for point in run["curve"]]
    write("lm_curves", points)
    save(model_plots.learning_curves(pd.DataFrame(points)), "learning_curves", job.result)
    table = cheap_scores(cheap.rows + models.rows)
    models.agreement = agreement(table)
    write("lm_agreement", models.agreement)
    save(model_plots.agreement(table, models.agreement, list(means)), "agreement", job.result)
    return models
