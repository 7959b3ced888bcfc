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

_CHUNK = 1 << 13  # characters whose scratch space stays in the CPU's cache
_LONGEST_CACHED = 23  # three words hold its bytes and its length
_SLOT_BITS = 18
_MOST_CACHED = 1 << _SLOT_BITS - 1
_NOT_ASCII = np.uint64(0x8080808080808080)
# By length, which bytes of the three words are the piece's. A longer piece is no key.
_MASKS = np.tril(np.full((_LONGEST_CACHED + 2, 24), 255, np.uint8), -1).view(np.uint64)
# A key, and where its ids are: in `Cache.ids`, or with no count yet, in the work of that number.
_ENTRY = np.dtype([("key", np.uint64, 3), ("start", np.uint32), ("count", np.uint32)])
_WORK = np.dtype([(name, np.int64) for name in ("start", "end", "slot")])
_NO_SLOT, _DOCUMENT_END = -1, -1


class Cache(NamedTuple):
    entries: Array
    ids: Array
    used: Array  # entries, and ids


class _Scratch(NamedTuple):
    cuts: Array  # between pieces
    cached: Array  # the ids that the cache has, in a row
    gaps: Array  # a place in that row, and the work whose ids belong there or _DOCUMENT_END
    work: Array


def new_cache() -> Cache:
    ids = np.empty(_MOST_CACHED * _LONGEST_CACHED + 4, np.uint32)
    return Cache(np.zeros(1 << _SLOT_BITS, _ENTRY), ids, np.zeros(2, np.int64))


@helper
def _slot_of(cache: Cache, narrow: Array, start: int, end: int, next_work: int) -> int:
    """The piece's place in the cache, where a miss is entered as the next work."""
    length = min(end - start, unsigned(_LONGEST_CACHED + 1))
    first = eight_bytes(narrow, start) & _MASKS[length, 0]
    second = eight_bytes(narrow, start + unsigned(8)) & _MASKS[length, 1]
    third = eight_bytes(narrow, start + unsigned(16)) & _MASKS[length, 2]
    if (first | second | third) & _NOT_ASCII or length > _LONGEST_CACHED:
        return _NO_SLOT
    third |= length << unsigned(56)
    mixed = (first + (second + third * unsigned(GOLDEN)) * unsigned(GOLDEN)) * unsigned(GOLDEN)
    slot = mixed >> unsigned(64 - _SLOT_BITS)
    while True:
        key = cache.entries[slot].key
        if (key[0] ^ first) | (key[1] ^ second) | (key[2] ^ third) == 0:
            return signed(slot)
        if key[2] == EMPTY:
            break
        slot = (slot + unsigned(1)) & unsigned((1 << _SLOT_BITS) - 1)
    if cache.used[0] == _MOST_CACHED:
        return _NO_SLOT
    cache.used[0] += 1
    key[0], key[1], key[2], cache.entries[slot].start = first, second, third, next_work
    return signed(slot)


@helper
def _copy(source: Array, start: int, end: int, target: Array, size: int) -> int:
    """Append, and return the new size. Both arrays have room for four more."""
    start, count = unsigned(start), unsigned(end) - unsigned(start)
    for offset in range(unsigned(4)):  # a fixed number is quicker than just enough
        target[size + offset] = source[start + offset]
    for offset in range(unsigned(4), count):
        target[size + offset] = source[start + offset]
    return size + count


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


@helper
def _spell_all(
    tables: ByteTables,
    chars: Array,
    ends: Array,
    work: Array,
    ids: Array,
    seams: Array,
    bounds: Array,
) -> None:
    """Fills in the cells of all work, and their bounds, after a filler cell."""
    ids[0], seams[0], size = 0, ENDS_PIECE, unsigned(1)
    bounds[0], bounds[1] = 0, 1
    for number in range(len(work)):
        start, end = work[number].start, work[number].end
        whole = _whole_entry(tables, chars, start, end) if len(tables.whole_ids) else NO_TOKEN
        if whole == NO_TOKEN:
            size = _spell(tables, chars, ends, unsigned(start), unsigned(end), ids, seams, size)
        else:
            ids[size], seams[size] = whole, ENDS_PIECE
            size += unsigned(1)
        bounds[number + 2] = size


@helper
def _narrow(tables: ByteTables, chars: Array, narrow: Array) -> int:
    """A byte per character, with its high bit set if the cache takes no piece that has it.

    Returns roughly the number of ASCII letters.
    """
    letters = np.int32(0)
    for position in range(len(chars)):
        narrow[position] = min(chars[position], np.uint32(0x80))
        letters = np.int32(letters + (narrow[position] >> 6 == 1))
    # A piece of missing bytes would have no ids, which an entry has no way to say.
    for position in range(len(chars) if tables.lacks_ascii else 0):
        narrow[position] |= 0x80 * (tables.byte_ids[narrow[position]] == NO_TOKEN)
    return signed(letters)


