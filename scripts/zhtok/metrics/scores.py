"""A score, and its interval from a bootstrap over documents that is paired across arms."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from zhtok.config import OVERALL
from zhtok.text.arrays import Array

FEWEST_DOCUMENTS = 20  # with fewer, a bootstrap is too sure of itself
_UNITS = 4093  # documents are resampled in this many groups, by hash; equal ones stay together


@dataclass
class Score:
    metric: str
    value: float
    source: str = OVERALL
    part: str = ""  # a character class, or an n-gram order
    resampled: Array | None = None  # the value in each resample


def interval(resampled: Array | None) -> tuple[float, float]:
    """The central 95%."""
    if resampled is None:
        return np.nan, np.nan
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(low), float(high)


@dataclass
class Documents:
    """A set of scored documents. Every arm gets the same resamples of it."""

    names: list[str]
    overall: list[str]  # the sources that make up the overall score
    sources: Array  # by document: an index into `names`
    hashes: Array  # by document: a hash of its content
    resamples: int

    @cached_property
    def slices(self) -> dict[str, Array]:
        """A mask of documents for the overall score and for each source that has any."""
        masks = {OVERALL: np.isin(self.sources, [self.names.index(name) for name in self.overall])}
        masks |= {name: self.sources == index for index, name in enumerate(self.names)}
        return {name: mask for name, mask in masks.items() if mask.any()}

    def _resampled(self, numerators: Array, denominators: Array, hashes: Array) -> Array | None:
        units = (hashes % np.uint64(_UNITS)).astype(np.intp)
        sums = np.column_stack(
            [np.bincount(units, values) for values in (numerators, denominators)]
        )
        sums = sums[np.unique(units)]
        if len(sums) < FEWEST_DOCUMENTS:
            return None
        totals = _draws(len(sums), self.resamples) @ sums
        return totals[:, 0] / np.maximum(totals[:, 1], 1)

    def ratio(
        self,
        metric: str,
        numerators: Array,
        denominators: Array,
        part: str = "",
        among: Array | bool = True,
        with_interval: bool = True,
    ) -> Iterator[Score]:
        """The ratio of two sums over documents, overall and for each source."""
        for source, mask in self.slices.items():
            chosen = mask & among
            if total := denominators[chosen].sum():
                score = Score(metric, float(numerators[chosen].sum() / total), source, part)
                if with_interval:
                    columns = (numerators[chosen], denominators[chosen], self.hashes[chosen])
                    score.resampled = self._resampled(*columns)
                yield score


@lru_cache(8)
def _draws(units: int, resamples: int) -> Array:
    """How often each resample draws each unit."""
    drawn = np.random.default_rng(0).integers(units, size=(resamples, units))
    drawn += np.arange(resamples)[:, None] * units
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)
