from pathlib import Path

from zhtok.config.sources import LabelledSource
from zhtok.corpus.listing import read_listing
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.metrics.references import write_references
from zhtok.tables import write_rejected


def main(
    job: Job,
    gold: list[Path],
    labelled: list[Path],
    references: Path,
    rejected: Path | None,
    normalize: str | None,
    basis: str,
) -> None:
    gold_files = [group for path in gold for group in read_listing(path)]
    labelled_files = [group for path in labelled for group in read_listing(path, LabelledSource)]
    left_out = write_references(references, gold_files, labelled_files, normalize)
    if rejected:
        write_rejected(job.result(rejected), left_out)
    job.settle(basis)


if __name__ == "__main__":
    run(main)
