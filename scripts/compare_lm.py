import pickle
from pathlib import Path

from zhtok.config.evaluation import Evaluation
from zhtok.files import read_json, write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.lm.compare import compare_models


def main(
    job: Job, comparison: Path, findings: Path, runs: list[str], settings: Evaluation, basis: str
) -> None:
    found, cheap = [read_json(Path(name)) for name in runs], pickle.loads(comparison.read_bytes())
    write_bytes(findings, pickle.dumps(compare_models(job, settings, found, cheap)))
    job.settle(basis)


if __name__ == "__main__":
    run(main)
