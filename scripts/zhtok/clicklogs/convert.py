"""The job that turns a batch of logs into TFRecord shards, a shard a piece."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from zhtok import layout
from zhtok.clicklogs.features import Features
from zhtok.clicklogs.packed_common import PackedCommon
from zhtok.clicklogs.reading import LogPiece, RejectedRows, check_pieces, log_pieces
from zhtok.clicklogs.samples import samples_in
from zhtok.clicklogs.tally import Tally
from zhtok.corpus.discover import FileGroup
from zhtok.jobs.job import Job
from zhtok.shards import tfrecord


def records_of(
    piece: LogPiece, features: Features, common: PackedCommon, tally: Tally, rejected: RejectedRows
) -> Iterator[memoryview]:
    """The bytes of the piece's records, a stretch at a time."""
    for samples in samples_in(piece, features.schema, common.index, rejected):
        rows, rare = features.renumbered(samples.chunk.rows)
        tally.add(features.schema, samples, rare, common)
        chosen = np.flatnonzero(samples.is_kept)
        common_rows = samples.common_rows[chosen]
        values, starts, ends = features.lists(rows, chosen, common_rows, common.shared)
        for part, tails in common.tails(common_rows):
            yield tfrecord.examples(features.is_float, values, starts[part], ends[part], tails).data


def convert_batch(
    job: Job,
    groups: list[FileGroup],
    features: Features,
    common: PackedCommon,
    folder: str,
    piece_bytes: int,
) -> list[dict[str, Any]]:
    """Returns what each shard holds. `folder` is the source's own, if it has one."""

    def write(path: Path, piece: LogPiece) -> dict[str, Any]:
        tally, rejected = Tally(), RejectedRows(piece.source)
        job.stream(path, records_of(piece, features, common, tally, rejected))
        return vars(tally) | rejected.account()

    def convert(piece: LogPiece) -> dict[str, Any]:
        name = Path(folder, f"{piece.name}.tfrecord")
        path = layout.RECORDS / name
        identity = features.schema, features.id_table, common.files, piece.identity
        account = job.once(identity, [path], lambda: write(path, piece))
        sha256 = job.record(path)["sha256"]
        return account | {"name": str(name), "source": piece.source.name, "sha256": sha256}

    shards = list(job.map(convert, log_pieces(groups, piece_bytes)))
    check_pieces(groups, shards)
    return shards
