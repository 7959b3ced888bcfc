from pathlib import Path

from zhtok.clicklogs.convert import convert_batch
from zhtok.clicklogs.features import Features
from zhtok.clicklogs.packed_common import PackedCommon
from zhtok.config.records import Records
from zhtok.corpus.listing import read_listing
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import item_in


def main(
    job: Job,
    listing: Path,
    table: Path | None,
    packed: Path | None,
    shards: Path,
    schema: Records,
    folder: str,
    piece_bytes: int,
) -> None:
    groups, features = read_listing(listing), Features(schema, item_in(table))
    common = PackedCommon(item_in(packed), features)
    job.write_list(shards, convert_batch(job, groups, features, common, folder, piece_bytes))


if __name__ == "__main__":
    run(main)
