from pathlib import Path

from zhtok.config.evaluation import LanguageModel
from zhtok.files import write_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.lm.train import train_run


def main(job: Job, data: Path, rivals: list[Path], scores: Path, settings: LanguageModel) -> None:
    (own,) = items_in([data])
    write_json(job.result(scores), train_run(job, settings, own, items_in(rivals)))
    job.settle()


if __name__ == "__main__":
    run(main)
