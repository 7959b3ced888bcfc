from pathlib import Path

from zhtok.exports.vocabularies import bert_files
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, vocabulary: Path, tokenizer: Path) -> None:
    job.publish(tokenizer.parent, bert_files(vocabulary.parent))


if __name__ == "__main__":
    run(main)
