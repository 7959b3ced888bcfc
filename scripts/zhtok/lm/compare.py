"""The models' scores side by side, as tables and plots."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from zhtok import layout
from zhtok.config.evaluation import Evaluation
from zhtok.jobs.job import Job
from zhtok.lm.agreement import agreement, cheap_scores
from zhtok.lm.statistics import Run, means_by_arm, scores_of
from zhtok.metrics.compare import WholeScores, differences_of, rows_of
from zhtok.metrics.findings import Comparison, Difference, Models, Row
from zhtok.metrics.scores import interval
from zhtok.report import model_plots
from zhtok.report.style import save
from zhtok.tables import write_csv, write_rows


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

    scored = [(run, scores_of(run, settings.resamples)) for run in runs]
    means = means_by_arm(scored)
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
