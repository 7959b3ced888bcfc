"""The config of the comparison, and of the models that it trains."""

from dataclasses import dataclass
from typing import Annotated, Literal

from zhtok.config.sections import Count, Section, Within


@dataclass(frozen=True, kw_only=True)
class Evaluation(Section):
    train_chars: Annotated[int, Within(ge=1, le=500_000_000)] = 10_000_000
    heldout_chars: Annotated[int, Within(ge=1, le=100_000_000)] = 5_000_000
    embedding_width: Count = 1024
    resamples: Annotated[int, Within(ge=100)] = 1000


@dataclass(frozen=True, kw_only=True)
class LanguageModel(Section):
    budget: Literal["text", "compute"] = "text"
    train_chars: Count = 400_000
    seeds: Annotated[tuple[Annotated[int, Within(ge=0)], ...], Within(min_length=1)] = (1, 2)
    layers: Count = 2
    width: Count = 64
    heads: Count = 2
    context: Annotated[int, Within(ge=2)] = 128
    batch: Count = 8
    learning_rate: Annotated[float, Within(gt=0)] = 0.006
    device: Literal["cpu", "cuda"] = "cpu"

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is no multiple of heads {self.heads}")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")
