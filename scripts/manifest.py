from pathlib import Path
from typing import Any

from zhtok.corpus.pieces import pieces_in
from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.shards.manifest import list_rejected, write_account, write_manifest


def main(
    job: Job,
    files: list[Path],
    demo: list[Path],
    pieces: list[Path],
    vocabularies: list[Path],
    shards: list[Path],
    manifest: Path,
    account: Path,
    rejected: Path | None,
    config: dict[str, Any],
    arm_files: dict[str, str],
) -> None:
    inputs, demo_digests = (
        {path.parent.name: read_json(path) for path in files},
        dict(items_in(demo)),
    )
    for source in (source for sources in inputs.values() for source in sources.values()):
        source["files"] = {
            name: known or demo_digests[name] for name, known in source["files"].items()
        }
    write_account(
        account, pieces_in(pieces), {each["name"]: each["weight"] for each in config["corpus"]}
    )
    if rejected:
        list_rejected(rejected, pieces_in(pieces))
    else:
        account.with_name("rejected.csv").unlink(missing_ok=True)
    write_manifest(manifest, config, inputs | {"arms": arm_files}, vocabularies, shards)


if __name__ == "__main__":
    run(main)
