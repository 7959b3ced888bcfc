"""Dropping every document that an earlier one equals. Memory follows the batch, not the corpus."""

import numpy as np

from zhtok.config import SPLITS
from zhtok.corpus.piece_arrays import describe, load_hashes, load_rejected, load_texts, write_piece
from zhtok.corpus.pieces import Piece
from zhtok.jobs.job import Job
from zhtok.text.arrays import Array, bounds_of


def _fingerprints(piece: Piece) -> Array:
    return np.concatenate([load_hashes(piece, split) for split in SPLITS]).view("S16").ravel()


def _without(job: Job, piece: Piece, is_kept: Array) -> Piece:
    if is_kept.all():
        return piece
    file = job.stored(piece["file"], np.packbits(is_kept).tobytes())
    if not file.exists():
        masks = np.split(is_kept, [piece["documents"]["train"]])
        splits = {
            split: (load_texts(piece, split).select(mask), load_hashes(piece, split)[mask])
            for split, mask in zip(SPLITS, masks, strict=True)
        }
        left_out = piece["records"] | {"duplicate": int(np.count_nonzero(~is_kept))}
        write_piece(file, splits, left_out, load_rejected(piece))
    return describe(file, piece["name"], piece["source"], piece["eval_only"])


def deduplicate_batch(job: Job, batch: list[Piece], earlier: list[Piece]) -> list[Piece]:
    if not batch:
        return []
    by_piece = [_fingerprints(piece) for piece in batch]
    distinct, first = np.unique(np.concatenate(by_piece), return_index=True)
    bounds = bounds_of(np.array([len(fingerprints) for fingerprints in by_piece]))
    is_kept = np.zeros(bounds[-1], bool)
    is_kept[first] = True
    for piece in earlier if len(distinct) else ():
        seen = _fingerprints(piece)
        nearest = np.searchsorted(distinct, seen).clip(max=len(distinct) - 1)
        is_kept[first[nearest[distinct[nearest] == seen]]] = False
    masks = list(zip(batch, np.split(is_kept, bounds[1:-1]), strict=True))
    return list(job.map(lambda pair: _without(job, *pair), masks))
