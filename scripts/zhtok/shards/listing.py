"""`shards.json`: an arm's shards in order, and the vocabulary that they were made with."""

from collections.abc import Iterable
from typing import TypedDict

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


def in_order(lanes: Iterable[list[Shard]], split: str) -> list[Shard]:
    shards = (shard for lane in lanes for shard in lane if shard["split"] == split)
    return sorted(shards, key=lambda shard: shard["name"])
