"""What is held equal across arms: the text, the compute, or the parameters."""

from dataclasses import replace
from typing import TypedDict

from zhtok.config.evaluation import Evaluation, LanguageModel


class ArmData(TypedDict):
    arm: str
    size: int  # of the vocabulary
    symbols: int  # with those that the model adds
    tokens: int  # of the training text, as a user's model would get it
    path: str  # of its `Examples`


def parameters(settings: LanguageModel, symbols: int) -> tuple[int, int]:
    """Of the embeddings, and of the body."""
    return symbols * settings.width, 12 * settings.layers * settings.width**2


def share_of_text(
    settings: LanguageModel, user_model: Evaluation, own: ArmData, rivals: list[ArmData]
) -> float:
    """Compute is counted in the user's model, since the probe's own is mostly its output layer."""
    if settings.budget != "compute":
        return 1
    cheapest = min(arm["tokens"] * user_model.training_flops(arm["size"]) for arm in [own, *rivals])
    return cheapest / (own["tokens"] * user_model.training_flops(own["size"]))


def widened(settings: LanguageModel, symbols: int, most_symbols: int) -> LanguageModel:
    """Under equal parameters, the width that comes closest to the largest vocabulary's model."""
    if settings.budget != "parameters":
        return settings
    wanted = sum(parameters(settings, most_symbols))
    widths = range(settings.width, settings.width + int(wanted**0.5) + 1, settings.heads)
    models = (replace(settings, width=width) for width in widths)
    return min(models, key=lambda model: abs(sum(parameters(model, symbols)) - wanted))
