"""The bits that a model spends on each symbol of a stream."""

import torch
from torch import Tensor

from zhtok.config.evaluation import LanguageModel
from zhtok.lm.model import Transformer


def precision(device: str) -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=device == "cuda")


@torch.no_grad()
def symbol_bits(model: Transformer, settings: LanguageModel, stream: Tensor, start: int) -> Tensor:
    """Each symbol is scored once. Windows overlap, so it has at least half a context before it."""
    context, stride = settings.context, settings.context // 2
    windows = 1 + max(-(-(len(stream) - context) // stride), 0)
    padded = torch.full((1 + context + (windows - 1) * stride,), start, device=settings.device)
    padded[1 : 1 + len(stream)] = stream
    rows = padded.unfold(0, context + 1, stride)
    is_new = torch.zeros(windows, context, dtype=torch.bool, device=settings.device)
    is_new[0] = is_new[:, -stride:] = True
    bits = []
    for batch, chosen in zip(rows.split(settings.batch), is_new.split(settings.batch), strict=True):
        with precision(settings.device):
            bits.append(model.bits(model(batch[:, :-1])[chosen], batch[:, 1:][chosen]))
    return torch.cat(bits)[: len(stream)].double().cpu()
