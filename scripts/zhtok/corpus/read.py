"""The first stage: a batch of files becomes pieces, of which only the new ones are parsed."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from zhtok.characters import normalized
from zhtok.config import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.listing import Piece, describe
from zhtok.corpus.pieces import hash_documents, write_piece
from zhtok.corpus.reader import pieces_of
from zhtok.corpus.records import Block, parse
from zhtok.job import Job, log
from zhtok.texts import Texts

# Parsing holds the GIL.
_PROCESSES = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("fork"))


@dataclass
class _Unparsed:
    folder: Path
    blocks: list[Block]
    source: Source


def _make_piece(heldout: float, normalize: str | None, unparsed: _Unparsed) -> Path:
    records, rejected = [], []
    for block in unparsed.blocks:
        parsed = parse(block, unparsed.source)
        records += parsed.columns[0]
        rejected += [(block.file.name, *fault) for fault in parsed.faults]
    texts = Texts.of(
        normalized([text for text in records if text and not text.isspace()], normalize)
    )
    hashes = hash_documents(texts)
    is_heldout = (hashes[:, 0] < np.uint64(heldout * 2**64)) | unparsed.source.eval_only
    splits = {
        split: (texts.select(chosen), hashes[chosen])
        for split, chosen in (("train", ~is_heldout), ("heldout", is_heldout))
    }
    left_out = {"blank": len(records) - len(texts), "duplicate": 0, "rejected": len(rejected)}
    write_piece(unparsed.folder, splits, left_out, rejected)
    return unparsed.folder


def read_batch(
    job: Job,
    groups: list[FileGroup],
    piece_bytes: int,
    heldout: float,
    normalize: str | None,
    demo: object = None,
) -> list[Piece]:
    found: list[tuple[Path, str, str, bool]] = []

    def new_pieces() -> Iterator[_Unparsed]:
        for group in groups:
            source = group.source
            for name, blocks in pieces_of(group, piece_bytes):
                identities = [block.identity for block in blocks]
                folder = job.stored(replace(source, name=""), heldout, normalize, identities)
                found.append((folder, name, source.name, source.eval_only))
                if not folder.exists():
                    log.info("parsing %s", name)
                    yield _Unparsed(folder, blocks, source)

    for _ in job.map(partial(_make_piece, heldout, normalize), new_pieces(), _PROCESSES):
        pass
    return [describe(*piece) for piece in found]
