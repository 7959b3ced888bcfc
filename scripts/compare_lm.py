from pathlib import Path

import pandas as pd

from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.report.plots import learning_curves
from zhtok.report.style import save
from zhtok.tables import write_csv


def main(job: Job, runs: list[Path], scores: Path, curves: Path, basis: str) -> None:
    found = list(map(read_json, runs))
    points = [point for each in found for point in each["curve"]]
    for path, rows in ((scores, [each["score"] for each in found]), (curves, points)):
        write_csv(job.result(path), list(rows[0]), (row.values() for row in rows))
    save(learning_curves(pd.DataFrame(points)), "learning_curves", job.result)
    job.settle(basis)


if __name__ == "__main__":
    run(main)
