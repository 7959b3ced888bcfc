from pathlib import Path

from zhtok.corpus.deduplicate import deduplicate_batch
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in


def main(job: Job, pieces: Path, earlier: list[Path], distinct: Path) -> None:
    job.write_list(distinct, deduplicate_batch(job, items_in([pieces]), items_in(earlier)))


if __name__ == "__main__":
    run(main)
