"""Encoding through the `tokenizers` library, for other people's tokenizers."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import tokenizers

from zhtok.arms.encoder import Decoder, Encoder, LinesDecoder
from zhtok.arms.vocabulary import Vocabulary
from zhtok.bpe.byte_names import bytes_of, readable
from zhtok.text.arrays import Array, Texts, Tokens, batches, bounds_of, joined

_BATCH = 1 << 18
_OVERLAP, _AGREEING = 1 << 12, 8  # characters that two windows share, and tokens that must be equal


def _flat(rows: list[list[int]]) -> tuple[Array, Array]:
    bounds = bounds_of(np.fromiter(map(len, rows), np.int64, len(rows)))
    return np.fromiter(chain.from_iterable(rows), np.uint32, bounds[-1]), bounds


class OutsideEncoder(Encoder):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary, self._cut_with_offsets, shortcut=lambda: self._ids_of_string)
        self._definition = vocabulary.model["definition"]

    @cached_property
    def _library(self) -> tokenizers.Tokenizer:
        """Text that spells a special token stays text."""
        model = self._definition["model"]
        if model["type"] == "Unigram":  # it would find them among its pieces
            pieces = list(model["vocab"])
            for id in (id for id in self.vocabulary.special_ids if id < len(pieces)):
                pieces[id] = "\uffff\0" + pieces[id][0], pieces[id][1]
            model = model | {"vocab": pieces}
        library = tokenizers.Tokenizer.from_str(json.dumps(self._definition | {"model": model}))
        library.encode_special_tokens = True
        return library

    def _ids_of_string(self, text: str) -> list[int]:
        if len(text) > 2 * _BATCH:
            return self.ids(Texts.of([text]))[0].tolist()
        return list(self._library.encode(text, add_special_tokens=False).ids)

    def _at_once(self, texts: Texts) -> Tokens:
        encodings = self._library.encode_batch(texts.strings(), add_special_tokens=False)
        ids, bounds = _flat([encoding.ids for encoding in encodings])
        offsets = chain.from_iterable(encoding.offsets for encoding in encodings)
        spans = np.fromiter(chain.from_iterable(offsets), np.int32).reshape(-1, 2)
        return Tokens(ids, bounds, *spans.T + np.repeat(texts.bounds[:-1], np.diff(bounds)))

    def _window(self, chars: Array, start: int, width: int) -> Array:
        """Rows of id, start and end."""
        part = chars[start : start + width]
        tokens = self._at_once(Texts(part, np.array([0, len(part)])))
        return np.column_stack([tokens.ids, tokens.starts + start, tokens.ends + start]).astype(
            np.int32
        )

    def _in_windows(self, chars: Array) -> Tokens:
        """The library takes hundreds of bytes per character. So a long document is encoded in
        windows that overlap, and they are joined where their tokens agree."""
        done, start, width, taken = [], 0, _BATCH, 0
        rows = self._window(chars, start, width)
        while start + width < len(chars):
            # The next window starts with a token, and is trusted from the middle of the overlap.
            restart, middle = np.searchsorted(
                rows[:, 1], start + width - np.array([_OVERLAP, _OVERLAP // 2])
            )
            ours = rows[middle : middle + _AGREEING]
            if len(ours) == _AGREEING:
                following = self._window(chars, int(rows[restart, 1]), _BATCH)
                same = int(np.searchsorted(following[:, 1], ours[0, 1]))
                if np.array_equal(ours, following[same : same + _AGREEING]):
                    done.append(rows[taken:middle])
                    rows, start, width, taken = following, int(rows[restart, 1]), _BATCH, same
                    continue
            rows = self._window(chars, start, width := 2 * width)
        ids, starts, ends = np.concatenate([*done, rows[taken:]]).T
        return Tokens(ids.astype(np.uint32), np.array([0, len(ids)]), starts, ends)

    def _batches(self, texts: Texts) -> Iterator[tuple[Texts, int]]:
        """Each with its start. A long document is a batch of its own."""
        long = np.flatnonzero(texts.lengths > 2 * _BATCH)
        cuts = {0, *long, *long + 1, *(last for _, last in batches(texts.bounds, _BATCH))}
        for first, last in list(pairwise(sorted(cuts))) or [(0, 0)]:
            yield texts.between(first, last), int(texts.bounds[first])

    def _cut_with_offsets(self, texts: Texts, _word_ends: Array) -> Tokens:
        return Tokens.join(
            (self._in_windows(part.chars) if len(part) == 1 else self._at_once(part), start)
            for part, start in self._batches(texts)
        )

    def ids(self, texts: Texts, word_ends: Array | None = None) -> tuple[Array, Array]:
        def of_batch(part: Texts) -> tuple[Array, Array]:
            if len(part) == 1:
                return (tokens := self._in_windows(part.chars)).ids, tokens.bounds
            encodings = self._library.encode_batch_fast(part.strings(), add_special_tokens=False)
            return _flat([encoding.ids for encoding in encodings])

        return joined(of_batch(part) for part, _ in self._batches(texts))

    @cached_property
    def labels(self) -> list[str]:
        is_bytes = "ByteLevel" in json.dumps(self._definition["decoder"])
        return list(map(readable, self.spellings)) if is_bytes else self.vocabulary.tokens

    @cached_property
    def spellings(self) -> list[bytes]:
        model, decoder = self._definition["model"], json.dumps(self._definition["decoder"])
        added = {entry["id"] for entry in self._definition["added_tokens"]}

        def spell(id: int, token: str) -> bytes:
            if id in added:
                return token.encode()
            if "ByteLevel" in decoder:
                return bytes_of(token)
            if "ByteFallback" in decoder and re.fullmatch("<0x[0-9A-F]{2}>", token):
                return bytes.fromhex(token[3:5])
            token = token.removeprefix(model.get("continuing_subword_prefix") or "")
            token = token.removesuffix(model.get("end_of_word_suffix") or "")
            return (token.replace("▁", " ") if "\\u2581" in decoder else token).encode()

        return [spell(id, token) for id, token in enumerate(self.vocabulary.tokens)]

    def decoder(self, hidden: set[int]) -> Decoder:
        is_shown = {id: id not in hidden for id in range(len(self.vocabulary.tokens))}
        library = tokenizers.Tokenizer.from_str(json.dumps(self._definition))
        return lambda ids: library.decode([id for id in ids if is_shown[id]], False)

    def lines_decoder(self, hidden: set[int]) -> LinesDecoder:
        decode_row = self.decoder(hidden)

        def decode(ids: Array, bounds: Array) -> bytes:
            flat, rows = ids.tolist(), pairwise(bounds.tolist())
            return "".join([decode_row(flat[start:end]) + "\n" for start, end in rows]).encode()

        return decode
