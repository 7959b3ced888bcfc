"""Byte-level BPE encoding of text that is cut into pieces.

Pieces of English and code recur, so short ASCII ones are looked up in a cache. A piece of Chinese
is a clause that never comes again. Those pieces, and the cache's misses, are the `work`: stretches
that are merged together, from whole characters where `byte_tables` allows it.
"""

from typing import NamedTuple

import numpy as np

from zhtok.bpe.apply import ENDS_PIECE, MAY_JOIN, merge
from zhtok.bpe.byte_tables import NO_TOKEN, ByteTables
from zhtok.compiled.cpu import eight_bytes
from zhtok.compiled.hashing import EMPTY, GOLDEN
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array
from zhtok.text.utf8 import utf8_byte, utf8_length
from zhtok.words.counting import find_word, word_key

_LONGEST_CACHED = 23  # three words hold its bytes and its length
_SLOT_BITS, _COUNT_BITS = 18, 8
_MOST_CACHED = 1 << _SLOT_BITS - 1
_NOT_ASCII = np.uint64(0x8080808080808080)
# By length, which bytes of the three words are the piece's. A longer piece is no key.
_MASKS = np.tril(np.full((_LONGEST_CACHED + 2, 24), 255, np.uint8), -1).view(np.uint64)
_ENTRY = np.dtype(
    [("first", np.uint64), ("second", np.uint64), ("third", np.uint64), ("item", np.int64)]
)
_WORK = np.dtype([(name, np.int64) for name in ("start", "end", "slot")])


class Cache(NamedTuple):
    """An item is `start << _COUNT_BITS | count` for ids that are here, or `~index` for work."""

    entries: Array
    ids: Array
    used: Array  # entries, and ids


def new_cache() -> Cache:
    ids = np.empty(_MOST_CACHED * _LONGEST_CACHED + 4, np.uint32)
    return Cache(np.zeros(1 << _SLOT_BITS, _ENTRY), ids, np.zeros(2, np.int64))


@helper
def _cached_item(cache: Cache, narrow: Array, start: int, end: int, work: Array, works: int) -> int:
    """The piece's item, or 0 if it is no key. A miss is entered as the next work."""
    length = min(end - start, unsigned(_LONGEST_CACHED + 1))
    first = eight_bytes(narrow, start) & _MASKS[length, 0]
    second = eight_bytes(narrow, start + unsigned(8)) & _MASKS[length, 1]
    third = eight_bytes(narrow, start + unsigned(16)) & _MASKS[length, 2]
    if (first | second | third) & _NOT_ASCII or length > _LONGEST_CACHED:
        return 0
    third |= length << unsigned(56)
    mixed = (first + (second + third * unsigned(GOLDEN)) * unsigned(GOLDEN)) * unsigned(GOLDEN)
    slot = mixed >> unsigned(64 - _SLOT_BITS)
    while True:
        entry = cache.entries[slot]
        if (entry.first ^ first) | (entry.second ^ second) | (entry.third ^ third) == 0:
            return entry.item
        if entry.third == EMPTY:
            break
        slot = (slot + unsigned(1)) & unsigned((1 << _SLOT_BITS) - 1)
    if cache.used[0] == _MOST_CACHED:
        return 0
    cache.used[0] += 1
    entry.first, entry.second, entry.third, entry.item = first, second, third, ~works
    work[works].slot = slot
    return ~works


@helper
def _whole_entry(tables: ByteTables, chars: Array, start: int, end: int) -> int:
    """The entry that no merge reaches and that this piece equals, or NO_TOKEN."""
    known = tables.whole_table, tables.whole_chars, tables.whole_bounds
    entry = tables.whole_table[find_word(*known, word_key(chars, start, end), chars, start, end)]
    return NO_TOKEN if entry.key == EMPTY else signed(tables.whole_ids[entry.word])


@helper
def _spell(
    tables: ByteTables,
    chars: Array,
    ends: Array,
    start: int,
    end: int,
    ids: Array,
    seams: Array,
    size: int,
) -> int:
    """Append the cells that merging starts from. Returns their new number."""
    one, characters = unsigned(1), tables.characters
    own, loses_start = characters[chars[start]], np.uint8(0)
    for position in range(start, end):
        following, is_open = characters[chars[min(position + one, end - one)]], ends[position] ^ 1
        is_cut = loses_start | tables.loses_end[own.end, following.after] & is_open
        if is_cut | (own.token == 0):
            seams[size - one] |= MAY_JOIN
            for index in range(utf8_length(chars[position])):
                ids[size], seams[size] = (
                    tables.byte_ids[utf8_byte(chars[position], index)],
                    MAY_JOIN,
                )
                size += unsigned(ids[size] != NO_TOKEN)  # as `tokenizers` drops such a byte
            seams[size - one] |= ends[position]
        else:
            ids[size], seams[size] = own.token - 1, ends[position]
            size += one
        own, loses_start = (
            following,
            np.uint8(tables.loses_start[following.start, own.before] & is_open),
        )
    return size


