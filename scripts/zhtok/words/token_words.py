"""Which jieba word each token belongs to, for whole-word masking."""

import numpy as np

from zhtok.text.arrays import Array, Texts, Tokens, bounds_of
from zhtok.words.segmenter import shared_segmenter
from zhtok.words.user_dict import UserWords


def token_words(tokens: Tokens, texts: Texts, user_words: UserWords | None) -> Array:
    """By token, its word's place in its document.

    Words that share a token can only be masked together, so they all count as the first of them.
    """
    word_at = bounds_of(shared_segmenter(user_words or ()).word_ends(texts))
    first, last = word_at[tokens.starts], word_at[np.maximum(tokens.ends - 1, tokens.starts)]
    is_new = np.ones(len(first), bool)
    is_new[1:] = first[1:] > last[:-1]
    is_new[tokens.bounds[:-1][tokens.lengths > 0]] = True
    groups = np.maximum.accumulate(first * is_new)
    return groups - np.repeat(word_at[texts.bounds[:-1]], tokens.lengths)
