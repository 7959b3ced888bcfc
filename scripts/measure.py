import pickle
from pathlib import Path

from zhtok.config.evaluation import Evaluation
from zhtok.files import write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.metrics.measure import measure_arm


def main(
    job: Job,
    vocabulary: Path,
    shards: Path | None,
    sample: Path,
    references: Path | None,
    scores: Path,
    entries: Path,
    settings: Evaluation,
    basis: str,
) -> None:
    (text,) = items_in([sample])
    measured = measure_arm(job, settings, vocabulary.parent, shards, text, references, entries)
    write_bytes(scores, pickle.dumps(measured))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
