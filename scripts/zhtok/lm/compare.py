"""The language models' scores as tables."""

from typing import Any

from zhtok import layout
from zhtok.job import Job
from zhtok.tables import write_csv


def compare_runs(job: Job, runs: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    scores, curves = (
        [run["score"] for run in runs],
        [point for run in runs for point in run["curve"]],
    )
    for name, rows in (("lm", scores), ("lm_curves", curves)):
        path = job.result(layout.METRICS / f"{name}.csv")
        write_csv(path, list(rows[0]), (row.values() for row in rows))
    return {"scores": scores, "curves": curves}