@kernel
def _do_work(tables: ByteTables, chars: Array, ends: Array, work: Array) -> tuple[Array, Array]:
    """Ids, and their bounds by work."""
    room = 2 + 4 * (work["end"].sum() - work["start"].sum())
    ids, seams = np.empty(room, np.uint32), np.empty(room, np.uint8)
    # The first cell is a filler, so that every other has one before it.
    ids[0], seams[0], size = 0, ENDS_PIECE, unsigned(1)
    bounds = np.empty(len(work) + 2, np.int64)
    bounds[0], bounds[1] = 0, 1
    for index in range(len(work)):
        start, end = work[index].start, work[index].end
        whole = _whole_entry(tables, chars, start, end) if len(tables.whole_ids) else NO_TOKEN
        if whole == NO_TOKEN:
            size = _spell(tables, chars, ends, unsigned(start), unsigned(end), ids, seams, size)
        else:
            ids[size], seams[size] = whole, ENDS_PIECE
            size += unsigned(1)
        bounds[index + 2] = size
    merged, merged_bounds, _ = merge(ids, bounds, seams[:size], tables.merges)
    return merged, merged_bounds[1:]


@kernel
def encode(
    chars: Array, bounds: Array, ends: Array, tables: ByteTables, cache: Cache
) -> tuple[Array, Array]:
    """Ids, and their bounds by document. No two threads may share the cache."""
    if cache.used[0] == _MOST_CACHED:
        cache.entries.view(np.uint64)[:], cache.used[:] = 0, 0
    size, one = len(chars), unsigned(1)
    narrow, cuts = np.empty(size + 24, np.uint8), np.empty(size + 2, np.uint32)
    for position in range(size):
        narrow[position] = min(chars[position], np.uint32(0x80))
    cuts[0], pieces = 0, unsigned(0)
    for position in range(size):
        cuts[pieces + one] = position + 1
        pieces += ends[position]

    items, work = np.empty(pieces, np.int64), np.empty(pieces, _WORK)
    item_bounds = np.empty(len(bounds), np.uint64)
    piece, count, works = unsigned(0), unsigned(0), 0
    for document in range(len(bounds)):
        open_end = -1  # of work that the next piece can join
        while cuts[piece] < bounds[document]:
            start, end = unsigned(cuts[piece]), unsigned(cuts[piece + one])
            item = items[count] = _cached_item(cache, narrow, start, end, work, works)
            piece += one
            if item == 0 and open_end == signed(start) and not len(tables.whole_ids):
                work[works - 1].end = open_end = signed(end)
                continue
            if item == 0:
                items[count], work[works].slot, open_end = ~works, -1, signed(end)
            if items[count] == ~works:
                work[works].start, work[works].end = start, end
                works += 1
            count += one
        item_bounds[document] = count

    merged, merged_bounds = _do_work(tables, chars, ends, work[:works])
    ids, token_bounds = np.empty(4 * size + 4, np.uint32), np.empty(len(bounds), np.int64)
    token_bounds[0] = tokens = unsigned(0)
    for document in range(1, len(bounds)):
        for index in range(item_bounds[document - 1], item_bounds[document]):
            item = items[index]
            if item < 0:
                for source in range(
                    unsigned(merged_bounds[~item]), unsigned(merged_bounds[~item + 1])
                ):
                    ids[tokens] = merged[source]
                    tokens += one
                continue
            source, length = unsigned(item >> _COUNT_BITS), unsigned(item & (1 << _COUNT_BITS) - 1)
            for offset in range(unsigned(4)):  # a fixed number is quicker than just enough
                ids[tokens + offset] = cache.ids[source + offset]
            for offset in range(unsigned(4), length):
                ids[tokens + offset] = cache.ids[source + offset]
            tokens += length
        token_bounds[document] = tokens

    for index in range(works):
        if work[index].slot >= 0:
            first, length = merged_bounds[index], merged_bounds[index + 1] - merged_bounds[index]
            for offset in range(length):
                cache.ids[cache.used[1] + offset] = merged[first + offset]
            cache.entries[work[index].slot].item = cache.used[1] << _COUNT_BITS | length
            cache.used[1] += length
    return ids[:tokens].copy(), token_bounds
