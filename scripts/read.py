from pathlib import Path

from zhtok.corpus.listing import read_listing
from zhtok.corpus.read import read_batch
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(
    job: Job, listing: Path, pieces: Path, piece_bytes: int, heldout: float, normalize: str | None
) -> None:
    job.write_list(pieces, read_batch(job, read_listing(listing), piece_bytes, heldout, normalize))


if __name__ == "__main__":
    run(main)
