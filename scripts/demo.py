from pathlib import Path

from zhtok.corpus.demo import write_demo
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, files: Path) -> None:
    job.write_list(files, write_demo(job))


if __name__ == "__main__":
    run(main)
