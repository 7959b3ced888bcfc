"""Sharing documents between our kernels and `tokenizers`, which takes the few that they cannot."""

from collections.abc import Callable

import numpy as np

from zhtok.text.arrays import Array, Texts, Tokens, bounds_of

Ids = tuple[Array, Array]


def _sides(texts: Texts, documents: Array) -> tuple[Array, Array]:
    is_theirs = np.zeros(len(texts), bool)
    is_theirs[documents] = True
    return ~is_theirs, is_theirs


def _interleaved(is_theirs: Array, ours: Ids, theirs: Ids) -> Ids:
    lengths = np.empty(len(is_theirs), np.int64)
    lengths[~is_theirs], lengths[is_theirs] = np.diff(ours[1]), np.diff(theirs[1])
    values, by_token = np.empty(lengths.sum(), ours[0].dtype), np.repeat(is_theirs, lengths)
    values[~by_token], values[by_token] = ours[0], theirs[0]
    return values, bounds_of(lengths)


def shared_ids(
    texts: Texts, documents: Array, ours: Callable[[Texts], Ids], theirs: Callable[[Texts], Ids]
) -> Ids:
    """`documents` are for the library."""
    if not len(documents):
        return ours(texts)
    is_ours, is_theirs = _sides(texts, documents)
    return _interleaved(is_theirs, ours(texts.select(is_ours)), theirs(texts.select(is_theirs)))


def shared_tokens(
    texts: Texts,
    documents: Array,
    ours: Callable[[Texts], Tokens],
    theirs: Callable[[Texts], Tokens],
) -> Tokens:
    if not len(documents):
        return ours(texts)
    sides, found = _sides(texts, documents), []
    for is_chosen, encode in zip(sides, (ours, theirs), strict=True):
        tokens = encode(part := texts.select(is_chosen))
        shifts = np.repeat(texts.bounds[:-1][is_chosen] - part.bounds[:-1], tokens.lengths)
        rows = tokens.ids, tokens.starts + shifts, tokens.ends + shifts
        found.append([(row, tokens.bounds) for row in rows])
    ids, starts, ends = (_interleaved(sides[1], *pair) for pair in zip(*found, strict=True))
    return Tokens(*ids, starts[0], ends[0])
