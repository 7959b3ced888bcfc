from pathlib import Path

from zhtok.config.evaluation import Evaluation, LanguageModel
from zhtok.files import json_bytes, write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.lm.run import train_run


def main(
    job: Job,
    data: Path,
    rivals: list[Path],
    scores: Path,
    settings: LanguageModel,
    user_model: Evaluation,
    basis: str,
) -> None:
    (own,) = items_in([data])
    result = train_run(job, settings, user_model, own, items_in(rivals))
    write_bytes(job.result(scores), json_bytes(result, None))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
