import pickle
from pathlib import Path

from zhtok.config.evaluation import Evaluation
from zhtok.corpus.array_file import ArrayFile
from zhtok.files import write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.report.page import draw_plots, render_page
from zhtok.report.recommendation import rank
from zhtok.report.results import Results
from zhtok.report.verdict import Verdict
from zhtok.tables import read_csv, write_rows

TEMPLATES = Path(__file__).parents[1] / "workflow/report"


def main(
    job: Job,
    comparison: Path,
    sample: Path,
    corpus: Path,
    models: Path | None,
    model_plots: list[Path],
    recommendation: Path,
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
        models=pickle.loads(models.read_bytes()) if models else None,
    )
    verdict = Verdict(rank(results))
    write_rows(job.result(recommendation), verdict.table)
    pictures = draw_plots(job, results, [path.stem for path in plots]) + model_plots
    write_bytes(job.result(page), render_page(TEMPLATES, verdict, pictures))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
