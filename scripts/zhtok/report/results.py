"""The comparison as tables that plots, sentences and the page all read."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from zhtok.config import OVERALL
from zhtok.config.evaluation import Evaluation
from zhtok.metrics.findings import MODEL_BITS, Comparison, Difference, Models, Row
from zhtok.report.style import styles_of


@dataclass
class Results:
    comparison: Comparison
    sample: dict[str, Any]
    settings: Evaluation
    corpus: list[dict[str, str]]  # corpus.csv
    models: Models | None

    @cached_property
    def arms(self) -> list[str]:
        return [arm.name for arm in self.comparison.arms]

    @cached_property
    def colours(self) -> dict[str, str]:
        return {arm: style["color"] for arm, style in styles_of(self.arms).items()}

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self._scores.values(), columns=Row._fields)

    @cached_property
    def _scores(self) -> dict[tuple[str, ...], Row]:
        rows = self.comparison.rows + (self.models.rows if self.models else [])
        return {row[:4]: row for row in rows}

    def score(self, metric: str, arm: str, source: str = OVERALL) -> Row:
        missing = Row(arm, source, metric, "", math.nan, math.nan, math.nan)
        return self._scores.get(missing[:4], missing)

    def value(self, metric: str, arm: str, source: str = OVERALL) -> float:
        return self.score(metric, arm, source).value

    def has_interval(self, metric: str, source: str) -> bool:
        return any(not math.isnan(self.score(metric, arm, source).low) for arm in self.arms)

    @cached_property
    def ranked_by(self) -> str:
        """The best metric at hand to rank the arms by. Models with no interval rank nothing."""
        if not self.models:
            return "bits_per_char"
        metric = "accuracy" if self.models.is_masked else MODEL_BITS
        usable = (each for each in (metric, "bits_per_char") if self.has_interval(each, OVERALL))
        return next(usable, metric)

    @property
    def ranking_models(self) -> Models | None:
        return None if self.ranked_by == "bits_per_char" else self.models

    @property
    def ranking_sign(self) -> int:
        """Makes lower better."""
        return -1 if self.ranked_by == "accuracy" else 1

    @property
    def ranking_characters(self) -> int:
        """The training text behind that metric."""
        if not (models := self.ranking_models):
            return self.sample["train_characters"]
        return max(run["train_characters"] for run in models.runs)

    @cached_property
    def corpus_characters(self) -> int:
        """Of the train split."""
        return sum(int(source["train_characters"]) for source in self.corpus)

    @property
    def thinly_scored(self) -> list[str]:
        """The corpus's sources that have too few scored documents for an interval."""
        if len(self.corpus) < 2 or self.ranked_by == "accuracy":
            return []
        names = (each["source"] for each in self.corpus if int(each["train_characters"]))
        return [name for name in names if not self.has_interval(self.ranked_by, name)]

    def table(self, index: str, **chosen: str) -> pd.DataFrame:
        """A column per arm, and a row for each value of `index`. Other keys default to overall."""
        rows = self.rows
        for key, wanted in ({"source": OVERALL, "part": ""} | chosen).items():
            rows = rows if key == index else rows[rows[key] == wanted]
        table = rows.pivot(index=index, columns="arm", values="value")
        return table.reindex(index=rows[index].unique(), columns=self.arms)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row per arm, and a column per metric."""
        return self.table("metric").T

    def breakdown(self, index: str, metric: str) -> pd.DataFrame:
        """A metric by `source` or by `part`, without the whole."""
        return self.table(index, metric=metric).drop(
            index=OVERALL if index == "source" else "", errors="ignore"
        )

    @cached_property
    def _differences(self) -> dict[tuple[str, ...], Difference]:
        found = self.comparison.differences + (self.models.differences if self.models else [])
        return {each[:4]: each for each in found}

    def difference(self, metric: str, source: str, arm: str, other: str) -> Difference | None:
        if found := self._differences.get((metric, source, other, arm)):
            verdict = {"higher": "lower", "lower": "higher"}.get(found.verdict, found.verdict)
            gaps = -found.difference, -found.high, -found.low
            return Difference(metric, source, arm, other, *gaps, verdict)
        return self._differences.get((metric, source, arm, other))

    @cached_property
    def families(self) -> list[list[str]]:
        """Arms that differ only in size, smallest first."""
        groups: dict[str, list[str]] = {}
        for arm in sorted(
            self.comparison.arms, key=lambda arm: self.overall["vocab_size"][arm.name]
        ):
            if {"size", "add"} & (options := arm.about["options"]).keys():
                groups.setdefault(repr((arm.kind, options | {"size": 0, "add": 0})), []).append(
                    arm.name
                )
        return [names for names in groups.values() if len(names) > 1]

    @cached_property
    def extensions(self) -> dict[str, pd.DataFrame]:
        """For each extended arm, characters per token by source (rows) and entries added."""
        rows = self.rows[self.rows["metric"] == "extended_chars_per_token"].astype({"part": int})
        return {
            str(arm): own.pivot(index="source", columns="part", values="value").reindex(
                own["source"].unique()
            )
            for arm, own in rows.groupby("arm", sort=False)
        }
