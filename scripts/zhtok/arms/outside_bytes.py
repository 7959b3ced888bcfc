"""Other people's byte-level BPE on our kernels, wherever those give exactly its ids."""

import re
import unicodedata
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from zhtok.arms.byte_level import ByteLevelEncoder
from zhtok.arms.tokenizer_json import byte_level_patterns, steps_of
from zhtok.arms.vocabulary import Vocabulary
from zhtok.text.arrays import CODE_POINTS, Array, Texts, Tokens, joined, string_of

if TYPE_CHECKING:
    from zhtok.arms.outside import OutsideEncoder


class OutsideByteEncoder(ByteLevelEncoder):
    """A document that the normaliser would change, or that has an added token which is not
    special (such as `<think>`), is left to `tokenizers`."""

    def __init__(self, vocabulary: Vocabulary, patterns: list[str]) -> None:
        definition = vocabulary.model["definition"]
        model, added = definition["model"], definition["added_tokens"]
        ids, pairs = model["vocab"], model["merges"]
        names = chain.from_iterable((left, right, left + right) for left, right in pairs)
        merges = np.fromiter(map(ids.__getitem__, names), np.int64).reshape(-1, 3)
        # An added token that merges make too, as they may a run of spaces, has its bytes.
        plain = {*merges[:, 2].tolist(), *(id for name, id in ids.items() if len(name) == 1)}
        unspelled = {entry["id"] for entry in added} - plain | vocabulary.gaps
        super().__init__(vocabulary, merges, patterns, unspelled, model.get("ignore_merges", False))
        self.forms: list[Any] = [step["type"] for step in steps_of(definition["normalizer"])]
        self.matched = [entry["content"] for entry in added if not entry["special"]]

    @cached_property
    def _library(self) -> "OutsideEncoder":
        from zhtok.arms.outside import OutsideEncoder

        return OutsideEncoder(self.vocabulary)

    @cached_property
    def _is_doubtful(self) -> Array:
        """By code point: whether a document with it needs a closer look."""
        doubtful = np.zeros(CODE_POINTS, bool)
        for form in self.forms:
            doubtful[0x10000:] = doubtful[0x1100:0x1200] = True  # Hangul's letters compose
            doubtful[:0x10000] |= [
                unicodedata.category(char)[0] == "M" or not unicodedata.is_normalized(form, char)
                for char in map(chr, range(0x10000))
            ]
        doubtful[[ord(name[0]) for name in self.matched]] = True
        return doubtful

    @cached_property
    def _added_token(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.matched)) or "(?!)")

    def normalized(self, texts: Texts) -> Texts:
        """The same object if the normaliser changes nothing."""
        if not self.forms or not self._is_doubtful.take(texts.chars).any():
            return texts
        from tokenizers import normalizers

        steps = normalizers.Sequence([getattr(normalizers, form)() for form in self.forms])
        before = texts.strings()
        after = [
            text
            if all(unicodedata.is_normalized(form, text) for form in self.forms)
            else steps.normalize_str(text)
            for text in before
        ]
        return texts if after == before else Texts.of(after)

    def _stretches(self, texts: Texts) -> list[tuple[bool, int, int]]:
        """Ranges of documents, each with whether it is for the library."""
        if not (self.forms or self.matched):
            return [(False, 0, len(texts))]
        places = np.flatnonzero(self._is_doubtful.take(texts.chars))
        is_odd = np.zeros(len(texts), bool)
        for document in np.unique(np.searchsorted(texts.bounds, places, "right") - 1).tolist():
            text = string_of(texts.chars[texts.bounds[document] : texts.bounds[document + 1]])
            is_normal = all(unicodedata.is_normalized(form, text) for form in self.forms)
            is_odd[document] = not is_normal or bool(self._added_token.search(text))
        cuts = [0, *(np.flatnonzero(np.diff(is_odd)) + 1).tolist(), len(texts)]
        return [(bool(is_odd[a:b].any()), a, b) for a, b in pairwise(cuts)]

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        quick = super().ids
        return joined(
            (self._library.ids if is_odd else quick)(texts.between(first, last))
            for is_odd, first, last in self._stretches(texts)
        )

    def tokens(self, texts: Texts) -> Tokens:
        quick = super().tokens
        return Tokens.join(
            (
                (self._library.tokens if is_odd else quick)(texts.between(first, last)),
                texts.bounds[first],
            )
            for is_odd, first, last in self._stretches(texts)
        )


def on_kernels(vocabulary: Vocabulary) -> OutsideByteEncoder | None:
    patterns = byte_level_patterns(vocabulary.model["definition"])
    return None if patterns is None else OutsideByteEncoder(vocabulary, patterns)
