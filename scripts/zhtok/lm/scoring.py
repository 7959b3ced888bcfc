"""The bits that a causal model spends on held-out text, by the full softmax."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from zhtok.config.evaluation import LanguageModel
from zhtok.lm.examples import HeldOut
from zhtok.lm.hardware import product_type, quick_products
from zhtok.lm.model import Transformer
from zhtok.text.arrays import Array, sums_within

_LOGITS = {"cpu": 1 << 19, "cuda": 1 << 26}  # at a time, whatever the vocabulary's size


def _bits(states: Tensor, targets: Tensor, embeddings: Tensor, bias: Tensor) -> Tensor:
    chunk = max(_LOGITS[states.device.type] // len(states), 1)
    states = states.to(embeddings.dtype)
    total = own = torch.full((len(states),), -math.inf, device=states.device)
    for first in range(0, len(bias), chunk):
        symbols = slice(first, first + chunk)
        logits = functional.linear(states, embeddings[symbols]).float().add_(bias[symbols])
        column = (targets - first).clamp(0, logits.shape[1] - 1)
        own = torch.where(targets >= first, logits.gather(1, column[:, None])[:, 0], own)
        total = torch.logaddexp(total, logits.logsumexp(1))
    return (total - own) / math.log(2)


@torch.no_grad()
def symbol_bits(model: Transformer, settings: LanguageModel, ids: Tensor, targets: Tensor) -> Array:
    """Each target is scored once. Windows overlap, so it has at least half a context before it."""
    context, stride = settings.context, settings.context // 2
    windows = 1 + max(-(-(len(ids) - context) // stride), 0)
    padding = context + (windows - 1) * stride - len(ids)
    rows = functional.pad(torch.stack([ids, targets]), (0, padding)).to(model.device).long()
    rows = rows.unfold(1, context, stride)
    is_new = torch.zeros(windows, context, dtype=torch.bool, device=model.device)
    is_new[0] = is_new[:, -stride:] = True
    embeddings, bits = model.embeddings.to(product_type(model.device)), []
    for (seen, wanted), chosen in zip(
        rows.split(settings.batch, 1), is_new.split(settings.batch), strict=True
    ):
        with quick_products(model.device):
            states = model.body(model.embeddings[seen], model.body.angles(context), None)
        bits.append(_bits(states[chosen], wanted[chosen], embeddings, model.bias))
    return torch.cat(bits)[: len(ids)].double().cpu().numpy()


def document_bits(model: Transformer, settings: LanguageModel, text: HeldOut, count: int) -> Array:
    """For each of the first `count` documents, with the bits that restore what the arm loses."""
    sequences, bounds = text.sequences, text.sequences.bounds[: count + 1]
    ids, targets = (
        torch.from_numpy(row[: bounds[-1]]) for row in (sequences.ids, sequences.targets)
    )
    return sums_within(symbol_bits(model, settings, ids, targets), bounds) + text.lost_bits[:count]
