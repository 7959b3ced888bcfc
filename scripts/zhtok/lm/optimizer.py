"""Muon for the body, and row-wise Adagrad for the embeddings that a step touches."""

import torch
from torch import Tensor, nn

from zhtok.lm.hardware import product_type
from zhtok.lm.model import Transformer

_MOMENTUM = 0.9
_EMBEDDING_RATE = 0.045
_DECAY_SHARE = 0.7  # of the steps, over which the rates fall to zero
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5  # as in torch.optim.Muon
_ADAM_SIZE = 0.2  # the usual root mean square of AdamW's update, so that its learning rates suit


def orthogonalized(matrices: Tensor) -> Tensor:
    """Each matrix with its singular values brought near 1.

    torch.optim.Muon does this a matrix at a time, and in bf16 even on a CPU that lacks it.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalized(matrices.mT).mT
    linear, cubic, quintic = _NEWTON_SCHULZ
    scaled = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    scaled = scaled.to(product_type(matrices.device))
    for _ in range(_ITERATIONS):
        gram = scaled @ scaled.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        scaled = torch.baddbmm(scaled, polynomial, scaled, beta=linear)
    return scaled


def decay(step: int, steps: int) -> float:
    return min(1, (1 - step / steps) / _DECAY_SHARE)


class Optimizer(nn.Module):
    """A module that holds the model, so that its `state_dict` is a whole checkpoint."""

    squares: Tensor  # by symbol: the sum over steps of its gradient's mean square

    def __init__(self, model: Transformer, learning_rate: float) -> None:
        super().__init__()
        self.model, self.learning_rate = model, learning_rate
        self.momenta = nn.ParameterList(map(torch.zeros_like, model.body.parameters()))
        self.register_buffer("squares", torch.zeros_like(model.bias))

    @torch.no_grad()
    def step(self, symbols: Tensor, rows: Tensor, scale: float) -> None:
        """`rows` came from `model.rows(symbols)`. `scale` multiplies both rates."""
        assert rows.grad is not None
        self.squares[symbols] += rows.grad.square().mean(1)
        rates = scale * _EMBEDDING_RATE / (self.squares[symbols].sqrt() + 1e-10)
        self.model.embeddings[symbols] = rows - rates[:, None] * rows.grad
        for weight, momentum in zip(self.model.body.parameters(), self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            rate = scale * self.learning_rate * _ADAM_SIZE * max(weight.shape[1:]) ** 0.5
            weight.sub_(orthogonalized(weight.grad.lerp(momentum, _MOMENTUM)), alpha=rate)
            weight.grad = None
