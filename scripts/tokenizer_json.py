from pathlib import Path

from zhtok.arms.build import huggingface_files, publish
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, vocabulary: Path, frozen: str | None) -> None:
    publish(
        job,
        vocabulary.parent,
        huggingface_files(vocabulary.parent, Path(frozen) if frozen else None),
    )


if __name__ == "__main__":
    run(main)
