"""The comparison as tables that plots, sentences and the page all read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from zhtok.config import OVERALL
from zhtok.config.evaluation import Evaluation
from zhtok.metrics.findings import Comparison, Difference, Row
from zhtok.report.style import styles_of


@dataclass
class Results:
    comparison: Comparison
    sample: dict[str, Any]
    settings: Evaluation
    corpus: list[dict[str, str]]  # corpus.csv
    models: pd.DataFrame | None  # lm.csv

    @cached_property
    def arms(self) -> list[str]:
        return [arm.name for arm in self.comparison.arms]

    @cached_property
    def colours(self) -> dict[str, str]:
        return {arm: style["color"] for arm, style in styles_of(self.arms).items()}

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.DataFrame(self.comparison.rows, columns=Row._fields)

    def table(self, index: str, column: str = "value", **chosen: str) -> pd.DataFrame:
        """A column an arm, and a row for each value of `index`. Other keys default to overall."""
        rows = self.rows
        for key, wanted in ({"source": OVERALL, "part": ""} | chosen).items():
            rows = rows if key == index else rows[rows[key] == wanted]
        table = rows.pivot(index=index, columns="arm", values=column)
        return table.reindex(index=rows[index].unique(), columns=self.arms)

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row an arm, and a column a metric."""
        return self.table("metric").T

    def breakdown(self, index: str, metric: str) -> pd.DataFrame:
        """A metric by `source` or by `part`, without the whole."""
        return self.table(index, metric=metric).drop(
            index=OVERALL if index == "source" else "", errors="ignore"
        )

    def difference(self, metric: str, arm: str, other: str) -> Difference | None:
        for found in self.comparison.differences:
            if (found.metric, found.source) == (metric, OVERALL) and {found.arm, found.other} == {
                arm,
                other,
            }:
                return found
        return None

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
        """For each extended arm, characters a token: a row a source, a column for entries added."""
        rows = self.rows[self.rows["metric"] == "extended_chars_per_token"].astype({"part": int})
        return {
            str(arm): own.pivot(index="source", columns="part", values="value").reindex(
                own["source"].unique()
            )
            for arm, own in rows.groupby("arm", sort=False)
        }
