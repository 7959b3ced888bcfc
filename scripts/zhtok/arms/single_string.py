"""The encoding kernels for one string, where the cost of a call is most of the cost."""

import numpy as np

from zhtok.bpe import apply, byte_apply
from zhtok.compiled.binding import Held
from zhtok.compiled.jit import brief_kernel
from zhtok.compiled.objects import document_of, list_of
from zhtok.splits.splitter import cut_further
from zhtok.unigram import apply as unigram
from zhtok.words.counting import look_up
from zhtok.words.route import word_ends_of


@brief_kernel
def bpe_ids(held: Held, text: str) -> list[int]:
    chars, bounds = document_of(text)
    return list_of(apply.encode(chars, bounds, np.empty(0, np.uint8), *held.tables)[0])


@brief_kernel
def word_ids(held: Held, text: str) -> list[int]:
    (chars, bounds), (segmenter, vocabulary) = document_of(text), held.tables
    return list_of(look_up(chars, bounds, word_ends_of(chars, bounds, *segmenter), *vocabulary)[0])


@brief_kernel
def unigram_ids(held: Held, text: str) -> list[int]:
    chars, bounds = document_of(text)
    return list_of(unigram.encode(chars, bounds, *held.tables)[0])


@brief_kernel
def byte_ids(held: Held, text: str) -> list[int]:
    """It keeps the GIL, so all threads can share its cache."""
    (chars, bounds), (machines, tables, cache) = document_of(text), held.tables
    ends = np.zeros(len(chars), np.uint8)
    ends[-1:] = 1
    for class_of, backward, forward in machines:
        cut_further(chars, ends, class_of, backward, forward)
    return list_of(byte_apply.encode(chars, bounds, ends, tables, cache)[0])
