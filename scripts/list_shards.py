from pathlib import Path

from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.shards.listing import write_listing


def main(job: Job, vocabulary: Path, parts: list[Path], shards: Path) -> None:
    write_listing(shards, read_json(vocabulary)["digest"], items_in(parts))


if __name__ == "__main__":
    run(main)
