"""Unigram encoding as `tokenizers` does it: the cut whose pieces' scores have the largest sum."""

from collections.abc import Sequence

import numpy as np

from zhtok.compiled.jit import helper, kernel
from zhtok.compiled.trie import MISSING, ROOT, child, may_have_child, trie_of
from zhtok.text.arrays import Array, Texts

_UNKNOWN_PENALTY = 10  # as in sentencepiece and `tokenizers`


@helper
def _consider(
    best: Array, last_id: Array, last_start: Array, end: int, score: float, id: int, start: int
) -> None:
    if score > best[end]:  # a tie goes to the longer last piece, which is considered first
        best[end], last_id[end], last_start[end] = score, id, start


@kernel
def encode(
    chars: Array,
    bounds: Array,
    nodes: Array,
    sieve: Array,
    id_of: Array,
    unknown: int,
    unknown_score: float,
    alone: int,
) -> tuple[Array, Array, Array]:
    """Ids, their bounds by document, and their cuts in `chars`."""
    best = np.full(len(chars) + 1, -np.inf)
    last_id, last_start = np.empty(len(best), np.uint32), np.empty(len(best), np.int32)
    ids, cuts = np.empty(len(chars), np.uint32), np.empty(len(best), np.int32)
    token_bounds = np.zeros(len(bounds), np.int64)
    tokens = 0
    for document in range(1, len(bounds)):
        first, stop = bounds[document - 1], bounds[document]
        best[first] = 0.0
        for start in range(first, stop):
            node, end = child(nodes, ROOT, chars[start]), start + 1
            if node == MISSING or nodes[node].log_frequency == -np.inf:
                _consider(
                    best, last_id, last_start, end, best[start] + unknown_score, unknown, start
                )
            while node != MISSING:
                score = best[start] + nodes[node].log_frequency
                _consider(best, last_id, last_start, end, score, id_of[node], start)
                if end == stop or not may_have_child(sieve, node, chars[end]):
                    break
                node, end = child(nodes, node, chars[end]), end + 1

        # The route is read backwards, into the far end of the room that the document has.
        target, end = stop, stop
        while end > first:
            start = last_start[end]
            is_fused = last_id[end] == unknown and target < stop and ids[target] == unknown
            target -= not (is_fused and chars[start] != alone and chars[end] != alone)
            ids[target], cuts[target], end = last_id[end], start, start
        for source in range(target, stop):
            ids[tokens], cuts[tokens] = ids[source], cuts[source]
            tokens += 1
        token_bounds[document] = tokens
    cuts[tokens] = len(chars)
    return ids[:tokens], token_bounds, cuts[: tokens + 1]


class Unigram:
    """`pieces` and `scores` are by id. No text is cut into an empty piece.

    Unknown characters in a row are one token, unless one of them is the character `alone`.
    """

    def __init__(self, pieces: Sequence[str], scores: Array, unknown: int, alone: str = "") -> None:
        lowest = scores.min() - _UNKNOWN_PENALTY
        self.tables = (
            *trie_of(Texts.of(pieces), scores),
            unknown,
            lowest,
            ord(alone) if alone else -1,
        )

    def cut(self, texts: Texts) -> tuple[Array, Array, Array]:
        return encode(texts.chars, texts.bounds, *self.tables)
