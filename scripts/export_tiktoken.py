from pathlib import Path

from zhtok.exports.vocabularies import tiktoken_files
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, vocabulary: Path, ranks: Path) -> None:
    job.publish(ranks.parent, tiktoken_files(vocabulary.parent))


if __name__ == "__main__":
    run(main)
