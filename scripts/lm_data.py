from pathlib import Path

from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.lm.data import prepare_arm


def main(job: Job, vocabulary: Path, sample: Path, data: Path) -> None:
    job.write_list(data, [prepare_arm(job, vocabulary.parent, *items_in([sample]))])


if __name__ == "__main__":
    run(main)
