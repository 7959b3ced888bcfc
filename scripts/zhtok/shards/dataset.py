"""A split's shards as one sequence of documents, which serves as a PyTorch data set."""

import operator
from bisect import bisect_left, bisect_right
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from zhtok.config import SPLITS
from zhtok.errors import InputError
from zhtok.files import read_json
from zhtok.shards.listing import FORMAT_VERSION, LISTING, Listing, in_order
from zhtok.shards.megatron import read_shard
from zhtok.text.arrays import Array

_OPEN_SHARDS = 64  # each holds a file descriptor


def _open(folder: Path, listing: Path, listed_at: int, name: str) -> tuple[Array, memoryview]:
    if not listing.exists() or listing.stat().st_mtime_ns != listed_at:
        raise InputError(f"{folder} has changed since it was opened. Open it again.")
    ids, bounds = read_shard(folder / name)
    return ids, bounds.data  # whose items are Python's integers, which are quicker one by one


def _ends_before(bounds: memoryview, place: int) -> int:
    """In a packed shard, document n's end token stands at bounds[n + 1] + n."""
    return bisect_left(range(len(bounds) - 1), place, key=lambda n: bounds[n + 1] + n)


class Shards:
    """`shards[i]` is document `i` in corpus order, as an int64 array."""

    def __init__(self, folder: Path, vocabulary_digest: str | None = None) -> None:
        self.folder = folder = folder.absolute()
        path = folder.parent / LISTING
        if folder.name not in SPLITS or not path.exists():
            raise InputError(
                f"{folder} is not a finished split, such as results/shards/char/train with "
                f"{LISTING} beside it."
            )
        listing: Listing = read_json(path)
        if listing["format"] > FORMAT_VERSION:
            raise InputError(f"{path} has format {listing['format']}. Upgrade zhtok to read it.")
        self.vocabulary_digest = listing["vocabulary"]
        if vocabulary_digest not in (None, self.vocabulary_digest):
            raise InputError(
                f"{folder} was made with vocabulary {self.vocabulary_digest}, not with "
                f"{vocabulary_digest}. Earlier vocabularies are kept in vocab-archive/."
            )
        shards = in_order(listing["shards"], folder.name)
        self.tokens = sum(shard["tokens"] for shard in shards)
        self._names = [shard["name"] for shard in shards]
        self._firsts = list(accumulate((shard["documents"] for shard in shards), initial=0))
        self._indexes = range(self._firsts[-1])
        self._packed_firsts = list(
            accumulate((s["tokens"] + s["documents"] for s in shards), initial=0)
        )
        self._shard = lru_cache(_OPEN_SHARDS)(partial(_open, folder, path, path.stat().st_mtime_ns))

    def __reduce__(self) -> tuple[Any, ...]:
        return Shards, (self.folder, self.vocabulary_digest)

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: int) -> Array:
        index = self._indexes[operator.index(index)]
        number = bisect_right(self._firsts, index) - 1
        ids, bounds = self._shard(self._names[number])
        within = index - self._firsts[number]
        return ids[bounds[within] : bounds[within + 1]].astype(np.int64)

    def packed(self, start: int, stop: int, end_id: int) -> Array:
        """A stretch of all documents in a row, each followed by `end_id`."""
        parts = []
        while start < stop:
            number = bisect_right(self._packed_firsts, start) - 1
            (ids, bounds), origin = self._shard(self._names[number]), self._packed_firsts[number]
            end = min(stop, self._packed_firsts[number + 1])
            first, last = _ends_before(bounds, start - origin), _ends_before(bounds, end - origin)
            skipped = start - origin - first
            own = ids[skipped : end - origin - last].astype(np.int64)
            parts.append(np.insert(own, np.asarray(bounds[first + 1 : last + 1]) - skipped, end_id))
            start = end
        return np.concatenate(parts)


class PackedShards:
    """`sequences[i]` is the next `length` ids of all documents, each followed by the end token."""

    def __init__(self, shards: Shards, length: int, end_id: int) -> None:
        self.shards, self.length, self.end_id = shards, length, end_id

    def __len__(self) -> int:
        return (self.shards.tokens + len(self.shards)) // self.length

    def __getitem__(self, index: int) -> Array:
        start = range(len(self))[operator.index(index)] * self.length
        return self.shards.packed(start, start + self.length, self.end_id)
