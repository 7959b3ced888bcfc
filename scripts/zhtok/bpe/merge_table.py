"""A perfect hash from a pair of token ids to its merge's rank, so that a look-up never branches.

Keys fall into small buckets, and each bucket has a pilot: an odd factor, found by trial, that
sends its keys to free slots.
"""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.hashing import GOLDEN, ID_BITS, ID_MASK, home_slot, pair_key, table_size
from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.text.arrays import Array, bounds_of

# In place of a rank:
CUT = ID_MASK - 1  # no merge joins the two
JOINABLE = ID_MASK - 2  # the two characters meet inside some longer token
_FREE = 2**63 - 1


class MergeTable(NamedTuple):
    pilots: Array  # by bucket
    entries: Array  # key << ID_BITS | rank
    merged: Array  # by rank: the token that the merge makes


@helper
def _bucket(key: int, buckets: int) -> int:
    return (unsigned(key) * unsigned(GOLDEN) >> unsigned(44)) & unsigned(buckets - 1)


@helper
def _slot(key: int, pilot: int, slots: int) -> int:
    return home_slot(unsigned(key + 1) * unsigned(pilot), slots)


@helper
def rank_of(table: MergeTable, left: int, right: int) -> int:
    key = pair_key(left, right)
    pilot = table.pilots[_bucket(key, len(table.pilots))]
    entry = table.entries[_slot(key, pilot, len(table.entries))]
    return min(entry ^ key << ID_BITS, CUT)  # another key's entry leaves high bits set


@kernel
def _buckets_of(keys: Array, buckets: int) -> Array:
    found = np.empty(len(keys), np.int64)
    for item in range(len(keys)):
        found[item] = _bucket(keys[item], buckets)
    return found


@kernel
def _place(table: MergeTable, entries: Array, bucket_bounds: Array, order: Array) -> None:
    for bucket in order:
        first = item = bucket_bounds[bucket]
        pilot = 1
        while item < bucket_bounds[bucket + 1]:
            slot = _slot(entries[item] >> ID_BITS, pilot, len(table.entries))
            if table.entries[slot] == _FREE:
                table.entries[slot] = entries[item]
                item += 1
                continue
            for placed in range(first, item):  # take the bucket out again
                table.entries[_slot(entries[placed] >> ID_BITS, pilot, len(table.entries))] = _FREE
            pilot, item = (pilot + GOLDEN + 1) & 0xFFFFFFFF, first
        table.pilots[bucket] = pilot


def merge_table(merges: Array, seams: Array) -> MergeTable:
    """`merges` has a row of left, right and merged id for each rank, and `seams` a row of two ids
    for each pair of characters that meet in a merge."""
    pairs = np.concatenate([merges[:, :2], seams]).astype(np.int64)
    ranks = np.append(np.arange(len(merges)), np.full(len(seams), JOINABLE))
    # A merge goes before a mere seam.
    keys, firsts = np.unique(pairs[:, 0] << ID_BITS | pairs[:, 1], return_index=True)
    buckets = table_size(len(merges) // 6)
    bucket_of = _buckets_of(keys, buckets)
    sizes, slots = np.bincount(bucket_of, minlength=buckets), len(keys) + len(keys) // 4 + 64
    merged = merges[:, 2].astype(np.uint32)
    table = MergeTable(np.zeros(buckets, np.uint32), np.full(slots, _FREE), merged)
    by_bucket = (keys << ID_BITS | ranks[firsts])[np.argsort(bucket_of)]
    _place(table, by_bucket, bounds_of(sizes), np.argsort(-sizes))  # large ones while there is room
    return table


def character_merge_table(pairs: list[list[int]], size: int) -> MergeTable:
    """For BPE over characters. `pairs` make the last ids of a vocabulary of this size."""
    parts = np.array(pairs, np.int64).reshape(-1, 2)
    merged = np.arange(size - len(parts), size)
    seams = []
    for side in (0, 1):  # the left part's last character, and the right part's first
        inner = np.arange(size)
        inner[merged] = parts[:, 1 - side]
        while (inner != (inner := inner[inner])).any():
            pass
        seams.append(inner[parts[:, side]])
    return merge_table(np.column_stack([parts, merged]), np.column_stack(seams))
