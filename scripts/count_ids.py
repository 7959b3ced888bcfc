from pathlib import Path

from zhtok.clicklogs.common import CommonIndex
from zhtok.clicklogs.numbering import count_ids
from zhtok.config.records import Records
from zhtok.corpus.listing import read_listing
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import item_in


def main(
    job: Job, listing: Path, index: Path | None, counts: Path, schema: Records, piece_bytes: int
) -> None:
    common = CommonIndex(item_in(index)["file"] if index else None, schema)
    file = count_ids(job, read_listing(listing), schema, common, piece_bytes)
    job.write_list(counts, [str(file)])


if __name__ == "__main__":
    run(main)
