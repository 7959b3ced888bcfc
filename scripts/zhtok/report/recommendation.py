"""The rule that picks one arm. docs/recommendation.md states it in words."""

import math
from dataclasses import dataclass, field

from zhtok.config import OVERALL
from zhtok.metrics.findings import MARGINS, MOST_LOSS
from zhtok.report.results import Results

# Of the bits, for each doubling of FLOPs per character. Loss is taken to go as compute ** -0.05.
DOUBLING_CHARGE = 0.035
FEWEST_CHARACTERS = 100_000  # in the train split, for scores to tell arms apart
COST = "training_flops_per_char"


@dataclass
class Standing:
    """One arm's place. Scores are signed so that lower is better."""

    arm: str
    cost: float
    score: float = math.nan
    charge: float = 0  # for its cost

    @property
    def charged(self) -> float:
        return self.score + self.charge


@dataclass
class Ranking:
    """The arms on one source, or overall. The first of `tied` is the pick."""

    results: Results
    source: str
    tied: list[Standing] = field(default_factory=list)  # with the best score, cheapest first
    behind: list[Standing] = field(default_factory=list)
    lossy: list[Standing] = field(default_factory=list)  # least loss first
    can_tell: bool = False

    @property
    def eligible(self) -> list[Standing]:
        """The pick, then the others by their scores."""
        others = self.tied[1:] + self.behind
        return self.tied[:1] + sorted(others, key=lambda each: each.charged if self.can_tell else 0)

    @property
    def leader(self) -> Standing:
        return min(self.tied, key=lambda each: each.charged)

    def gap(self, arm: Standing, other: Standing) -> tuple[float, float, float] | None:
        """How much worse `arm` is than `other` after the charge for cost, with its interval."""
        found = self.results.difference(self.results.ranked_by, self.source, arm.arm, other.arm)
        if found is None:
            return None
        sign, charge = self.results.ranking_sign, arm.charge - other.charge
        low, high = sorted((sign * found.low, sign * found.high))
        return arm.charged - other.charged, low + charge, high + charge

    def is_clearly_behind(self, arm: Standing, other: Standing) -> bool:
        gap = self.gap(arm, other)
        return gap is not None and gap[1] > 0 and gap[0] > MARGINS[self.results.ranked_by]


def charges_for_cost(results: Results) -> bool:
    """Not under equal compute, which has charged for it; nor on tasks, where no rate is known."""
    models = results.ranking_models
    return not (models and (models.is_masked or models.runs[0]["budget"] == "compute"))


def rank(results: Results, source: str = OVERALL) -> Ranking:
    # A task is no source of the corpus, so it takes the corpus's costs and losses.
    corpus = OVERALL if results.ranked_by == "accuracy" else source

    def loss(each: Standing) -> float:
        return max(results.value("lost_char_rate", each.arm, key) for key in (OVERALL, corpus))

    arms = [
        Standing(
            arm,
            results.value(COST, arm, corpus),
            results.ranking_sign * results.value(results.ranked_by, arm, source),
        )
        for arm in results.arms
    ]
    kept = sorted((each for each in arms if loss(each) <= MOST_LOSS), key=lambda each: each.cost)
    ranking = Ranking(results, source, tied=kept)
    ranking.lossy = sorted((each for each in arms if loss(each) > MOST_LOSS), key=loss)
    ranking.can_tell = (
        results.has_interval(results.ranked_by, source)
        and results.corpus_characters >= FEWEST_CHARACTERS
    )
    if kept and ranking.can_tell:
        rate = DOUBLING_CHARGE * min(each.score for each in kept) * charges_for_cost(results)
        for each in kept:
            each.charge = rate * math.log2(each.cost / kept[0].cost)
        ranking.behind = [each for each in kept if ranking.is_clearly_behind(each, ranking.leader)]
        ranking.tied = [each for each in kept if each not in ranking.behind]
    return ranking


def other_picks(overall: Ranking) -> list[Ranking]:
    """The sources or tasks where the overall pick is clearly behind, or loses too much text."""
    results = overall.results
    rankings = (
        rank(results, name) for name in results.breakdown("source", results.ranked_by).index
    )
    return [
        own
        for own in rankings
        if own.tied and overall.tied[0].arm not in [each.arm for each in own.tied]
    ]
