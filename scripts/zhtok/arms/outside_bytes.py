"""Other people's byte-level BPE on our kernels, wherever those give exactly its ids."""

import re
import unicodedata
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from zhtok.arms.byte_level import ByteLevelEncoder
from zhtok.arms.encoder import StringEncoder
from zhtok.arms.outside_share import shared_ids, shared_tokens
from zhtok.arms.tokenizer_json import byte_level_patterns, steps_of
from zhtok.arms.vocabulary import Vocabulary
from zhtok.text.arrays import CODE_POINTS, Array, Texts, Tokens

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

    def _is_odd(self, text: str) -> bool:
        for form in self.forms:
            if not unicodedata.is_normalized(form, text):
                return True
        return bool(self.matched and self._added_token.search(text))

    def _for_library(self, texts: Texts) -> Array:
        """Those documents."""
        if not (self.forms or self.matched):
            return texts.bounds[:0]

        places = np.flatnonzero(self._is_doubtful.take(texts.chars))
        documents = np.unique(np.searchsorted(texts.bounds, places, "right") - 1)
        return documents[np.fromiter(map(self._is_odd, texts.select(documents).strings()), bool)]

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        documents = self._for_library(texts)
        return shared_ids(texts, documents, super().ids, lambda odd: self._library.ids(odd))

    def for_strings(self) -> StringEncoder:
        quick = super().for_strings()
        if not (self.forms or self.matched):
            return quick
        return lambda text: self._library.for_strings()(text) if self._is_odd(text) else quick(text)

    def tokens(self, texts: Texts) -> Tokens:
        documents = self._for_library(texts)
        return shared_tokens(
            texts, documents, super().tokens, lambda odd: self._library.tokens(odd)
        )


def byte_encoder(vocabulary: Vocabulary) -> OutsideByteEncoder | None:
    patterns = byte_level_patterns(vocabulary.model["definition"])
    return None if patterns is None else OutsideByteEncoder(vocabulary, patterns)
