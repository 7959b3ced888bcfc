"""Encoding through the `tokenizers` library, for other people's tokenizers."""

import json
import re
from functools import cached_property
from itertools import chain

import numpy as np
import tokenizers

from zhtok.arms.encoder import Decoder, Encoder
from zhtok.arms.vocabulary import Vocabulary
from zhtok.text.arrays import Array, Texts, Tokens, batches, bounds_of

_BATCH = 1 << 18


def _byte_level_alphabet() -> dict[int, int]:
    """GPT-2 writes a printable byte as itself, and the others as U+0100 onwards."""
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    others = [byte for byte in range(256) if byte not in printable]
    return dict(enumerate(others, 0x100))


def _flat(rows: list[list[int]]) -> tuple[Array, Array]:
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return np.fromiter(chain.from_iterable(rows), np.uint32, lengths.sum()), lengths


class OutsideEncoder(Encoder):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary, self._cut_with_offsets, shortcut=lambda: self._ids_of_string)
        self._definition = vocabulary.model["definition"]
        self._library = tokenizers.Tokenizer.from_str(json.dumps(self._definition))
        self._library.no_padding()
        self._library.no_truncation()
        self._library.encode_special_tokens = True  # text that spells one stays text

    def _ids_of_string(self, text: str) -> list[int]:
        return list(self._library.encode(text, add_special_tokens=False).ids)

    def _cut_with_offsets(self, texts: Texts, _word_ends: Array) -> Tokens:
        parts, spans = [_flat([])], [np.empty((0, 2), np.int32)]
        for first, last in batches(texts.bounds, _BATCH):
            strings = texts.between(first, last).strings()
            encodings = self._library.encode_batch(strings, add_special_tokens=False)
            parts.append(_flat([encoding.ids for encoding in encodings]))
            offsets = chain.from_iterable(encoding.offsets for encoding in encodings)
            spans.append(np.fromiter(chain.from_iterable(offsets), np.int32).reshape(-1, 2))
        ids, lengths = map(np.concatenate, zip(*parts, strict=True))
        starts, ends = np.concatenate(spans).T + np.repeat(texts.bounds[:-1], lengths)
        return Tokens(ids, bounds_of(lengths), starts, ends)

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        parts = [_flat([])]
        for batch in batches(texts.bounds, _BATCH):
            strings = texts.between(*batch).strings()
            encodings = self._library.encode_batch_fast(strings, add_special_tokens=False)
            parts.append(_flat([encoding.ids for encoding in encodings]))
        ids, lengths = map(np.concatenate, zip(*parts, strict=True))
        return ids, bounds_of(lengths)

    @cached_property
    def spellings(self) -> list[bytes]:
        model, decoder = self._definition["model"], json.dumps(self._definition["decoder"])
        added = {entry["id"] for entry in self._definition["added_tokens"]}
        to_byte = _byte_level_alphabet()

        def spell(id: int, token: str) -> bytes:
            if id in added:
                return token.encode()
            if "ByteLevel" in decoder:
                return token.translate(to_byte).encode("latin-1", "replace")
            if "ByteFallback" in decoder and re.fullmatch("<0x[0-9A-F]{2}>", token):
                return bytes.fromhex(token[3:5])
            token = token.removeprefix(model.get("continuing_subword_prefix") or "")
            token = token.removesuffix(model.get("end_of_word_suffix") or "")
            return (token.replace("▁", " ") if "\\u2581" in decoder else token).encode()

        return [spell(id, token) for id, token in enumerate(self.vocabulary.tokens)]

    def decoder(self, hidden: set[int]) -> Decoder:
        is_shown = {id: id not in hidden for id in range(len(self.vocabulary.tokens))}
        return lambda ids: self._library.decode([id for id in ids if is_shown[id]], False)
