"""The encoding kernels for one string, where the cost of a call is most of the cost."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from numba.cpython.unicode import _get_code_point

from zhtok.bpe.apply import encode
from zhtok.compiled.jit import brief_kernel
from zhtok.text.arrays import Array
from zhtok.words.counting import look_up
from zhtok.words.route import word_ends_of


@brief_kernel
def _document(text: str) -> tuple[Array, Array]:
    chars, bounds = np.empty(len(text), np.uint32), np.empty(2, np.int64)
    bounds[0], bounds[1] = 0, len(text)
    for position in range(len(text)):
        chars[position] = _get_code_point(text, position)
    return chars, bounds


@brief_kernel
def bpe_ids(symbol_of: Array, pilots: Array, entries: Array, merged: Array, text: str) -> list[int]:
    chars, bounds = _document(text)
    return list(encode(chars, bounds, np.empty(0, np.uint8), symbol_of, pilots, entries, merged)[0])


@brief_kernel
def word_ids(
    nodes: Array,
    sieve: Array,
    log_total: float,
    hmm: Array,
    has_forbidden: bool,
    table: Array,
    known: Array,
    known_cuts: Array,
    unknown: int,
    symbol_of: Array,
    text: str,
) -> list[int]:
    chars, bounds = _document(text)
    word_ends = word_ends_of(chars, bounds, nodes, sieve, log_total, hmm, has_forbidden)
    return list(look_up(chars, bounds, word_ends, table, known, known_cuts, unknown, symbol_of)[0])


def bound(function: Callable[..., list[int]], *tables: object) -> Callable[[str], list[int]]:
    """The compiled code with its tables filled in. It does not check that it is given a string."""
    signature = tuple(map(numba.typeof, (*tables, "")))
    return partial(function.compile(signature), *tables)  # type: ignore[attr-defined]
