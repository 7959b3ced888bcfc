from pathlib import Path

from zhtok.config.exports import Export
from zhtok.exports.blend import write_blend
from zhtok.files import read_json, write_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.shards.listing import FORMAT_VERSION


def main(
    job: Job,
    vocabulary: Path,
    shards: Path,
    blend: Path,
    about: Path,
    files: Path,
    export: Export,
    weights: dict[str, float],
    eval_only: tuple[str, ...],
) -> None:
    arm = read_json(vocabulary)
    arguments, left_out = write_blend(job, export, arm, shards, blend.parent, weights, eval_only)
    job.write_list(files, [])
    write_json(job.result(blend), arguments)
    write_json(
        job.result(about),
        {"format": FORMAT_VERSION, "vocabulary": arm["digest"], "left_out": left_out},
    )
    job.settle()


if __name__ == "__main__":
    run(main)
