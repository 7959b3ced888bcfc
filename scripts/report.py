import pickle
from pathlib import Path

import pandas as pd

from zhtok.config.evaluation import Evaluation
from zhtok.corpus.array_file import ArrayFile
from zhtok.files import write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.report.page import draw_plots, render_page
from zhtok.report.results import Results
from zhtok.tables import read_csv

TEMPLATE = Path(__file__).parents[1] / "workflow/report/page.html.j2"


def main(
    job: Job,
    comparison: Path,
    sample: Path,
    corpus: Path,
    models: Path | None,
    curves: list[Path],
    page: Path,
    plots: list[Path],
    settings: Evaluation,
    basis: str,
) -> None:
    results = Results(
        comparison=pickle.loads(comparison.read_bytes()),
        sample=ArrayFile(*items_in([sample])).about,
        settings=settings,
        corpus=read_csv(corpus),
        models=pd.read_csv(models, converters={"arm": str}) if models else None,
    )
    pictures = draw_plots(job, results, [path.stem for path in plots]) + curves
    write_bytes(job.result(page), render_page(TEMPLATE.read_text("utf-8"), results, pictures))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
