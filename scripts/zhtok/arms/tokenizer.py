"""The interface that users get for every kind of arm."""

import os
import re
from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, Literal

import numpy as np

from zhtok.arms.encoder import Decoder, Encoder, StringEncoder, encoder_for
from zhtok.arms.vocabulary import Vocabulary, frame_of, separators_of
from zhtok.collector import collector_paused
from zhtok.errors import InputError
from zhtok.text.arrays import Array, Texts, batches, bounds_of, code_points, joined, positions_in
from zhtok.text.characters import normalized
from zhtok.text.rows import Padded, padded_rows

Allowed = Literal["all"] | Collection[str]

_CHARACTERS_A_TASK = 1 << 18
# Labels, names and prompts come again and again, and cost a call each however short they are.
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 32, 1 << 15


class Tokenizer:
    """Text never becomes a control id. One that the vocabulary lacks, like `cls_id`, is None."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._encoder = encoder_for(vocabulary)
        self._form = vocabulary.normalize
        self._ids_of_string: StringEncoder = self._first_string
        self._recent: dict[str, tuple[int, ...]] = {}
        self._decoders = _Decoders(self._encoder)
        self.kind, self.size = vocabulary.kind, len(vocabulary.tokens)
        roles = ("pad", "unk", "cls", "sep", "mask")
        self.pad_id, self.unk_id, self.cls_id, self.sep_id, self.mask_id = map(
            vocabulary.controls.get, roles
        )
        self.bos_id, self.eos_id = map(frame_of(vocabulary.controls).get, ("bos", "eos"))

    @cached_property
    def digest(self) -> str:
        return self._vocabulary.digest

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self._vocabulary,)

    def __repr__(self) -> str:
        return f"<zhtok.Tokenizer {self.kind}, {self.size} entries, {self.digest[:12]}>"

    def _first_string(self, text: str) -> list[int]:
        """The code for single strings is loaded only if it is wanted."""
        with collector_paused():
            encode, form = self._encoder.for_strings(), self._form
        self._ids_of_string = (lambda text: encode(normalized([text], form)[0])) if form else encode
        return self._ids_of_string(text)

    @cached_property
    def special_tokens(self) -> dict[str, int]:
        return {self._vocabulary.tokens[id]: id for id in sorted(self._vocabulary.special_ids)}

    def _frame(self, add_special: bool) -> tuple[list[int], list[int]]:
        ids = separators_of(self._vocabulary.controls) if add_special else {}
        if add_special and "eos" not in ids:
            raise InputError("This vocabulary has no [CLS] and [SEP] to add, and no end token.")
        return [ids["bos"]] if "bos" in ids else [], [ids["eos"]] if add_special else []

    def _with_special(
        self, texts: Iterable[str], allowed: Allowed, add_special: bool
    ) -> list[list[int]]:
        names = set(self.special_tokens if allowed == "all" else allowed)
        if isinstance(allowed, str) and allowed != "all":
            raise TypeError('allowed_special is "all", or a set of special tokens.')
        if unknown := names - self.special_tokens.keys():
            raise InputError(f"{unknown.pop()!r} is not a special token of this vocabulary.")
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
        split = [re.split(f"({pattern})", text) for text in texts]
        plain = iter(self.encode_batch([part for parts in split for part in parts[::2]]))
        rows, (before, after) = [], self._frame(add_special)
        for parts in split:
            row = before + next(plain)
            for name in parts[1::2]:
                row += [self.special_tokens[name], *next(plain)]
            rows.append(row + after)
        return rows

    def encode(
        self, text: str, add_special: bool = False, allowed_special: Allowed = ()
    ) -> list[int]:
        """`add_special` puts the start and end tokens around the text. Text that spells a special
        token is read as that token only if it is in `allowed_special`."""
        if allowed_special:
            return self._with_special([text], allowed_special, add_special)[0]
        if add_special:
            before, after = self._frame(add_special)
            return before + self.encode(text) + after
        if not isinstance(text, str):
            raise TypeError(f"Expected a string, not {type(text).__name__}. See encode_batch.")
        known = self._recent.get(text)
        if known:
            return list(known)
        ids = self._ids_of_string(text)
        if len(text) <= _LONGEST_REMEMBERED:
            if len(self._recent) >= _MOST_REMEMBERED:
                self._recent.clear()
            self._recent[text] = () if known is None else tuple(ids)  # kept from the second sight
        return ids

    def _in_parts(self, texts: Iterable[str], add_special: bool) -> Iterable[tuple[Array, Array]]:
        """Ids and bounds for consecutive parts of `texts`, made on all cores."""
        if isinstance(texts, str):
            raise TypeError("Expected a list of strings, not one string.")
        before, after = self._frame(add_special)
        strings = normalized(list(texts), self._form)
        bounds = bounds_of(np.fromiter(map(len, strings), np.int64, len(strings)))

        def encode(part: tuple[int, int]) -> tuple[Array, Array]:
            first, last = part
            chars = code_points("".join(strings[first:last]))
            ids, ends = self._encoder.ids(Texts(chars, bounds[first : last + 1] - bounds[first]))
            if add_special:
                places = np.repeat(
                    np.column_stack([ends[:-1], ends[1:]]), [len(before), len(after)], axis=1
                )
                ids = np.insert(ids, places.ravel(), np.tile(before + after, last - first))
                ends = ends + len(before + after) * np.arange(len(ends))
            return ids, ends

        parts = list(batches(bounds, _CHARACTERS_A_TASK))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        if len(parts) < 2 or cores == 1:
            yield from map(encode, parts)
            return
        yield encode(parts[0])  # tables that load on first use are then there for every thread
        with ThreadPoolExecutor(cores) as pool:
            yield from pool.map(encode, parts[1:])

    def encode_batch(
        self, texts: Iterable[str], add_special: bool = False, allowed_special: Allowed = ()
    ) -> list[list[int]]:
        if allowed_special and not isinstance(texts, str):
            return self._with_special(texts, allowed_special, add_special)
        rows = []
        with collector_paused():
            for ids, bounds in self._in_parts(texts, add_special):
                flat = self._python_ints.take(ids).tolist()
                rows += [flat[start:end] for start, end in pairwise(bounds.tolist())]
        return rows

    @cached_property
    def _python_ints(self) -> Array:
        """Sharing these is quicker than making an object a token."""
        return np.arange(self.size).astype(object)

    def encode_flat(self, texts: Iterable[str], add_special: bool = False) -> tuple[Array, Array]:
        """All ids in one array, and bounds: text `i` is `ids[bounds[i]:bounds[i + 1]]`."""
        return joined(self._in_parts(texts, add_special))

    def encode_padded(
        self, texts: Iterable[str], length: int | None = None, add_special: bool = False
    ) -> Padded:
        """A row a text, cut or padded to `length`, which by default is the longest row's."""
        ids, bounds = self.encode_flat(texts)
        frame = sum(map(len, self._frame(add_special)))
        width = int(np.diff(bounds).max(initial=0)) + frame if length is None else length
        if width < frame:
            raise InputError(f"length must be at least {frame}.")
        kept = np.minimum(np.diff(bounds), width - frame)
        padding = self.pad_id if self.pad_id is not None else self.eos_id or 0
        ids = ids[positions_in(bounds[:-1], kept)].astype(np.int64)
        return padded_rows(ids, kept, width, padding, self._frame(add_special))

    def pieces(self, text: str) -> list[str]:
        """The vocabulary's name for each token."""
        return [self._vocabulary.tokens[id] for id in self.encode(text)]

    def readable_pieces(self, text: str) -> list[str]:
        """As `pieces`, but byte-level tokens are text, with `<0xE4>` for a part of a character."""
        return [self._encoder.labels[id] for id in self.encode(text)]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """The start and end of each token, in the normalised text if the vocabulary normalises."""
        tokens = self._encoder.tokens(Texts.of(normalized([text], self._form)))
        return list(zip(tokens.starts.tolist(), tokens.ends.tolist(), strict=True))

    def word_ids(self, text: str, add_special: bool = False) -> list[int | None]:
        """For each token, the place of its word among those of `jieba.cut`; None for added ones.

        Words that share a token all count as the first of them, so that they are masked together.
        """
        from zhtok.words.token_words import token_words

        texts, (before, after) = Texts.of(normalized([text], self._form)), self._frame(add_special)
        words = token_words(self._encoder.tokens(texts), texts, self._vocabulary.user_words)
        return [None] * len(before) + words.tolist() + [None] * len(after)

    def decode(self, ids: Iterable[int] | Array, keep_special: bool = False) -> str:
        """The text, without padding, start and end tokens unless `keep_special` is set."""
        listed = ids if type(ids) is list else [*(ids.tolist() if hasattr(ids, "tolist") else ids)]
        try:
            return self._decoders[keep_special](listed)
        except (LookupError, OverflowError, TypeError):
            if not all(isinstance(id, Integral) for id in listed):
                raise TypeError("Expected one flat sequence of integer ids.") from None
            wrong = next(id for id in listed if not 0 <= id < self.size)
            raise InputError(f"Id {wrong} is not in this vocabulary of {self.size}.") from None


class _Decoders(dict[bool, Decoder]):
    """By `keep_special`, each made when it is first wanted."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def __missing__(self, keep_special: bool) -> Decoder:
        self[keep_special] = self._encoder.decoder(self._encoder.vocabulary.hidden(keep_special))
        return self[keep_special]
