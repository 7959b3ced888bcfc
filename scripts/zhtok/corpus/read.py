"""The first stage: a batch of files becomes pieces, of which only the new ones are parsed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

import numpy as np

from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.blocks import pieces_of
from zhtok.corpus.formats.checks import check_most_is_kept
from zhtok.corpus.formats.parse import Block, parse
from zhtok.corpus.piece_arrays import describe, hash_documents, load_file_counts, write_piece
from zhtok.corpus.pieces import Piece
from zhtok.jobs.job import Job, log
from zhtok.jobs.processes import Processes
from zhtok.text.arrays import Texts
from zhtok.text.characters import normalized


@dataclass
class _Unparsed:
    file: Path
    blocks: list[Block]
    source: Source


def _make_piece(heldout: float, normalize: str | None, unparsed: _Unparsed) -> Path:
    records, rejected, counts = [], [], []
    for block in unparsed.blocks:
        parsed = parse(block, unparsed.source)
        records += parsed.columns[0]
        counts.append(parsed.counts(block.file))
        rejected += [(block.file.name, *fault) for fault in parsed.faults]
    texts = Texts.of(normalized([*filterfalse(str.isspace, filter(None, records))], normalize))
    hashes = hash_documents(texts)
    is_heldout = (hashes[:, 0] < np.uint64(heldout * 2**64)) | unparsed.source.eval_only
    splits = {
        split: (texts.select(chosen), hashes[chosen])
        for split, chosen in (("train", ~is_heldout), ("heldout", is_heldout))
    }
    left_out = {"blank": len(records) - len(texts), "duplicate": 0, "rejected": len(rejected)}
    write_piece(unparsed.file, splits, left_out, rejected, counts)
    return unparsed.file


def read_batch(
    job: Job, groups: list[FileGroup], piece_bytes: int, heldout: float, normalize: str | None
) -> list[Piece]:
    found: list[tuple[Path, str, str, bool]] = []

    def new_pieces() -> Iterator[_Unparsed]:
        for group in groups:
            source = group.source
            for name, blocks in pieces_of(group, piece_bytes):
                identities = [block.identity for block in blocks]
                file = job.stored(replace(source, name=""), heldout, normalize, identities)
                found.append((file, name, source.name, source.eval_only))
                if not file.exists():
                    log.info("parsing %s", name)
                    yield _Unparsed(file, blocks, source)

    # Parsing holds the GIL.
    for _ in job.map(partial(_make_piece, heldout, normalize), new_pieces(), Processes):
        pass
    pieces = [describe(*piece) for piece in found]
    if groups[0].source.skip_bad:
        counts = (row for piece in pieces for row in load_file_counts(piece))
        check_most_is_kept(groups[0].source, counts, (group.files[0] for group in groups))
    return pieces