@helper
def _look_up(
    cache: Cache, narrow: Array, ends: Array, bounds: Array, joins_pieces: bool, scratch: _Scratch
) -> tuple[int, int]:
    """Fills the scratch space for a chunk. Returns the number of gaps, and of works."""
    cuts, cached, gaps, work = scratch
    one = unsigned(1)
    cuts[0] = piece = filled = unsigned(0)
    for position in range(len(ends)):
        cuts[piece + one] = position + 1
        piece += ends[position]
    piece, gap_count, works = unsigned(0), 0, 0
    for document in range(len(bounds) + 1):
        stop, open_end = bounds[document] if document < len(bounds) else len(ends), -1
        while cuts[piece] < stop:
            start, end = unsigned(cuts[piece]), unsigned(cuts[piece + one])
            slot, piece = _slot_of(cache, narrow, start, end, works), piece + one
            entry = cache.entries[unsigned(max(slot, 0))]
            if slot != _NO_SLOT and entry.count:
                filled = _copy(cache.ids, entry.start, entry.start + entry.count, cached, filled)
            elif slot == _NO_SLOT and open_end == signed(start):
                work[works - 1].end = open_end = signed(end)
            else:
                number = works if slot == _NO_SLOT else signed(entry.start)
                gaps[gap_count, 0], gaps[gap_count, 1] = filled, number
                work[works].start, work[works].end, work[works].slot = start, end, slot
                gap_count, works = gap_count + 1, works + (number == works)
                open_end = signed(end) if slot == _NO_SLOT and joins_pieces else -1
        gaps[gap_count, 0], gaps[gap_count, 1] = filled, _DOCUMENT_END
        gap_count += 1
    return gap_count, works


@helper
def _leave_all(size: int, bounds: Array, scratch: _Scratch) -> tuple[int, int]:
    """As `_look_up`, but with each document as one work."""
    start = works = 0
    for document in range(len(bounds) + 1):
        end = bounds[document] if document < len(bounds) else size
        if end > start:
            work = scratch.work[works]
            work.start, work.end, work.slot = start, end, _NO_SLOT
            scratch.gaps[document + works, 0], scratch.gaps[document + works, 1] = 0, works
            start, works = end, works + 1
        scratch.gaps[document + works, 0], scratch.gaps[document + works, 1] = 0, _DOCUMENT_END
    return len(bounds) + 1 + works, works


@helper
def _fill_gaps(
    cached: Array,
    gaps: Array,
    merged: Array,
    merged_bounds: Array,
    ids: Array,
    size: int,
    bounds: Array,
) -> int:
    """Appends a chunk's ids, and fills the bounds of the documents that end in it."""
    taken = document = 0
    for gap in range(len(gaps)):
        place, number = signed(gaps[gap, 0]), signed(gaps[gap, 1])
        size = _copy(cached, taken, place, ids, size)
        taken = place
        if number != _DOCUMENT_END:
            size = _copy(merged, merged_bounds[number], merged_bounds[number + 1], ids, size)
        elif document < len(bounds):
            bounds[document] = size
            document += 1
    return size


@helper
def _remember(cache: Cache, work: Array, merged: Array, merged_bounds: Array) -> None:
    for number in range(len(work)):
        if work[number].slot != _NO_SLOT:
            first, last = merged_bounds[number], merged_bounds[number + 1]
            entry = cache.entries[work[number].slot]
            entry.start, entry.count = cache.used[1], last - first
            cache.used[1] = _copy(merged, first, last, cache.ids, unsigned(cache.used[1]))


@kernel
def encode(
    chars: Array, bounds: Array, ends: Array, tables: ByteTables, cache: Cache
) -> tuple[Array, Array]:
    """Ids, and their bounds by document. No two threads may share the cache."""
    ids, token_bounds = np.empty(4 * len(chars) + 4, np.uint32), np.zeros(len(bounds), np.int64)
    start, first, tokens = 0, 0, unsigned(0)
    while start < len(chars):
        if cache.used[0] == _MOST_CACHED:
            cache.entries.view(np.uint64)[:], cache.used[:] = 0, 0
        end = min(start + _CHUNK, len(chars))
        while not ends[end - 1]:
            end += 1
        text, text_ends, size = chars[start:end], ends[start:end], end - start
        last = signed(np.searchsorted(bounds, end, "right"))
        most_pieces = min(size, _CHUNK) + 2
        narrow, gaps = (
            np.empty(size + 24, np.uint8),
            np.empty((most_pieces + last - first, 2), np.int32),
        )
        cuts, cached = np.empty(most_pieces, np.uint32), np.empty(most_pieces + 32, np.uint32)
        scratch = _Scratch(cuts, cached, gaps, np.empty(most_pieces, _WORK))
        letters = _narrow(tables, text, narrow)
        own_bounds, joins_pieces = bounds[first:last] - start, len(tables.whole_ids) == 0
        if joins_pieces and 8 * letters < size:  # too few for the cache to pay
            gap_count, works = _leave_all(size, own_bounds, scratch)
        else:
            gap_count, works = _look_up(cache, narrow, text_ends, own_bounds, joins_pieces, scratch)

        work, cell_bounds = scratch.work[:works], np.empty(works + 2, np.int64)
        cells, seams = np.empty(4 * size + 6, np.uint32), np.empty(4 * size + 6, np.uint8)
        _spell_all(tables, text, text_ends, work, cells, seams, cell_bounds)
        merged, merged_bounds, _ = merge(
            cells, cell_bounds, seams[: cell_bounds[-1]], tables.merges
        )
        merged_bounds, filled_bounds = merged_bounds[1:], token_bounds[first:last]
        tokens = _fill_gaps(
            cached, gaps[:gap_count], merged, merged_bounds, ids, tokens, filled_bounds
        )
        _remember(cache, work, merged, merged_bounds)
        start, first = end, last
    return ids[:tokens].copy(), token_bounds
