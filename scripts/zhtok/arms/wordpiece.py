"""WordPiece, as in BERT: the longest entry that starts a word, then the longest that goes on."""

import numpy as np

from zhtok.arms.tokenizer_json import Json
from zhtok.compiled.jit import kernel, signed, unsigned
from zhtok.compiled.trie import MISSING, ROOT, child, may_have_child, trie_of
from zhtok.text.arrays import Array, Texts, code_points


@kernel
def encode(
    chars: Array,
    bounds: Array,
    nodes: Array,
    sieve: Array,
    id_of: Array,
    prefix: Array,
    unknown: int,
    most_length: int,
) -> tuple[Array, Array, Array]:
    """Ids, their bounds by word, and their cuts in `chars`."""
    ids, cuts = np.empty(len(chars), np.uint32), np.empty(len(chars) + 1, np.int32)
    token_bounds, one = np.empty(len(bounds), np.int64), unsigned(1)
    token_bounds[0] = tokens = unsigned(0)
    after_prefix = signed(ROOT)
    for char in prefix:
        after_prefix = MISSING if after_prefix == MISSING else child(nodes, after_prefix, char)
    for word in range(len(bounds) - 1):
        first, stop, first_token = unsigned(bounds[word]), unsigned(bounds[word + 1]), tokens
        start, root = first, signed(ROOT) if stop - first <= most_length else MISSING
        while start < stop:
            cuts[tokens], matched = start, start
            node, end = (
                MISSING if root == MISSING else child(nodes, root, chars[start]),
                start + one,
            )
            while node != MISSING:
                if nodes[unsigned(node)].log_frequency == 0:
                    ids[tokens], matched = id_of[unsigned(node)], end
                if end == stop or not may_have_child(sieve, node, chars[end]):
                    break
                node, end = child(nodes, node, chars[end]), end + one
            if matched == start:  # then the whole word is unknown
                tokens, matched = first_token, stop
                ids[tokens] = unknown
            tokens, start, root = tokens + one, matched, after_prefix
        token_bounds[word + 1] = tokens
    cuts[tokens] = len(chars)
    return ids[:tokens], token_bounds, cuts[: tokens + one]


class WordPiece:
    def __init__(self, model: Json) -> None:
        ids = model["vocab"]
        nodes, sieve, places = trie_of(Texts.of(list(ids)), np.zeros(len(ids)))
        id_of = np.fromiter(ids.values(), np.uint32)[places]
        prefix, unknown = code_points(model["continuing_subword_prefix"]), ids[model["unk_token"]]
        self.tables = nodes, sieve, id_of, prefix, unknown, model["max_input_chars_per_word"]

    def cut(self, words: Texts) -> tuple[Array, Array, Array]:
        return encode(words.chars, words.bounds, *self.tables)
