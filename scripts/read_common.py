from pathlib import Path

from zhtok.clicklogs.common import read_common
from zhtok.config.records import Records
from zhtok.corpus.array_file import ArrayFile
from zhtok.corpus.listing import read_listing
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job


def main(job: Job, listings: list[Path], index: Path, schema: Records, piece_bytes: int) -> None:
    groups = [group for listing in listings for group in read_listing(listing)]
    file = read_common(job, groups, schema, piece_bytes)
    account = {key: ArrayFile(file).about[key] for key in ("lines", "rejected")}
    job.write_list(index, [account | {"file": str(file), "source": groups[0].source.name}])


if __name__ == "__main__":
    run(main)
