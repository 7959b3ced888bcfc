"""Which jieba word each token belongs to, for whole-word masking."""

import numpy as np

from zhtok.compiled.jit import kernel
from zhtok.text.arrays import Array, Texts, Tokens
from zhtok.words.segmenter import shared_segmenter
from zhtok.words.user_dict import UserWords


@kernel
def _token_words(
    word_ends: Array, bounds: Array, token_bounds: Array, starts: Array, ends: Array
) -> Array:
    word_at, words = np.zeros(len(word_ends) + 1, np.int64), np.empty(len(starts), np.int64)
    for position in range(len(word_ends)):
        word_at[position + 1] = word_at[position] + word_ends[position]
    for document in range(len(bounds) - 1):
        word = reached = -1
        for token in range(token_bounds[document], token_bounds[document + 1]):
            word = word_at[starts[token]] if word_at[starts[token]] > reached else word
            reached = word_at[max(ends[token] - 1, starts[token])]
            words[token] = word - word_at[bounds[document]]
    return words


def token_words(tokens: Tokens, texts: Texts, user_words: UserWords | None) -> Array:
    """By token, its word's place in its document.

    Words that share a token can only be masked together, so they all count as the first of them.
    """
    word_ends = shared_segmenter(user_words or ()).word_ends(texts)
    starts, ends = tokens.starts.astype(np.int64), tokens.ends.astype(np.int64)
    return _token_words(word_ends, texts.bounds, tokens.bounds, starts, ends)
