"""The recommendation in words, for `recommendation.csv`, the terminal and the page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from zhtok.metrics.findings import MARGINS, MODEL_BITS, MOST_LOSS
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
_OF_THOSE = "Of the arms that lose little or no text"
_ALONE = "There is no other arm to compare it with."
_LITTLE_TEXT = 1_000_000  # characters
_STUDY = "On two other corpora, that score's rank correlation with trained models was about 0.9."
_COLUMNS = (
    "vocab_size",
    "chars_per_token",
    "lost_char_rate",
    COST,
    "inference_flops_per_char",
    "embedding_share",
)
_SCORES = {
    "bits_per_char": "{:.3f} bits per character under n-gram models",
    MODEL_BITS: "{:.3f} bits per character under a trained transformer",
    "accuracy": "a mean accuracy of {:.1%} on the tasks",
}


def listed(names: Sequence[str], noun: str = "arms") -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} other {noun}"]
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
    def exceptions(self) -> list[tuple[str, str, str]]:
        """For each source or task with a pick of its own: its name, that arm, and why."""
        found = []
        for own in other_picks(self.ranking):
            (usual,) = (
                each for each in own.behind + own.lossy if each.arm == self.ranking.tied[0].arm
            )
            lost = own.results.value("lost_char_rate", usual.arm, own.source)
            arm, leader = own.tied[0].arm, own.leader.arm
            if usual in own.lossy:
                why = f"loses {lost:.2%}"
            else:
                why = f"is {Verdict(own).gap(usual, own.leader)}"
                why += f", and {arm} ties with {leader} at no more cost" * (arm != leader)
            found.append(
                (own.source, arm, f"For {own.source} alone, take {arm}: there {usual.arm} {why}.")
            )
        return found

    def _amount(self, value: float) -> str:
        is_accuracy = self.ranking.results.ranked_by == "accuracy"
        return f"{100 * value:z.1f}" if is_accuracy else f"{value:z.3f}"

    @property
    def _unit(self) -> str:
        return "points" if self.ranking.results.ranked_by == "accuracy" else "bits"

    @property
    def margin(self) -> str:
        return f"{self._amount(MARGINS[self.ranking.results.ranked_by])} {self._unit}"

    def _score(self, arm: Standing) -> str:
        return _SCORES[self.ranking.results.ranked_by].format(abs(arm.score))

    def gap(self, arm: Standing, other: Standing) -> str:
        results, found = self.ranking.results, self.ranking.gap(arm, other)
        assert found
        signed = found if found[0] >= 0 else (-found[0], -found[2], -found[1])
        gap, low, high = map(self._amount, signed)
        side = "behind" if found[0] >= 0 else "ahead of"
        once = " once cost is counted" * charges_for_cost(results)
        return f"{gap} {self._unit} {side} {other.arm}{once} (95% interval {low} to {high})"

    def _why_picked(self, pick: Standing) -> str:
        ranking = self.ranking
        if not self.runner_up:
            faithful = " that loses little or no text" * bool(ranking.lossy)
            return f"It is the only arm{faithful}."
        if not ranking.can_tell:
            return f"{_OF_THOSE}, it is the cheapest to train and run."
        if others := [each.arm for each in ranking.tied[1:]]:
            rank = "the cheapest" if pick.cost < ranking.tied[1].cost else "as cheap as any"
            return (
                f"The evidence cannot separate it from {listed(others)}, and it is {rank} of "
                f"them to train and run. It has {self._score(pick)}."
            )
        weighed = " for its cost" * charges_for_cost(ranking.results)
        return f"{_OF_THOSE}, it scores best{weighed}: {self._score(pick)}."

    def reason(self, arm: Standing) -> str:
        ranking, pick = self.ranking, self.pick
        lost = ranking.results.value("lost_char_rate", arm.arm)
        if arm in ranking.lossy or not pick:
            return f"It loses {lost:.2%} of the characters, and the limit is {MOST_LOSS:.1%}."
        if arm is pick:
            return self._why_picked(pick) + f" It loses {lost:.2%} of the characters." * (
                lost >= 5e-5
            )
        extra = round(arm.cost / pick.cost - 1, 3)
        cost = f"{abs(extra):.1%} {'more' if extra > 0 else 'less'}" if extra else "about the same"
        if not (ranking.can_tell and (found := ranking.gap(arm, pick))):
            return f"It costs {cost} to train and run."
        tie = ""
        if arm in ranking.tied and not ranking.is_clearly_behind(arm, pick):
            within = f", within the margin of {self.margin}"
            tie = ", which is no clear difference" if found[1] <= 0 <= found[2] else within
        return f"It is {self.gap(arm, pick)}{tie}. It costs {cost} to train and run."

    @property
    def _why_unsure(self) -> str:
        results = self.ranking.results
        if results.corpus_characters < FEWEST_CHARACTERS:
            return (
                f"The corpus is too small to tell: it has {results.corpus_characters:,} characters "
                f"of training text, and it takes {FEWEST_CHARACTERS:,}."
            )
        return (
            f"Too little text is held out to tell: it takes {FEWEST_DOCUMENTS} documents that do "
            "not repeat training text. Add text, or raise heldout or evaluation.heldout_chars."
        )

    @property
    def confidence(self) -> str:
        ranking, results = self.ranking, self.ranking.results
        if not self.pick:
            return (
                f"Every arm loses over {MOST_LOSS:.1%} of the characters. "
                "Add one that loses none, such as byte32k."
            )
        if not ranking.can_tell:
            return self._why_unsure
        if not self.runner_up:
            return "No other arm is within the limit on lost text." if ranking.lossy else _ALONE
        lead = "A tie, decided by cost" if ranking.tied[1:] else "A clear lead"
        if models := results.ranking_models:
            seen = f"saw up to {results.ranking_characters:,} characters"
            sentences = [f"{lead}, on small models that {seen}."]
            sentences += ["With one seed, the spread over seeds is unknown."] * (models.seeds == 1)
        else:
            sentences = [f"{lead}, on the n-gram score. {_STUDY}"]
            sentences.append(
                "The models of this run were tested on too few documents to rank the arms."
                if results.models
                else 'For better evidence, train models with the target "lm".'
            )
        if results.ranking_characters < _LITTLE_TEXT:
            sentences.append("So little training text is weak evidence.")
        if thin := results.thinly_scored:
            sentences.append(
                f"Too few documents are scored to rank the arms on {listed(thin, 'sources')}; "
                "raise heldout for more."
            )
        return " ".join(sentences)

    @property
    def table(self) -> list[dict[str, Any]]:
        """A row per arm, best first."""
        ranking, results = self.ranking, self.ranking.results
        arms = ranking.eligible + ranking.lossy
        return [
            {
                "arm": each.arm,
                "recommended": "true" if each is self.pick else "false",
                "reason": self.reason(each),
                "runner_up": self.runner_up.arm if self.runner_up and each is self.pick else "",
                "confidence": self.confidence if each is arms[0] else "",
                "best_for": "; ".join(name for name, arm, _ in self.exceptions if arm == each.arm),
                "best_for_reason": " ".join(
                    why for _, arm, why in self.exceptions if arm == each.arm
                ),
                "evidence": results.ranked_by,
                "score": abs(each.score),
                "charged_score": math.nan if each in ranking.lossy else abs(each.charged),
                **{column: results.value(column, each.arm) for column in _COLUMNS},
            }
            for each in arms
        ]
