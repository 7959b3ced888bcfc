"""What a metric is given, and the list of metrics."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from zhtok.arms.encoder import Encoder
from zhtok.config.evaluation import Evaluation
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.references import Gold, Labelled
from zhtok.metrics.scored_text import Sample
from zhtok.metrics.scores import Score
from zhtok.shards.megatron import read_shard
from zhtok.text.arrays import Array


@dataclass
class Evidence:
    name: str
    encoder: Encoder
    settings: Evaluation
    sample: Sample
    train_shards: list[Path] | None  # None: the arm does not encode the corpus
    gold: Gold | None
    labelled: Labelled | None

    @property
    def size(self) -> int:
        return len(self.encoder.vocabulary.tokens)

    @cached_property
    def scored(self) -> Encoded:
        """The held-out text."""
        return Encoded(self.encoder, self.sample.scored)

    @property
    def counted_share(self) -> float:
        """Of the train split, which `train_counts` covers."""
        return self.sample.train_share if self.train_shards is None else 1.0

    @cached_property
    def train_counts(self) -> Array:
        """By id, over the whole train split; or over the sample of it, if there are no shards."""
        if self.train_shards is None:
            return np.bincount(self.encoder.ids(self.sample.train)[0], minlength=self.size)
        counts = np.zeros(self.size, np.int64)
        for shard in self.train_shards:
            ids, _ = read_shard(shard)
            for start in range(0, len(ids), 1 << 18):
                counts += np.bincount(ids[start : start + (1 << 18)], minlength=self.size)
        return counts

    @cached_property
    def is_entry(self) -> Array:
        """By id: no special token."""
        return ~np.isin(np.arange(self.size), list(self.encoder.vocabulary.special_ids))


Metric = Callable[[Evidence], Iterable[Score]]
METRICS: dict[str, Metric] = {}


def metric(function: Metric) -> Metric:
    """Its scores go to `metrics/<its name>.csv`, and the overall ones to `summary.csv` too."""
    METRICS[function.__name__] = function
    return function
