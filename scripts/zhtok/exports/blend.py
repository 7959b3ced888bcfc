"""A Megatron data set for each source and split, and the blend of them."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from zhtok.arms.vocabulary import Header, frame_of
from zhtok.config import SPLITS
from zhtok.config.exports import Export
from zhtok.errors import InputError
from zhtok.exports.rows import rows_of, write_merged
from zhtok.files import read_json, safe_name
from zhtok.jobs.job import Job
from zhtok.shards import megatron
from zhtok.shards.listing import Shard


def write_blend(
    job: Job,
    export: Export,
    arm: Header,
    listing: Path,
    folder: Path,
    weights: dict[str, float],
    eval_only: tuple[str, ...],
) -> tuple[dict[str, Any], list[str]]:
    """Returns what `--per-split-data-args-path` takes, and the data sets that it leaves out."""
    groups: dict[tuple[str, str], list[Shard]] = defaultdict(list)
    for shard in read_json(listing)["shards"]:
        groups[shard["source"], shard["split"]].append(shard)
    ended, controls = Export(format="megatron", end_with_sep=True), frame_of(arm["controls"])

    def write(key: tuple[str, str]) -> tuple[Path, int]:
        prefix, shards = folder / f"{safe_name(key[0])}.{key[1]}", groups[key]
        paths = (listing.parent / shard["split"] / shard["name"] for shard in shards)
        rows = (rows for path in paths for rows in rows_of(path, ended, controls))
        identity = controls, [(shard["sha256"], shard["index_sha256"]) for shard in shards]
        job.once(identity, megatron.pair(prefix), lambda: write_merged(prefix, rows, arm["size"]))
        return prefix, sum(shard["tokens"] + shard["documents"] for shard in shards)

    written = dict(zip(groups, job.map(write, list(groups)), strict=True))
    usable = [key for key, (_, tokens) in written.items() if tokens > export.sequence_length]

    def blend(keys: list[tuple[str, str]]) -> list[str] | None:
        sizes = {key: written[key][1] * weights.get(key[0], 1) for key in keys}
        pairs = (
            (f"{size / sum(sizes.values()):.10g}", written[key][0]) for key, size in sizes.items()
        )
        return [item for share, prefix in pairs for item in (share, str(prefix.absolute()))] or None

    train, heldout = ([key for key in usable if key[1] == split] for split in SPLITS)
    if not train:
        raise InputError(
            f"Export blend: no source has over {export.sequence_length:,} training tokens with the "
            f"arm {listing.parent.name}. Set the export's `sequence_length` to your model's."
        )
    valid = [key for key in heldout if key[0] not in eval_only] or heldout
    left_out = [prefix.name for key, (prefix, _) in written.items() if key not in usable]
    return {"train": blend(train), "valid": blend(valid), "test": blend(heldout)}, left_out
