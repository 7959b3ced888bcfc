import pickle
from pathlib import Path

from zhtok.files import write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.metrics.compare import compare_arms


def main(job: Job, scores: list[Path], tables: list[Path], comparison: Path, basis: str) -> None:
    arms = [pickle.loads(path.read_bytes()) for path in scores]
    write_bytes(comparison, pickle.dumps(compare_arms(job, arms, tables)))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
