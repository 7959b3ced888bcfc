"""The config of the comparison, and of the models that it trains."""

from dataclasses import dataclass
from typing import Annotated, Literal

from zhtok.config.sections import Count, Section, Within


@dataclass(frozen=True, kw_only=True)
class Evaluation(Section):
    train_chars: Annotated[int, Within(ge=1, le=500_000_000)] = 10_000_000
    heldout_chars: Annotated[int, Within(ge=1, le=100_000_000)] = 5_000_000
    model_parameters: Annotated[float, Within(ge=1, le=1e15)] = 3e8  # besides embeddings
    embedding_width: Count = 1024
    homophone_share: Annotated[float, Within(gt=0, le=1)] = 0.05
    resamples: Annotated[int, Within(ge=100)] = 1000

    def parameters(self, vocabulary_size: int) -> float:
        """Of the model that the user means to train, whose output layer shares the embeddings."""
        return self.model_parameters + vocabulary_size * self.embedding_width

    def training_flops(self, vocabulary_size: int) -> float:
        """For a token, in that model. The forward pass is a third of it."""
        return 6 * self.parameters(vocabulary_size)


@dataclass(frozen=True, kw_only=True)
class LanguageModel(Section):
    objective: Literal["causal", "masked"] = "causal"
    budget: Literal["text", "compute", "parameters"] = "text"
    train_chars: Count = 4_000_000
    heldout_chars: Count = 500_000
    seeds: Annotated[tuple[Annotated[int, Within(ge=0)], ...], Within(min_length=1)] = (1, 2)
    layers: Count = 3
    width: Count = 128
    heads: Count = 2
    context: Annotated[int, Within(ge=2)] = 128
    batch: Count = 16
    learning_rate: Annotated[float, Within(gt=0)] = 0.006
    hide: Literal["words", "characters"] = "words"
    task_epochs: Count = 3
    device: Literal["cpu", "cuda"] = "cpu"

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is no multiple of heads {self.heads}")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")
