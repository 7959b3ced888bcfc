from pathlib import Path

from zhtok.clicklogs.summary import list_records, write_account
from zhtok.config.records import Records
from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in


def main(
    job: Job,
    files: Path,
    shards: list[Path],
    manifest: Path,
    account: Path,
    rejected: Path | None,
    schema: Records,
) -> None:
    converted = items_in(shards)
    write_account(job, schema, converted, account, rejected)
    list_records(job, schema, converted, read_json(files), manifest)
    job.settle()


if __name__ == "__main__":
    run(main)
