"""A small transformer whose output layer shares the embeddings. It is causal or bidirectional."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhtok.config.evaluation import LanguageModel

_EMBEDDING_SCALE = 0.02
_ROTARY_BASE = 1000
_MLP_RATIO = 4


def _normalized(states: Tensor) -> Tensor:
    return functional.rms_norm(states, states.shape[-1:], eps=1e-6)


def _rotated(heads: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    pairs = cosines.shape[-1]
    first, second, odd_one = heads.tensor_split([pairs, 2 * pairs], -1)
    turned = first * cosines + second * sines, second * cosines - first * sines
    return torch.cat([*turned, odd_one][: 2 + heads.shape[-1] % 2], -1)


class Body(nn.Module):
    """Pre-norm blocks. Each weight is stacked over the layers, so one call updates them all."""

    def __init__(self, settings: LanguageModel, generator: torch.Generator) -> None:
        super().__init__()
        self.heads, layers, width = settings.heads, settings.layers, settings.width

        def weight(rows: int, columns: int, scale: float) -> nn.Parameter:
            drawn = torch.randn(layers, rows, columns, generator=generator)
            return nn.Parameter(drawn * scale / columns**0.5)

        # The two that write to the residual stream start at zero.
        self.query_key_value = weight(3 * width, width, 0.5)
        self.after_attention = weight(width, width, 0)
        self.widening = weight(_MLP_RATIO * width, width, 0.5)
        self.narrowing = weight(width, _MLP_RATIO * width, 0)

    def angles(self, length: int) -> tuple[Tensor, Tensor]:
        """The cosines and sines of rotary positions."""
        pairs = self.narrowing.shape[1] // self.heads // 2
        steps = torch.arange(max(length, pairs), device=self.narrowing.device)
        angles = steps[:length, None] * _ROTARY_BASE ** (-steps[:pairs] / pairs)
        return angles.cos(), angles.sin()

    def forward(
        self, embedded: Tensor, angles: tuple[Tensor, Tensor], visible: Tensor | None
    ) -> Tensor:
        """`visible` says which positions of each row may be seen. None: those that came before."""
        states = _normalized(embedded)
        mask = None if visible is None else visible[:, None, None]
        layers = zip(*(each.unbind() for each in self.parameters()), strict=True)
        for query_key_value, after_attention, widening, narrowing in layers:
            projected = functional.linear(_normalized(states), query_key_value)
            query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
            query, key = (_rotated(_normalized(each), *angles) for each in (query, key))
            attended = functional.scaled_dot_product_attention(
                query, key, value, mask, is_causal=mask is None
            )
            states = states + functional.linear(
                attended.transpose(1, 2).flatten(2), after_attention
            )
            hidden = functional.linear(_normalized(states), widening).relu()
            states = states + functional.linear(hidden * hidden, narrowing)
        return _normalized(states)


class Transformer(nn.Module):
    """The embeddings are no parameter of autograd's: a step takes out only the rows it needs."""

    embeddings: Tensor
    bias: Tensor

    def __init__(self, settings: LanguageModel, frequencies: Tensor) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(settings.seeds[0])
        self.body = Body(settings, generator)  # first, so that a seed gives every arm the same one
        drawn = torch.randn(len(frequencies), settings.width, generator=generator)
        self.register_buffer("embeddings", drawn * _EMBEDDING_SCALE)
        # Fixed at the tokens' frequencies, which spares large vocabularies the steps to learn them.
        self.register_buffer("bias", frequencies.log().float())

    @property
    def device(self) -> torch.device:
        return self.bias.device

    def rows(self, symbols: Tensor) -> Tensor:
        """A copy of these symbols' embeddings, which gets a gradient."""
        return self.embeddings[symbols].requires_grad_()
