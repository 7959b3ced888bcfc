from pathlib import Path

from zhtok.clicklogs.common import CommonIndex
from zhtok.clicklogs.features import Features
from zhtok.clicklogs.packed_common import pack_common
from zhtok.config.records import Records
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import item_in


def main(job: Job, index: Path, table: Path | None, packed: Path, schema: Records) -> None:
    common = CommonIndex(item_in(index)["file"], schema)
    job.write_list(packed, [pack_common(job, common, Features(schema, item_in(table)))])


if __name__ == "__main__":
    run(main)
