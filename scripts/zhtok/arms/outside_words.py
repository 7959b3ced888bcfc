"""Other people's WordPiece and unigram models on our kernels, wherever those give their ids."""

from functools import cached_property, partial

import numpy as np

from zhtok.arms import wordpiece
from zhtok.arms.encoder import Decoder, StringEncoder, spelling_decoder
from zhtok.arms.outside import OutsideEncoder
from zhtok.arms.outside_share import shared_ids, shared_tokens
from zhtok.arms.outside_split import NO_MARK, OutsideSplit, odd_places, split_words
from zhtok.arms.tokenizer_json import Json, steps_of
from zhtok.arms.vocabulary import Vocabulary
from zhtok.arms.wordpiece import WordPiece
from zhtok.compiled.binding import Held, bound
from zhtok.compiled.jit import brief_kernel
from zhtok.compiled.objects import document_of, list_of
from zhtok.text.arrays import Array, Texts, Tokens, batches, joined
from zhtok.unigram import apply
from zhtok.unigram.apply import Unigram

_BY_CHARACTER = {
    "BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "Precompiled", "StripAccents",
}  # fmt: skip
_BATCH = 1 << 15
_LONGEST_NORMALIZED = 1 << 19  # at once, since the library takes a hundred bytes per character


def _split_of(definition: Json) -> tuple[Json, int] | None:
    """The pre-tokenizer that parts words and the mark that starts each, if the kernels will do."""
    if any(step["type"] not in _BY_CHARACTER for step in steps_of(definition["normalizer"])):
        return None
    if not all(entry["special"] for entry in definition["added_tokens"]):
        return None
    match definition["model"], steps_of(definition["pre_tokenizer"]):
        case {"type": "WordPiece", "unk_token": unknown, "vocab": ids}, [
            {"type": "BertPreTokenizer"} as splitter
        ] if unknown in ids:
            return splitter, NO_MARK
        case {"type": "Unigram", "unk_id": int(), "byte_fallback": False}, [
            {"type": "WhitespaceSplit"} as splitter,
            {"type": "Metaspace", "prepend_scheme": "always", "split": True, "replacement": mark},
        ]:
            return splitter, ord(mark)
    return None


@brief_kernel
def _words_of(text: str, rows: Array, mark: int) -> tuple[Array, Array]:
    """None at all if a character is unknown or doubtful."""
    chars, bounds = document_of(text)
    bounds[1] *= len(odd_places(chars, rows)) == 0
    return split_words(chars, bounds, rows, mark)[:2]


@brief_kernel
def _wordpiece_ids(held: Held, text: str) -> list[int]:
    rows, mark, model = held.tables
    symbols, bounds = _words_of(text, rows, mark)
    return list_of(wordpiece.encode(symbols, bounds, *model)[0])


@brief_kernel
def _unigram_ids(held: Held, text: str) -> list[int]:
    rows, mark, model = held.tables
    symbols, bounds = _words_of(text, rows, mark)
    return list_of(apply.encode(symbols, bounds, *model)[0])


class OutsideWordEncoder(OutsideEncoder):
    """`tokenizers` normalises a document with a character that the split cannot answer for."""

    def __init__(self, vocabulary: Vocabulary, splitter: Json, mark: int) -> None:
        super().__init__(vocabulary)
        self._split = OutsideSplit(self._definition, splitter, mark)
        self._split_of_normal = OutsideSplit(
            self._definition | {"normalizer": None}, splitter, mark
        )

    @cached_property
    def _model(self) -> WordPiece | Unigram:
        model, special = self._definition["model"], self.vocabulary.special_ids
        if model["type"] == "WordPiece":
            return WordPiece(model)
        pieces = ["" if id in special else name for id, (name, _) in enumerate(model["vocab"])]
        return Unigram(pieces, np.array([score for _, score in model["vocab"]]), model["unk_id"])

    def for_strings(self) -> StringEncoder:
        kernel = _wordpiece_ids if isinstance(self._model, WordPiece) else _unigram_ids
        quick = bound(kernel, self._split.rows, self._split.mark, self._model.tables)
        return lambda text: quick(text) or self.ids(Texts.of([text]))[0].tolist()

    def decoder(self, hidden: set[int]) -> Decoder:
        """These two decoders spell each token by itself, and only the first in another way."""
        if (self._definition["decoder"] or {}).get("type") not in ("WordPiece", "Metaspace"):
            return super().decoder(hidden)
        spell, names = self._split.library.decoder.decode, self.vocabulary.tokens
        hidden = hidden | self.vocabulary.gaps
        later = [
            b"" if id in hidden else spell(["a", name])[1:].encode()
            for id, name in enumerate(names)
        ]
        decode_later = spelling_decoder(later)

        def decode(ids: list[int]) -> str:
            text = decode_later(ids)
            for id in ids:
                if id not in hidden:
                    return spell([names[id]]) + text[len(later[id].decode()) :]
            return text

        return decode

    def _on_kernels(self, split: OutsideSplit, texts: Texts) -> tuple[Array, Array, Array, Array]:
        """Ids, their bounds by document, their cuts among the symbols, and the symbols' origins."""
        words = split.words(texts)
        ids, bounds, cuts = self._model.cut(words.texts)
        return ids, bounds[words.bounds], cuts, words.origins

    def _quick_ids(self, split: OutsideSplit, texts: Texts) -> tuple[Array, Array]:
        parts = (
            self._on_kernels(split, texts.between(*each)) for each in batches(texts.bounds, _BATCH)
        )
        return joined((ids.copy(), bounds) for ids, bounds, _, _ in parts)

    def _quick_tokens(self, texts: Texts) -> Tokens:
        ids, bounds, cuts, origins = self._on_kernels(self._split, texts)
        return Tokens(ids, bounds, origins[cuts[:-1]], origins[cuts[1:] - 1] + 1)

    def _ids_once_normalized(self, texts: Texts) -> tuple[Array, Array]:
        """This spares loading the model into the library, which can take a second."""
        if texts.lengths.max() > _LONGEST_NORMALIZED:
            return super().ids(texts)
        normal = Texts.of(list(map(self._split.normalize, texts.strings())))
        self._split_of_normal.doubtful(normal)  # none is, but this fills its table
        return self._quick_ids(self._split_of_normal, normal)

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        quick = partial(self._quick_ids, self._split)
        return shared_ids(texts, self._split.doubtful(texts), quick, self._ids_once_normalized)

    def tokens(self, texts: Texts) -> Tokens:
        return shared_tokens(texts, self._split.doubtful(texts), self._quick_tokens, super().tokens)


def word_encoder(vocabulary: Vocabulary) -> OutsideWordEncoder | None:
    split = _split_of(vocabulary.model["definition"])
    return OutsideWordEncoder(vocabulary, *split) if split else None
