from pathlib import Path

from zhtok.clicklogs.numbering import copy_vocabulary, store_table, write_vocabulary
from zhtok.config.records import Records
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in


def main(
    job: Job,
    counts: list[Path],
    header: Path,
    table: Path,
    schema: Records,
    min_count: int,
    frozen: str | None,
) -> None:
    if frozen:
        ids = copy_vocabulary(job, header.parent, Path(frozen).expanduser())
    else:
        ids = write_vocabulary(job, header.parent, items_in(counts), schema, min_count)
    job.settle()
    job.write_list(table, [str(store_table(job, header.parent, ids))])


if __name__ == "__main__":
    run(main)
