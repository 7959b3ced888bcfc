"""What the metrics hand on: first for one arm, then for all."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from zhtok.metrics.scores import Score

# Choices of smoothing move bits per character by about this much, which no interval shows.
MARGINS = {"bits_per_char": 0.03}
UNCLEAR = "no clear difference"


@dataclass
class Measured:
    name: str
    kind: str
    about: dict[str, Any]  # from its arm.json
    scores: dict[str, list[Score]]  # by table
    notable: dict[str, list[str]]  # a few entries of each sort that the audit looks for
    examples: list[list[tuple[str, int, bool]]]  # stretches of text: tokens spent, and whether lost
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
