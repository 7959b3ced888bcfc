"""What each source is made of, so that junk is seen before a model is trained on it."""

import numpy as np

from zhtok.config import SPLITS
from zhtok.corpus.piece_arrays import load_hashes
from zhtok.corpus.pieces import Piece
from zhtok.corpus.sample import draw
from zhtok.text.arrays import Array, Texts
from zhtok.text.characters import CLASSES, class_of

_CHARACTERS, _DOCUMENTS = 500_000, 2_000_000  # that are looked at


def classes_of(chars: Array) -> Array:
    table = np.zeros(int(chars.max(initial=0)) + 1, np.uint8)
    table[chars] = 1
    present = np.flatnonzero(table)
    table[present] = [CLASSES.index(class_of(chr(char))) for char in present.tolist()]
    return table[chars]


def _repeated_share(pieces: list[Piece]) -> float:
    """Distinct documents are counted among those of every n-th hash, so copies stay together."""
    kept, dropped = (sum(each["records"][key] for each in pieces) for key in ("kept", "duplicate"))
    step = np.uint64(kept // _DOCUMENTS + 1)
    hashes = (load_hashes(piece, split)[:, 1] for piece in pieces for split in SPLITS)
    chosen = np.concatenate([np.unique(each[each % step == 0]) for each in hashes])
    return (
        max(1 - len(np.unique(chosen)) * int(step) / (kept + dropped), 0) if kept + dropped else 0
    )


def describe_source(pieces: list[Piece]) -> dict[str, float]:
    """Its documents, the share of them that equal an earlier one, and its classes of character."""
    split = max(SPLITS, key=lambda split: sum(piece["characters"][split] for piece in pieces))
    chars = Texts.join(each.texts for each in draw(pieces, split, _CHARACTERS)).chars
    shares = np.bincount(classes_of(chars), minlength=len(CLASSES)) / max(len(chars), 1)
    documents = sum(each["records"]["kept"] + each["records"]["duplicate"] for each in pieces)
    return {"documents": documents, "repeated": _repeated_share(pieces)} | dict(
        zip(CLASSES, shares.tolist(), strict=True)
    )
