"""A perfect hash from a pair of token ids to its offer, so that a look-up never branches.

An offer is the token that the pair makes, or one of the marks below. Keys fall into small
buckets, and each bucket has a pilot: an odd factor, found by trial, that sends its keys to
free slots.
"""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.hashing import GOLDEN, ID_BITS, ID_MASK, home_slot, pair_key, table_size
from zhtok.compiled.jit import helper, kernel, unsigned
from zhtok.text.arrays import Array, bounds_of

CUT = ID_MASK - 1  # no merge joins the two
JOINABLE = ID_MASK - 2  # the two characters meet inside some longer token


class MergeTable(NamedTuple):
    pilots: Array  # by bucket
    entries: Array  # key << ID_BITS | offer
    length: Array  # by token id


@helper
def _bucket(key: int, buckets: int) -> int:
    return (unsigned(key) * unsigned(GOLDEN) >> unsigned(44)) & unsigned(buckets - 1)


@helper
def _slot(key: int, pilot: int, slots: int) -> int:
    return home_slot(unsigned(key) * unsigned(pilot), slots)


@helper
def offer_of(table: MergeTable, left: int, right: int) -> int:
    key = pair_key(left, right)
    pilot = table.pilots[_bucket(key, len(table.pilots))]
    entry = table.entries[_slot(key, pilot, len(table.entries))]
    return min(entry ^ key << ID_BITS, CUT)  # another key's entry leaves high bits set


@kernel
def _entries(left: Array, right: Array, length: Array, buckets: int) -> tuple[Array, Array]:
    """Every merge, then the two characters that meet in each; and their buckets."""
    first_char, last_char = np.arange(len(length)), np.arange(len(length))
    entries, bucket_of = np.empty(2 * len(left), np.int64), np.empty(2 * len(left), np.int64)
    for merge in range(len(left)):
        token = len(length) - len(left) + merge
        first_char[token], last_char[token] = first_char[left[merge]], last_char[right[merge]]
        length[token] = length[left[merge]] + length[right[merge]]
        entries[merge] = pair_key(left[merge], right[merge]) << ID_BITS | token
        seam = pair_key(last_char[left[merge]], first_char[right[merge]])
        entries[len(left) + merge] = seam << ID_BITS | JOINABLE
    for item in range(len(entries)):
        bucket_of[item] = _bucket(entries[item] >> ID_BITS, buckets)
    return entries, bucket_of


@kernel
def _place(table: MergeTable, entries: Array, bucket_bounds: Array, order: Array) -> None:
    for bucket in order:
        first = item = bucket_bounds[bucket]
        pilot = 1
        while item < bucket_bounds[bucket + 1]:
            slot = _slot(entries[item] >> ID_BITS, pilot, len(table.entries))
            if table.entries[slot] == 0:
                table.entries[slot] = entries[item]
                item += 1
                continue
            for placed in range(first, item):  # take the bucket out again
                table.entries[_slot(entries[placed] >> ID_BITS, pilot, len(table.entries))] = 0
            pilot, item = (pilot + GOLDEN + 1) & 0xFFFFFFFF, first
        table.pilots[bucket] = pilot


def merge_table(merges: list[list[int]], size: int) -> MergeTable:
    """`merges` are the pairs of ids that make the last ids of a vocabulary of this size."""
    left, right = np.array(merges, np.int64).reshape(-1, 2).T.copy()
    length, buckets = np.ones(size, np.uint32), table_size(len(merges) // 6)
    entries, bucket_of = _entries(left, right, length, buckets)
    _, firsts = np.unique(entries >> ID_BITS, return_index=True)  # a merge goes before a mere seam
    sizes = np.bincount(bucket_of[firsts], minlength=buckets)
    slots = len(firsts) + len(firsts) // 4 + 64
    table = MergeTable(np.zeros(buckets, np.uint32), np.zeros(slots, np.int64), length)
    by_bucket = entries[firsts[np.argsort(bucket_of[firsts])]]
    _place(table, by_bucket, bounds_of(sizes), np.argsort(-sizes))  # large ones while there is room
    return table
