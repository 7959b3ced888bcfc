"""A vocabulary put to work: text to tokens, and ids to text."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from zhtok.arms.kinds import kind_module
from zhtok.arms.vocabulary import UNKNOWN, Vocabulary
from zhtok.text.arrays import CODE_POINTS, Array, Texts, Tokens, batches, joined, positions_in

Cut = Callable[[Texts, Array], Tokens]
Decoder = Callable[[Sequence[int]], str]
StringEncoder = Callable[[str], list[int]]

NO_WORD_ENDS = np.empty(0, np.uint8)
_SHORT_ROW = 12  # ids that are decoded in less time than a kernel takes to call
_BATCH = 1 << 15  # characters whose scratch space stays in the CPU's cache


def symbol_table(tokens: Sequence[str], unknown: int = UNKNOWN) -> Array:
    """By code point, the id of the token that is just that character."""
    table = np.full(CODE_POINTS, unknown, np.uint32)
    singles = {ord(token): id for id, token in enumerate(tokens) if len(token) == 1}
    table[list(singles)] = list(singles.values())
    return table


class Encoder:
    """`cut` takes texts and their word ends, which are empty unless the arm has a `segment`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        cut: Cut,
        segment: Callable[[Texts], Array] | None = None,
        shortcut: Callable[[], StringEncoder] | None = None,
    ) -> None:
        self.vocabulary, self._cut, self._segment = vocabulary, cut, segment
        self._shortcut = shortcut

    def for_strings(self) -> StringEncoder:
        """A function for one string. A kind may have a quicker way into its kernel for that."""
        if self._shortcut:
            return self._shortcut()
        return lambda text: self.tokens(Texts.of([text])).ids.tolist()

    def _word_ends(self, texts: Texts) -> Array:
        return self._segment(texts) if self._segment else NO_WORD_ENDS

    def tokens(self, texts: Texts) -> Tokens:
        return self._cut(texts, self._word_ends(texts))

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        """All ids, and their bounds by document. Word ends that are known save segmenting."""

        def of_batch(first: int, last: int) -> tuple[Array, Array]:
            part = texts.between(first, last)
            if word_ends is None:
                tokens = self.tokens(part)
            else:
                tokens = self._cut(part, word_ends[texts.bounds[first] : texts.bounds[last]])
            return tokens.ids.copy(), tokens.bounds  # lets go of the kernel's larger array

        return joined(of_batch(*batch) for batch in batches(texts.bounds, _BATCH))

    @property
    def stand_ins(self) -> list[int]:
        """The ids that do not say which text they stand for."""
        return [*self.vocabulary.controls.values(), *self.vocabulary.model.get("class_ids", ())]

    @cached_property
    def spellings(self) -> list[bytes]:
        """By id, the UTF-8 that a token decodes to."""
        spellings = [token.encode() for token in self.vocabulary.tokens]
        if first := self.vocabulary.model.get("first_byte_id"):
            spellings[first : first + 256] = [bytes([byte]) for byte in range(256)]
        return spellings

    @cached_property
    def compounds(self) -> list[bytes]:
        """What only several tokens together spell. These are numbered on from the last id."""
        return []

    def resolved(self, ids: Array) -> Array:
        """The same number of ids, with compounds in place of the tokens that spell them."""
        return ids

    @cached_property
    def labels(self) -> list[str]:
        """By id, a token as people should see it."""
        return self.vocabulary.tokens

    def decoder(self, hidden: set[int]) -> Decoder:
        """Leaves the `hidden` ids out. An id that is not in the vocabulary raises an error."""
        spellings = [b"" if id in hidden else each for id, each in enumerate(self.spellings)]

        @cache
        def for_long_rows() -> Decoder:
            from zhtok.arms.decoding import row_decoder

            return row_decoder(spellings + self.compounds)

        def decode_compounds(ids: Sequence[int]) -> str:
            if max(ids, default=0) >= len(spellings):
                raise LookupError
            return for_long_rows()(self.resolved(np.array(array("I", ids))).tolist())

        def decode(ids: Sequence[int]) -> str:
            if len(ids) > _SHORT_ROW:
                return for_long_rows()(ids)
            # A negative id would wrap round to a token.
            return b"".join([spellings[id if id >= 0 else len(spellings)] for id in ids]).decode(
                "utf-8", "replace"
            )

        return decode_compounds if self.compounds else decode


def encoder_for(vocabulary: Vocabulary) -> Encoder:
    encoder: Encoder = kind_module(vocabulary.kind).encoder(vocabulary)
    return encoder


def unknown_as_bytes(tokens: Tokens, texts: Texts, first_byte_id: int) -> Tokens:
    """Spell each unknown character in UTF-8 bytes, which all cover that character."""
    is_unknown = tokens.ids == UNKNOWN
    if not is_unknown.any():
        return tokens
    widths = np.where(is_unknown, tokens.ends - tokens.starts, 1)
    if widths.max() > 1:  # a unigram arm has one token for a run of them
        starts, tokens = positions_in(tokens.starts, widths), tokens.repeat(widths)
        is_unknown = tokens.ids == UNKNOWN
        tokens.starts, tokens.ends = starts, np.where(is_unknown, starts + 1, tokens.ends)
    chars = texts.chars[tokens.starts[is_unknown]]
    times = np.ones(len(is_unknown), np.int64)
    times[is_unknown] = 1 + np.searchsorted([0x80, 0x800, 0x10000], chars, "right")
    spelled = tokens.repeat(times)
    utf8 = "".join(map(chr, chars.tolist())).encode(errors="surrogatepass")
    spelled.ids[spelled.ids == UNKNOWN] = np.frombuffer(utf8, np.uint8) + np.uint32(first_byte_id)
    return spelled
