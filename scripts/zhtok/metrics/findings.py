"""What the metrics hand on: first for one arm, then for all."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from zhtok.metrics.scores import Score

HEADLINE_ORDERS = (2, 3)  # of the n-gram models whose bits are averaged; docs/evidence.md says why
MOST_LOSS = 0.005  # of the characters, for an arm that may be recommended
MODEL_BITS = "model_bits_per_char"
# What no interval shows: choices of smoothing, and the noise that a seed or two leave unseen.
MARGINS = {"bits_per_char": 0.03, MODEL_BITS: 0.02, "accuracy": 0.005}
UNCLEAR = "no clear difference"

Cut = list[tuple[str, int, bool]]  # stretches of a text: tokens spent, and whether it is lost


@dataclass
class Measured:
    name: str
    kind: str
    about: dict[str, Any]  # from its arm.json
    scores: dict[str, list[Score]]  # by table
    notable: dict[str, list[str]]  # a few entries of each sort that the audit looks for
    examples: list[Cut]
    losses: list[Cut]  # the text around its most frequent losses
    entries: list[bytes]


class Row(NamedTuple):
    arm: str
    source: str
    metric: str
    part: str
    value: float
    low: float
    high: float


class Difference(NamedTuple):
    """`arm` minus `other`."""

    metric: str
    source: str
    arm: str
    other: str
    difference: float
    low: float
    high: float
    verdict: str


@dataclass
class Comparison:
    arms: list[Measured]
    rows: list[Row]
    differences: list[Difference]
    overlaps: list[
        tuple[str, str, int, float]
    ]  # arm, other, shared entries, their share of the arm


@dataclass
class Models:
    """What the target `lm` adds to a comparison."""

    runs: list[dict[str, Any]]  # lm.csv
    rows: list[Row]
    differences: list[Difference]
    agreement: list[dict[str, Any]]  # lm_agreement.csv

    @property
    def is_masked(self) -> bool:
        return self.runs[0]["objective"] == "masked"

    @property
    def seeds(self) -> int:
        return len({run["seed"] for run in self.runs})
