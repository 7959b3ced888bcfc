from pathlib import Path

from zhtok.config.exports import Export
from zhtok.corpus.pieces import pieces_in
from zhtok.exports.rows import export_shards
from zhtok.files import read_json, write_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.shards.listing import FORMAT_VERSION


def main(
    job: Job,
    vocabulary: Path,
    shards: Path,
    pieces: list[Path],
    about: Path,
    files: Path,
    export: Export,
) -> None:
    arm = read_json(vocabulary)
    export_shards(job, export, vocabulary.parent, shards, pieces_in(pieces), about.parent)
    job.write_list(files, [])
    write_json(job.result(about), {"format": FORMAT_VERSION, "vocabulary": arm["digest"]})
    job.settle()


if __name__ == "__main__":
    run(main)
