"""The job that turns a batch of logs into TFRecord shards, a shard a piece."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.clicklogs.parser import LogParser
from zhtok.config.records import Records
from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.blocks import pieces_of
from zhtok.corpus.formats.parse import Block, refusal
from zhtok.files import replacing
from zhtok.jobs.job import Job


def _write_shard(
    path: Path, blocks: list[Block], source: Source, schema: Records
) -> dict[str, Any]:
    parser, rejected = LogParser(schema), []
    with replacing(path) as partial, partial.open("wb") as file:
        for block in blocks:
            assert isinstance(block.content, bytes)
            for records, faults in parser.convert(block.content, block.first_line):
                if faults and not source.skip_bad:
                    raise refusal(block.file, faults[0])
                file.write(records.data)
                rejected += [[block.file.name, *fault] for fault in faults]
    return vars(parser.tally) | {"rejected": rejected}


def convert_batch(
    job: Job, groups: list[FileGroup], schema: Records, piece_bytes: int
) -> list[dict[str, Any]]:
    """Returns what each shard holds."""

    def convert(piece: tuple[Source, str, list[Block]]) -> dict[str, Any]:
        source, name, blocks = piece
        path = layout.RECORDS / f"{name}.tfrecord"
        identity = (schema, replace(source, name=""), [block.identity for block in blocks])
        tally = job.once(identity, [path], lambda: _write_shard(path, blocks, source, schema))
        return tally | {
            "name": path.name,
            "source": source.name,
            "sha256": job.record(path)["sha256"],
        }

    pieces = ((group.source, *piece) for group in groups for piece in pieces_of(group, piece_bytes))
    return list(job.map(convert, pieces))
