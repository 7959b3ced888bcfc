"""A dictionary, such as jieba's, as a trie whose edges live in one hash table."""

import math

import numpy as np

from zhtok.compiled.hashing import EMPTY, home_slot, pair_key, table_size
from zhtok.compiled.jit import helper, kernel, signed
from zhtok.text.arrays import Array, Texts

# `edge` is the key (parent, character) with flags above it. A mere prefix has frequency 0.
NODE = np.dtype([("edge", np.int64), ("log_frequency", np.float64)])
EDGE_MASK = (1 << 52) - 1
HAS_CHILDREN = 1 << 52
ALWAYS_SPLIT = 1 << 53  # a user gave the word frequency 0, so the HMM may not produce it
DIRECT = 0xA000  # a first character below this is its own node; the hash table follows
ROOT = 1 << 30
MISSING = -1
SPACE, NEWLINE, ZERO = ord(" "), ord("\n"), ord("0")


@helper
def first_probe(nodes: Array, parent: int, char: int) -> int:
    return DIRECT + home_slot(pair_key(parent + 1, char), len(nodes) - DIRECT - 1)


@helper
def _sieve_bit(sieve: Array, parent: int, char: int) -> int:
    return home_slot(pair_key(parent + 1, char), 8 * len(sieve))


@helper
def may_have_child(sieve: Array, parent: int, char: int) -> bool:
    """Rules out most missing edges from a bit set that fits the CPU's cache."""
    bit = _sieve_bit(sieve, parent, char)
    return sieve[bit >> 3] >> (bit & 7) & 1 != 0


@helper
def _probe(nodes: Array, parent: int, char: int) -> int:
    """The slot that holds this edge, or the empty one where it belongs."""
    if parent == ROOT and char < DIRECT:
        return signed(char)
    key, slot = pair_key(parent + 1, char), first_probe(nodes, parent, char)
    # The first step is taken without a branch, since whether it is needed cannot be predicted.
    slot += (nodes[slot].edge & EDGE_MASK != key) & (nodes[slot].edge != EMPTY)
    while nodes[slot].edge & EDGE_MASK != key and nodes[slot].edge != EMPTY:
        slot = slot + 1 if slot + 1 < len(nodes) else DIRECT
    return slot


@helper
def child(nodes: Array, parent: int, char: int) -> int:
    slot = _probe(nodes, parent, char)
    return slot if nodes[slot].edge != EMPTY else MISSING


@helper
def node_of(nodes: Array, sieve: Array, chars: Array, start: int, end: int) -> int:
    node = signed(ROOT)
    for position in range(start, end):
        if not may_have_child(sieve, node, chars[position]):
            return MISSING
        node = child(nodes, node, chars[position])
        if node == MISSING:
            break
    return node


@helper
def add_path(nodes: Array, sieve: Array, chars: Array, start: int, end: int) -> int:
    node = signed(ROOT)
    for position in range(start, end):
        parent, node = node, _probe(nodes, node, chars[position])
        if nodes[node].edge == EMPTY:
            nodes[node].edge = pair_key(parent + 1, chars[position])
            nodes[node].log_frequency = -np.inf
            bit = _sieve_bit(sieve, parent, chars[position])
            sieve[bit >> 3] |= 1 << (bit & 7)
            if parent != ROOT:
                nodes[parent].edge |= HAS_CHILDREN
    return node


@helper
def _add_word(
    nodes: Array, sieve: Array, chars: Array, start: int, end: int, frequency: int
) -> None:
    node = add_path(nodes, sieve, chars, start, end)
    nodes[node].log_frequency = math.log(frequency)
    if frequency == 0:
        nodes[node].edge |= ALWAYS_SPLIT


def empty_trie(slots: int) -> tuple[Array, Array]:
    """The nodes and the sieve."""
    nodes = np.zeros(DIRECT + slots, NODE)
    nodes["log_frequency"][:DIRECT] = -np.inf
    return nodes, np.zeros(slots // 2, np.uint8)


@kernel
def _add_all(
    nodes: Array, sieve: Array, id_of: Array, chars: Array, bounds: Array, scores: Array
) -> None:
    for id in range(len(scores)):
        if bounds[id] < bounds[id + 1]:
            node = add_path(nodes, sieve, chars, bounds[id], bounds[id + 1])
            nodes[node].log_frequency, id_of[node] = scores[id], id


def trie_of(entries: Texts, scores: Array) -> tuple[Array, Array, Array]:
    """The nodes, the sieve, and each node's place among the entries. Empty ones are left out."""
    nodes, sieve = empty_trie(table_size(len(entries.chars) + 1))
    id_of = np.zeros(len(nodes), np.uint32)
    _add_all(nodes, sieve, id_of, entries.chars, entries.bounds, scores)
    return nodes, sieve, id_of


@kernel
def add_word(nodes: Array, sieve: Array, chars: Array, frequency: int) -> None:
    _add_word(nodes, sieve, chars, 0, len(chars), frequency)


@kernel
def add_dictionary(nodes: Array, sieve: Array, chars: Array) -> int:
    """Add lines of `word frequency tag`. Returns the frequencies' sum, repeated words included."""
    total = position = 0
    while position < len(chars):
        start = position
        while chars[position] != SPACE:
            position += 1
        end, frequency = position, 0
        position += 1
        while chars[position] != SPACE:
            frequency = 10 * frequency + chars[position] - ZERO
            position += 1
        _add_word(nodes, sieve, chars, start, end, frequency)
        total += frequency
        while position < len(chars) and chars[position] != NEWLINE:
            position += 1
        position += 1
    return total


@kernel
def frequency_of(nodes: Array, sieve: Array, chars: Array) -> int:
    """0 for a mere prefix, and MISSING for what is not even that."""
    node = node_of(nodes, sieve, chars, 0, len(chars))
    return MISSING if node == MISSING else round(math.exp(nodes[node].log_frequency))
