from pathlib import Path

from zhtok.exports.vocabularies import write_gguf
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, vocabulary: Path, gguf: Path) -> None:
    write_gguf(vocabulary.parent, job.result(gguf))
    job.settle()


if __name__ == "__main__":
    run(main)
