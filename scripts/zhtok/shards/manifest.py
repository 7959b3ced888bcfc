"""The last step of `shards`: the record of what was read and made."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any

from zhtok.config import SPLITS
from zhtok.corpus.pieces import Piece
from zhtok.files import read_json, write_json
from zhtok.shards.listing import FORMAT_VERSION
from zhtok.tables import write_csv, write_rejected
from zhtok.version import __version__

# The packages that ids depend on.
_PACKAGES = (
    "jieba",
    "numba",
    "numpy",
    "pypinyin",
    "pywubi",
    "tokenizers",
    "unicodedata2",
    "xxhash",
)
_OUTCOMES = ("kept", "blank", "duplicate", "rejected")


def write_account(path: Path, pieces: list[Piece], weights: dict[str, float]) -> None:
    """What became of every record, and each source's share of training before and after weights."""
    totals: dict[str, Counter[str]] = {source: Counter() for source in weights}
    for piece in pieces:
        total = totals[piece["source"]]
        total.update(piece["records"], records=sum(piece["records"].values()))
        for split in SPLITS:
            total[f"{split}_documents"] += piece["documents"][split]
            total[f"{split}_characters"] += piece["characters"][split]
    columns = ["records", *_OUTCOMES]
    columns += [f"{split}_{unit}" for split in SPLITS for unit in ("documents", "characters")]
    plain = {source: total["train_characters"] for source, total in totals.items()}
    weighted = {source: count * weights[source] for source, count in plain.items()}
    rows = (
        [source, *(total[name] for name in columns), weights[source]]
        + [counts[source] / (sum(counts.values()) or 1) for counts in (plain, weighted)]
        for source, total in totals.items()
    )
    write_csv(path, ["source", *columns, "weight", "train_share", "weighted_share"], rows)


def list_rejected(path: Path, pieces: list[Piece]) -> None:
    from zhtok.corpus.piece_arrays import load_rejected  # most runs need no NumPy here

    write_rejected(path, ([each["source"], *row] for each in pieces for row in load_rejected(each)))


def write_manifest(
    path: Path,
    config: dict[str, Any],
    inputs: dict[str, Any],
    vocabularies: list[Path],
    listings: list[Path],
) -> None:
    shards = {listing.parent.name: read_json(listing)["shards"] for listing in listings}
    arms = {}
    for header in vocabularies:
        name, arm = header.parent.name, read_json(header)
        arms[name] = {
            "vocabulary": arm["digest"],
            "vocab_size": arm["size"],
            "shards": shards.get(name, []),
        }
    packages = {"zhtok": __version__} | {name: version(name) for name in _PACKAGES}
    manifest = {"format": FORMAT_VERSION, "packages": packages, "config": config}
    write_json(path, manifest | {"inputs": inputs, "arms": arms})
