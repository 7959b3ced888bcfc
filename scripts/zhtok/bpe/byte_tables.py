"""Tables that let byte-level BPE start from whole characters wherever that gives the same tokens.

Left alone, the bytes of a common character merge into one token. Starting from that token differs
only if a merge takes one end of the character away, to join a neighbour, before it is whole. Which
neighbours can do so is worked out here, for both ends of every character that is a token.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from zhtok.bpe import apply
from zhtok.bpe.merge_table import MergeTable, merge_table
from zhtok.collector import collector_paused
from zhtok.text.arrays import CODE_POINTS, Array, Texts, bounds_of
from zhtok.words.counting import WordCounter

NO_TOKEN = 2**32 - 1
# `token` is the id plus one, so that a row of zeros is a character that is no token. The others
# are rows and columns of `loses_start` and `loses_end`.
CHARACTER = np.dtype(
    [("token", np.uint32), *((name, np.uint16) for name in ("start", "end", "before", "after"))]
)
Edge = list[tuple[int, int]]  # each token at one end of a character, and the rank that ends it


class ByteTables(NamedTuple):
    merges: MergeTable
    byte_ids: Array  # NO_TOKEN for a byte that the vocabulary lacks
    lacks_ascii: bool
    characters: Array  # a CHARACTER for each code point
    loses_start: Array  # [a character's `start`, the previous one's `before`]
    loses_end: Array  # [a character's `end`, the next one's `after`]
    # Entries that no merge reaches, but that a piece is if it equals one: a hash table of texts.
    whole_table: Array
    whole_chars: Array
    whole_bounds: Array
    whole_ids: Array


def _first_character(spelling: bytes) -> bytes:
    """Or as much of it as there is."""
    length = 1
    while length < len(spelling) and spelling[length] & 0xC0 == 0x80:
        length += 1
    return spelling[:length]


def _last_character(spelling: bytes) -> bytes:
    start = len(spelling) - 1
    while start > 0 and spelling[start] & 0xC0 == 0x80:
        start -= 1
    return spelling[start:]


def _edges(ids: list[int], rules: dict[tuple[int, int], tuple[int, int]]) -> list[Edge] | None:
    """What stands at the two ends of a character while its bytes merge, if they become one."""
    first, last, highest = {}, {}, -1
    while len(ids) > 1:
        found = [(rules[pair][0], at) for at, pair in enumerate(pairwise(ids)) if pair in rules]
        if not found:
            return None
        rank, at = min(found)
        first[ids[0]] = last[ids[-1]] = highest = max(highest, rank)
        ids = [*ids[:at], rules[ids[at], ids[at + 1]][1], *ids[at + 2 :]]
    # Where ranks are out of order, even a merge with the whole character can come too early.
    return [[*edge.items(), (ids[0], highest)] if edge else [] for edge in (first, last)]


def _losses(
    edges: list[Edge],
    spelled: list[bytes],
    rivals: dict[int, list[tuple[int, bytes]]],
    ends_of: Callable[[bytes], list[bytes]],
) -> tuple[list[int], list[int], Array]:
    """For one end: each character's row, its column as a neighbour, and the table.

    `rivals` has, by token, the merges that would take it: their ranks, and the nearest bytes of
    the other part. `ends_of` gives those bytes for every part that a neighbour could supply.
    """
    rows: dict[object, int] = {None: 0}
    row_of, threats = [], list[list[bytes]]([[]])
    ranks = {token: [rank for rank, _ in merges] for token, merges in rivals.items()}
    for edge in edges:
        counts = ((token, bisect_right(ranks.get(token, ()), until)) for token, until in edge)
        key = bool(edge), tuple(each for each in counts if each[1])
        if key not in rows:
            rows[key] = len(rows)
            threats.append([near for token, n in key[1] for _, near in rivals[token][:n]])
        row_of.append(rows[key])
    known = {near for each in threats for near in each}
    columns: dict[tuple[bytes, ...], int] = {(b"",): 0}
    column_of = [
        columns.setdefault(tuple(filter(known.__contains__, ends_of(spelling))), len(columns))
        for spelling in spelled
    ]
    supplied = defaultdict(list)
    for nears, column in columns.items():
        for near in nears:
            supplied[near].append(column)
    table = np.zeros((len(rows), len(columns)), np.uint8)
    for row, threat in enumerate(threats):
        table[row, [column for near in set(threat) for column in supplied[near]]] = 1
    table[:, 0] = 1  # nothing is known of a neighbour that is no token
    table[rows.get((False, ()), []), 0] = 0  # a single byte has no end to lose
    return row_of, column_of, table


def unreachable_ids(spellings: list[bytes], byte_ids: Array, table: MergeTable) -> list[int]:
    """The entries whose own bytes merge to something else."""
    bounds = bounds_of(np.fromiter(map(len, spellings), np.int64))
    ids = byte_ids[np.frombuffer(b"".join(spellings) + b"\0", np.uint8)] & np.uint32(2**20 - 1)
    seams = np.full(bounds[-1], apply.MAY_JOIN, np.uint8)
    return np.flatnonzero(np.diff(apply.merge(ids, bounds, seams, table)[1]) > 1).tolist()


@collector_paused()
def byte_tables(spellings: list[bytes], merges: Array, takes_whole_pieces: bool) -> ByteTables:
    """`spellings` are by id, and empty for special tokens. `merges` is as in `merge_table`."""
    short = {spelling: id for id, spelling in enumerate(spellings) if 0 < len(spelling) <= 4}
    byte_ids = [short.get(bytes([byte]), NO_TOKEN) for byte in range(256)]
    firsts, lasts = list(map(_first_character, spellings)), list(map(_last_character, spellings))
    # Tokens that are a character of several bytes, or part of one.
    is_inner = np.array(
        [each == last > b"\x7f" for each, last in zip(spellings, lasts, strict=True)]
    )

    rules, start_rivals, end_rivals = {}, defaultdict(list), defaultdict(list)
    for rank in np.flatnonzero(is_inner[merges[:, :2]].any(axis=1)).tolist():
        left, right, merged = merges[rank].tolist()
        rules[left, right] = rank, merged
        start_rivals[right].append((rank, lasts[left]))
        end_rivals[left].append((rank, firsts[right]))
    whole = {}
    for spelling in short:
        is_one = len(spelling.decode(errors="surrogateescape")) == 1 and spelling.decode(
            errors="ignore"
        )
        if is_one and (edges := _edges([byte_ids[byte] for byte in spelling], rules)):
            whole[spelling] = edges

    spelled, characters = list(whole), np.zeros(CODE_POINTS, CHARACTER)
    starts, ends = ([edges[side] for edges in whole.values()] for side in (0, 1))
    start, before, loses_start = _losses(
        starts, spelled, start_rivals, lambda own: [own[at:] for at in range(len(own))]
    )
    end, after, loses_end = _losses(
        ends, spelled, end_rivals, lambda own: [own[: at + 1] for at in range(len(own))]
    )
    tokens = [short[spelling] + 1 for spelling in spelled]
    rows = np.array(list(zip(tokens, start, end, before, after, strict=True)), CHARACTER)
    characters[[ord(spelling.decode()) for spelling in spelled]] = rows

    first_ids, last_ids = (
        np.array([short.get(each, -1) for each in side]) for side in (firsts, lasts)
    )
    seams = np.column_stack([last_ids[merges[:, 0]], first_ids[merges[:, 1]]])
    table, by_byte = (
        merge_table(merges, seams[seams.min(axis=1) >= 0]),
        np.array(byte_ids, np.uint32),
    )
    found = unreachable_ids(spellings, by_byte, table) if takes_whole_pieces else []
    unreachable = {spellings[id].decode(errors="surrogateescape"): id for id in found}
    texts = Texts.of(list(unreachable))
    whole_ids = np.array(list(unreachable.values()), np.uint32)
    return ByteTables(
        table,
        by_byte,
        NO_TOKEN in byte_ids[:0x80],
        characters,
        loses_start,
        loses_end,
        WordCounter().add(texts).table,
        texts.chars,
        texts.bounds,
        whole_ids,
    )
