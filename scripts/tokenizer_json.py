from pathlib import Path

from zhtok.arms.build import frozen_huggingface_files, huggingface_files
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, vocabulary: Path, frozen: str | None) -> None:
    files = frozen_huggingface_files(Path(frozen)) if frozen else None
    job.publish(vocabulary.parent, files or huggingface_files(read_vocabulary(vocabulary.parent)))


if __name__ == "__main__":
    run(main)
