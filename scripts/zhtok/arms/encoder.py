"""A vocabulary put to work: text to tokens, and ids to text."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from zhtok.arms.kinds import kind_module
from zhtok.arms.vocabulary import UNKNOWN, Vocabulary
from zhtok.collector import collector_paused
from zhtok.text.arrays import CODE_POINTS, Array, Texts, Tokens, joined

Cut = Callable[[Texts, Array], Tokens]
Decoder = Callable[[list[int]], str]
LinesDecoder = Callable[[Array, Array], bytes | memoryview]
StringEncoder = Callable[[str], list[int]]

NO_WORD_ENDS = np.empty(0, np.uint8)
_BATCH = 1 << 16  # characters whose scratch space stays in the CPU's cache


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

        def of_batch(part: Texts, ends: Array | None) -> tuple[Array, Array]:
            tokens = self.tokens(part) if ends is None else self._cut(part, ends)
            return tokens.ids.copy(), tokens.bounds  # lets go of the kernel's larger array

        return joined(of_batch(*batch) for batch in texts.in_batches(_BATCH, word_ends))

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

    def _shown(self, hidden: set[int]) -> list[bytes]:
        return [b"" if id in hidden else each for id, each in enumerate(self.spellings)]

    def decoder(self, hidden: set[int]) -> Decoder:
        """Leaves the `hidden` ids out. An id that is not in the vocabulary raises an error."""
        return spelling_decoder(self._shown(hidden))

    def lines_decoder(self, hidden: set[int]) -> LinesDecoder:
        """From ids of the vocabulary and their bounds, to UTF-8 with a line end after each row."""
        from zhtok.arms.decoding import Speller

        spellings = [*self._shown(hidden), *self.compounds, b"\n"]
        speller = Speller(spellings)
        is_whole = all(each == each.decode(errors="replace").encode() for each in spellings)

        def decode(ids: Array, bounds: Array) -> bytes | memoryview:
            ids = self.resolved(np.insert(ids, bounds[1:], 0))
            ids[bounds[1:] + np.arange(len(bounds) - 1)] = len(spellings) - 1
            utf8 = speller.utf8(ids)
            return utf8 if is_whole else str(utf8, "utf-8", "replace").encode()

        return decode


def spelling_decoder(spellings: list[bytes]) -> Decoder:
    from zhtok.arms.decoding import Speller

    return Speller(spellings).for_lists()


@collector_paused()
def encoder_for(vocabulary: Vocabulary) -> Encoder:
    encoder: Encoder = kind_module(vocabulary.kind).encoder(vocabulary)
    return encoder
