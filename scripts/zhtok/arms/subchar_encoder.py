"""Encoding and decoding for the kind `subchar`.

No entry joins a part of a code to anything else. So the best cut of each code is found once, and
text is cut as characters, which are a sixth as many as the letters of their codes.
"""

from array import array
from functools import cached_property

import numpy as np

from zhtok.arms.codes import SEPARATOR, numbered
from zhtok.arms.encoder import Decoder, Encoder, StringEncoder, spelling_decoder
from zhtok.arms.vocabulary import CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.compiled import trie
from zhtok.compiled.jit import kernel
from zhtok.text.arrays import CODE_POINTS, Array, Texts, Tokens, sums_within
from zhtok.unigram.apply import Unigram

_CAPITAL_A, _CAPITAL_Z, _SEPARATOR = ord("A"), ord("Z"), ord(SEPARATOR)


@kernel
def _expanded(
    ids: Array, bounds: Array, cuts: Array, size: int, parts: Array, part_bounds: Array
) -> tuple[Array, Array, Array, Array]:
    """The fields of `Tokens`, with each id from `size` on replaced by its character's parts."""
    total = len(ids)
    for id in ids:
        if id >= size:
            total += part_bounds[id - size + 1] - part_bounds[id - size] - 1
    out, starts, ends = (
        np.empty(total, np.uint32),
        np.empty(total, np.int32),
        np.empty(total, np.int32),
    )
    out_bounds, at = np.zeros(len(bounds), np.int64), 0
    for document in range(1, len(bounds)):
        for token in range(bounds[document - 1], bounds[document]):
            id = ids[token]
            if id < size:
                out[at], starts[at], ends[at] = id, cuts[token], cuts[token + 1]
                at += 1
                continue
            for part in range(part_bounds[id - size], part_bounds[id - size + 1]):
                out[at], starts[at], ends[at] = parts[part], cuts[token], cuts[token + 1]
                at += 1
        out_bounds[document] = at
    return out, out_bounds, starts, ends


@kernel
def _resolve(
    ids: Array,
    first_part: int,
    letters: Array,
    letter_bounds: Array,
    nodes: Array,
    code_of: Array,
    codes: int,
) -> None:
    """Replace the parts of each code by its character's compound and by empty ones."""
    size = first_part + len(letter_bounds) - 1
    broken, empty = size + codes, size + codes + 1
    node, is_open = trie.MISSING, False
    for token in range(len(ids)):
        if ids[token] < first_part:
            is_open = False
            continue
        start, end = (
            letter_bounds[ids[token] - first_part],
            letter_bounds[ids[token] - first_part + 1],
        )
        if _CAPITAL_A <= letters[start] <= _CAPITAL_Z or not is_open:
            node = trie.ROOT
        else:
            ids[token - 1] = empty
        for letter in letters[start:end]:
            node = trie.MISSING if node == trie.MISSING else trie.child(nodes, node, letter)
        is_open = letters[end - 1] != _SEPARATOR
        ids[token] = broken if is_open or node == trie.MISSING else size + code_of[node]


class SubcharEncoder(Encoder):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary, self._cut_as_characters)
        model = vocabulary.model
        self._codes = numbered(model["codes"], model["homophone_numbers"])
        self._first_part = model["first_part_id"]
        self._parts = [name[1:-1] for name in vocabulary.tokens[self._first_part :]]

    @cached_property
    def _texts(self) -> list[str]:
        """By id. A part has none, and a shared code has its most frequent character's."""

        def text_of(name: str) -> str:
            codes = name[1:].split(SEPARATOR)[:-1] if name[0] == "[" else ()
            return "".join(self._codes[code + SEPARATOR][0] for code in codes) or name

        whole = self.vocabulary.tokens[: self._first_part]
        return [*map(text_of, whole), *[""] * len(self._parts)]

    @cached_property
    def _tables(self) -> tuple[Unigram, Array, Array]:
        """The model over characters, where ids past the vocabulary's stand for the codes; and
        the parts of each code, with their bounds."""
        scores, codes = np.array(self.vocabulary.model["scores"]), Texts.of(list(self._codes))
        speller = Unigram(self._parts, scores[self._first_part :], unknown=len(self._parts))
        parts, bounds, _ = speller.cut(codes)
        parts, whole = parts + np.uint32(self._first_part), set(self._texts)
        spelled = [chars[0] * (chars[0] not in whole) for chars in self._codes.values()]
        pieces = [""] * len(CONTROL_TOKENS) + self._texts[len(CONTROL_TOKENS) :] + spelled
        scores = np.append(scores, sums_within(scores[parts], bounds))
        return Unigram(pieces, scores, UNKNOWN), parts, bounds

    @cached_property
    def _read_as(self) -> Array:
        """By code point, the first character with the same code."""
        shared, table = (
            Texts.of(list(self._codes.values())),
            np.arange(CODE_POINTS, dtype=np.uint32),
        )
        table[shared.chars] = np.repeat(shared.chars[shared.bounds[:-1]], shared.lengths)
        return table

    def _cut_as_characters(self, texts: Texts, _word_ends: Array) -> Tokens:
        if not self.vocabulary.model["homophone_numbers"]:
            texts = Texts(self._read_as.take(texts.chars), texts.bounds)
        model, *parts = self._tables
        return Tokens(*_expanded(*model.cut(texts), len(self.vocabulary.tokens), *parts))

    def for_strings(self) -> StringEncoder:
        from zhtok.arms import single_string
        from zhtok.compiled.binding import bound

        quick = bound(single_string.unigram_ids, *self._tables[0].tables)
        general, size = super().for_strings(), len(self.vocabulary.tokens)
        if not self.vocabulary.model["homophone_numbers"]:
            return general
        return lambda text: ids if not (ids := quick(text)) or max(ids) < size else general(text)

    @cached_property
    def spellings(self) -> list[bytes]:
        return [text.encode() for text in self._texts]

    @cached_property
    def labels(self) -> list[str]:
        return [
            text or name for text, name in zip(self._texts, self.vocabulary.tokens, strict=True)
        ]

    @cached_property
    def compounds(self) -> list[bytes]:
        return [*(chars[0].encode() for chars in self._codes.values()), "\ufffd".encode(), b""]

    @cached_property
    def _code_tables(self) -> tuple[Array, Array, Array, Array]:
        parts, codes = Texts.of(self._parts), Texts.of(list(self._codes))
        nodes, _, code_of = trie.trie_of(codes, np.zeros(len(codes)))
        return parts.chars, parts.bounds, nodes, code_of

    def resolved(self, ids: Array) -> Array:
        ids = ids.astype(np.uint32)
        _resolve(ids, self._first_part, *self._code_tables, len(self._codes))
        return ids

    def decoder(self, hidden: set[int]) -> Decoder:
        decode_resolved = spelling_decoder(self._shown(hidden) + self.compounds)

        def decode(ids: list[int]) -> str:
            if (highest := max(ids, default=0)) >= len(self.spellings):
                raise LookupError
            has_parts = highest >= self._first_part
            return decode_resolved(
                self.resolved(np.array(array("I", ids))).tolist() if has_parts else ids
            )

        return decode
