"""The recommendation in words, for `recommendation.csv`, the terminal and the page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from zhtok.metrics.findings import HEADLINE_ORDER, MOST_LOSS
from zhtok.metrics.scores import FEWEST_DOCUMENTS
from zhtok.report.recommendation import (
    COST,
    FEWEST_CHARACTERS,
    Ranking,
    Standing,
    charges_for_cost,
    other_picks,
)

_MOST_NAMED = 5
_SHORT_RUN = 1_000_000  # characters
_COLUMNS = (
    "vocab_size",
    "chars_per_token",
    "lost_char_rate",
    COST,
    "inference_flops_per_char",
    "embedding_share",
)
_SCORES = {
    "bits_per_char": f"{{:.3f}} bits per character under an n-gram model of order {HEADLINE_ORDER}",
    "model_bits_per_char": "{:.3f} bits per character under a trained transformer",
    "accuracy": "a mean accuracy of {:.1%} on the tasks",
}


def listed(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} other arms"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


@dataclass
class Verdict:
    ranking: Ranking

    @property
    def pick(self) -> Standing | None:
        return next(iter(self.ranking.eligible), None)

    @property
    def runner_up(self) -> Standing | None:
        return next(iter(self.ranking.eligible[1:]), None)

    @cached_property
    def other_picks(self) -> dict[str, str]:
        return other_picks(self.ranking)

    def _score(self, arm: Standing) -> str:
        return _SCORES[self.ranking.results.evidence].format(abs(arm.score))

    def _gap(self, arm: Standing, other: Standing) -> str:
        results, found = self.ranking.results, self.ranking.gap(arm, other)
        assert found
        gap, low, high = found if found[0] >= 0 else (-found[0], -found[2], -found[1])
        scale, unit, digits = (
            (100, "points", 1) if results.evidence == "accuracy" else (1, "bits", 3)
        )
        gap_text, low_text, high_text = (f"{scale * x:z.{digits}f}" for x in (gap, low, high))
        side = "behind" if found[0] >= 0 else "ahead of"
        once = " once cost is counted" * charges_for_cost(results)
        return (
            f"{gap_text} {unit} {side} {other.arm}{once} (95% interval {low_text} to {high_text})"
        )

    def _why_picked(self, pick: Standing) -> str:
        ranking = self.ranking
        if not self.runner_up:
            return f"It is the only arm{' that keeps the text' * bool(ranking.lossy)}."
        if not ranking.can_tell:
            return "Of the arms that keep the text, it is the cheapest to train and run."
        if others := [each.arm for each in ranking.tied[1:]]:
            rank = "the cheapest" if pick.cost < ranking.tied[1].cost else "as cheap as any"
            return (
                f"The evidence cannot separate it from {listed(others)}, and it is {rank} of "
                f"them to train and run. It has {self._score(pick)}."
            )
        weighed = " for its cost" * charges_for_cost(ranking.results)
        return f"Of the arms that keep the text, it scores best{weighed}: {self._score(pick)}."

    def reason(self, arm: Standing) -> str:
        ranking, pick = self.ranking, self.pick
        if arm in ranking.lossy or not pick:
            lost = ranking.results.value("lost_char_rate", arm.arm)
            return f"It loses {lost:.2%} of the characters, and the limit is {MOST_LOSS:.1%}."
        if arm is pick:
            return self._why_picked(pick)
        extra = arm.cost / pick.cost - 1
        cost = f"{abs(extra):.1%} {'more' if extra > 0 else 'less'}" if extra else "the same"
        if not ranking.can_tell:
            return f"It costs {cost} to train and run."
        is_tied = ", which is no clear difference" * (arm in ranking.tied)
        return f"It is {self._gap(arm, pick)}{is_tied}. It costs {cost} to train and run."

    @property
    def confidence(self) -> str:
        ranking, results = self.ranking, self.ranking.results
        if not self.pick:
            return (
                f"Every arm loses over {MOST_LOSS:.1%} of the characters. "
                "Add one that loses none, such as byte32k."
            )
        if not self.runner_up:
            return "There is no other arm to compare it with."
        if not ranking.can_tell:
            if not (results.models or results.sample["is_held_out"]):
                return "Not sure: no text is held out, so there is too little evidence to tell."
            return (
                "Not sure: the corpus is too small to tell. That takes "
                f"{FEWEST_CHARACTERS:,} characters of training text, and {FEWEST_DOCUMENTS} "
                "held-out documents that do not repeat it."
            )
        lead = "A tie, decided by cost" if ranking.tied[1:] else "A clear lead"
        if not results.models:
            return (
                f"{lead}, on a cheap score that follows trained models well but not exactly. "
                "The target `lm` trains models, which are better evidence."
            )
        seeds = len(results.models.runs) // len(results.arms)
        sentences = [
            f"{lead}, on small models that saw up to {results.evidence_characters:,} characters."
        ]
        if seeds == 1:
            sentences.append("One seed shows no spread over seeds.")
        if results.evidence_characters < _SHORT_RUN:
            sentences.append("So short a run is weak evidence, and favours long tokens.")
        return " ".join(sentences)

    @property
    def table(self) -> list[dict[str, Any]]:
        """A row an arm, best first."""
        ranking, results = self.ranking, self.ranking.results
        arms = ranking.eligible + ranking.lossy
        return [
            {
                "arm": each.arm,
                "recommended": "true" if each is self.pick else "false",
                "reason": self.reason(each),
                "runner_up": self.runner_up.arm if self.runner_up and each is self.pick else "",
                "confidence": self.confidence if each is arms[0] else "",
                "best_for": "; ".join(
                    name for name, arm in self.other_picks.items() if arm == each.arm
                ),
                "evidence": results.evidence,
                "score": abs(each.score),
                "charged_score": math.nan if each in ranking.lossy else abs(each.charged),
                **{column: results.value(column, each.arm) for column in _COLUMNS},
            }
            for each in arms
        ]
