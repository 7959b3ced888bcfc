"""Many documents, or their tokens, as a few flat arrays: the form that every kernel takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Marks = TypeVar("Marks", Array, Array | None)

CODE_POINTS = 0x110000


def code_points(text: str) -> Array:
    return np.array([text]).view(np.uint32)[: len(text)]


def string_of(chars: Array) -> str:
    return str(chars.data, "utf-32-le", "surrogatepass")


def bounds_of(lengths: Array) -> Array:
    """Where each of these consecutive stretches starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def positions_in(starts: Array, lengths: Array) -> Array:
    """Every position of every stretch, in order."""
    bounds = bounds_of(lengths)
    positions = np.repeat(starts - bounds[:-1], lengths)
    positions += np.arange(bounds[-1])
    return positions


def sums_within(values: Array, bounds: Array) -> Array:
    """The sum of `values` between each two bounds."""
    sums = np.zeros(len(bounds) - 1, np.float64 if values.dtype.kind == "f" else np.int64)
    filled = bounds[1:] > bounds[:-1]
    sums[filled] = np.add.reduceat(values, bounds[:-1][filled], dtype=sums.dtype)
    return sums


def batches(bounds: Array, size: int) -> Iterator[tuple[int, int]]:
    """Ranges of whole stretches, each of about `size` items."""
    cuts = np.searchsorted(bounds, np.arange(size, bounds[-1], size)).tolist()
    return pairwise(dict.fromkeys([0, *cuts, len(bounds) - 1]))


def joined(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Ids and their bounds by document, from those of consecutive batches."""
    listed = list(parts) or [(np.empty(0, np.uint32), np.zeros(1, np.int64))]
    if len(listed) == 1:
        return listed[0]
    lengths = np.concatenate([bounds[1:] - bounds[:-1] for _, bounds in listed])
    return np.concatenate([ids for ids, _ in listed]), bounds_of(lengths)


@dataclass(slots=True)
class Texts:
    """Document `i` is `chars[bounds[i]:bounds[i + 1]]`."""

    chars: Array  # uint32 code points
    bounds: Array  # int64, from 0

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        if len(strings) == 1:
            return cls(code_points(strings[0]), np.array([0, len(strings[0])]))
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        return cls(code_points("".join(strings)), bounds_of(lengths))

    @classmethod
    def join(cls, parts: Iterable["Texts"]) -> Self:
        listed = [Texts.of([]), *parts]
        lengths = np.concatenate([part.lengths for part in listed])
        return cls(np.concatenate([part.chars for part in listed]), bounds_of(lengths))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def strings(self) -> list[str]:
        whole = string_of(self.chars)
        return [whole[start:end] for start, end in pairwise(self.bounds.tolist())]

    def between(self, first: int, last: int) -> "Texts":
        bounds = self.bounds[first : last + 1]
        return Texts(self.chars[bounds[0] : bounds[-1]], bounds - bounds[0])

    def in_batches(self, size: int, marks: Marks) -> Iterator[tuple["Texts", Marks]]:
        """About `size` characters at a time, with their part of `marks`, which is by character."""
        for first, last in batches(self.bounds, size):
            own = slice(self.bounds[first], self.bounds[last])
            yield self.between(first, last), marks if marks is None else marks[own]

    def excerpts(self, starts: Array, lengths: Array) -> "Texts":
        return Texts(self.chars[positions_in(starts, lengths)], bounds_of(lengths))

    def select(self, documents: Array) -> "Texts":
        """The documents that an index or a mask names."""
        if documents.dtype == bool:
            edges = self.bounds[np.flatnonzero(np.diff(documents, prepend=False, append=False))]
            runs = [self.chars[start:end] for start, end in edges.reshape(-1, 2).tolist()]
            return Texts(
                np.concatenate([self.chars[:0], *runs]), bounds_of(self.lengths[documents])
            )
        starts = self.bounds[documents]
        return self.excerpts(starts, self.bounds[documents + 1] - starts)


@dataclass(slots=True)
class Tokens:
    """What every arm makes of `Texts`: ids, and the span of `Texts.chars` that each covers."""

    ids: Array  # uint32
    bounds: Array  # int64: document `i` is `ids[bounds[i]:bounds[i + 1]]`
    starts: Array
    ends: Array

    @classmethod
    def tiling(cls, ids: Array, bounds: Array, cuts: Array) -> Self:
        """Tokens that cover their text exactly once, token `i` from `cuts[i]` to `cuts[i + 1]`."""
        return cls(ids, bounds, cuts[:-1], cuts[1:])

    @classmethod
    def join(cls, parts: Iterable[tuple["Tokens", int]]) -> Self:
        """Of consecutive documents. Each part comes with the place where its text starts."""
        listed = list(parts)
        starts = np.concatenate([part.starts + np.int64(shift) for part, shift in listed])
        ends = np.concatenate([part.ends + np.int64(shift) for part, shift in listed])
        return cls(*joined((part.ids, part.bounds) for part, _ in listed), starts, ends)

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    def repeat(self, times: Array) -> "Tokens":
        """Each token so many times over; none drops it."""
        ids, starts, ends = (np.repeat(row, times) for row in (self.ids, self.starts, self.ends))
        return Tokens(ids, bounds_of(times)[self.bounds], starts, ends)


def document_ends(texts: Texts) -> Array:
    """1 at the last character of each document, and 0 elsewhere."""
    ends = np.zeros(len(texts.chars) + 1, np.uint8)
    ends[texts.bounds] = 1
    return ends[1:]


def isolate(word_ends: Array, chars: Array, is_alone: Array) -> Array:
    """Word ends with a cut on both sides of each character that `is_alone` marks."""
    alone = is_alone.take(chars)
    ends: Array = word_ends | alone
    ends[:-1] |= alone[1:]
    return ends
