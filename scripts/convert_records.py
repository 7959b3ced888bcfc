from pathlib import Path

from zhtok.clicklogs.convert import convert_batch
from zhtok.config.records import Records
from zhtok.corpus.listing import read_listing
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, listing: Path, shards: Path, schema: Records, piece_bytes: int) -> None:
    job.write_list(shards, convert_batch(job, read_listing(listing), schema, piece_bytes))


if __name__ == "__main__":
    run(main)
