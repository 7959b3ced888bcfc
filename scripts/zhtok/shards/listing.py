"""`shards.json`: an arm's shards in order, and the vocabulary that they were made with."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from zhtok.config import SPLITS
from zhtok.files import write_json
from zhtok.jobs import ledger

LISTING = "shards.json"
FORMAT_VERSION = 1


class Shard(TypedDict):
    name: str  # without .bin or .idx
    split: str
    source: str
    documents: int
    characters: int
    tokens: int
    sha256: str  # of the .bin
    index_sha256: str


class Listing(TypedDict):
    format: int
    vocabulary: str  # its digest
    shards: list[Shard]


def in_order(shards: Iterable[Shard], split: str) -> list[Shard]:
    chosen = (shard for shard in shards if shard["split"] == split)
    return sorted(chosen, key=lambda shard: shard["name"])


def write_listing(path: Path, vocabulary_digest: str, shards: list[Shard]) -> None:
    """Shards that are not on the list, such as those of a file that is gone, are deleted."""
    arm, ordered = path.parent.name, [each for split in SPLITS for each in in_order(shards, split)]
    prefixes = (f"{path.parent}/{shard['split']}/{shard['name']}" for shard in ordered)
    kept = [str(path), *(prefix + suffix for prefix in prefixes for suffix in (".bin", ".idx"))]
    encoding = [page for page in ledger.pages() if page.rsplit(".", 2)[0] == f"encode.{arm}"]
    ledger.settle(f"shards.{arm}", kept, absorbed=encoding)
    write_json(path, Listing(format=FORMAT_VERSION, vocabulary=vocabulary_digest, shards=ordered))
