from pathlib import Path

from zhtok.clicklogs.manifest import list_records, list_rejected
from zhtok.clicklogs.summary import write_accounts
from zhtok.config.records import Records
from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in


def main(
    job: Job,
    files: Path,
    common_files: Path,
    indexes: list[Path],
    vocabulary: Path | None,
    shards: list[Path],
    manifest: Path,
    account: Path,
    by_source: Path,
    rejected: Path | None,
    schema: Records,
) -> None:
    converted, common, inputs = items_in(shards), items_in(indexes), read_json(files)
    header = read_json(vocabulary) if vocabulary else None
    write_accounts(job, schema, converted, common, bool(header), account, by_source)
    if rejected:
        list_rejected(job.result(rejected), common + converted)
    for source, found in read_json(common_files).items():
        inputs[source]["common"] = found
    list_records(job, schema, converted, inputs, header, manifest)
    job.settle()


if __name__ == "__main__":
    run(main)
