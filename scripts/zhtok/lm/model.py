"""A causal transformer with pre-norm blocks, whose output layer shares the embeddings."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhtok.config.evaluation import LanguageModel

_INITIAL_SCALE = 0.02


def flops_per_token(settings: LanguageModel, symbols: int) -> int:
    """Forward and backward, through the blocks' weights, causal attention and the output layer."""
    weights = 12 * settings.layers * settings.width**2 + symbols * settings.width
    return 6 * (weights + settings.layers * settings.context * settings.width)


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.before_attention = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width, bias=False)
        self.after_attention = nn.Linear(width, width, bias=False)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width, bias=False),
            nn.GELU(),
            nn.Linear(4 * width, width, bias=False),
        )

    def forward(self, states: Tensor) -> Tensor:
        projected = self.query_key_value(self.before_attention(states))
        query, key, value = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        states = states + self.after_attention(attended.transpose(1, 2).flatten(2))
        return states + self.feed_forward(states)


class Transformer(nn.Module):
    def __init__(self, settings: LanguageModel, symbols: int) -> None:
        super().__init__()
        self.positions = nn.Embedding(settings.context, settings.width)
        self.blocks = nn.Sequential(
            *(Block(settings.width, settings.heads) for _ in range(settings.layers))
        )
        self.norm = nn.LayerNorm(settings.width)
        self.embedding = nn.Embedding(symbols, settings.width)
        self.bias = nn.Parameter(torch.zeros(symbols))

    def initialize(self, seed: int, counts: Tensor) -> None:
        """Embeddings are drawn last, so that one seed gives every arm the same blocks."""
        generator = torch.Generator().manual_seed(seed)
        for module in self.modules():
            if isinstance(module, nn.Linear | nn.Embedding):
                nn.init.normal_(module.weight, std=_INITIAL_SCALE, generator=generator)
        # Starting from token frequencies spares large vocabularies the steps to learn them.
        self.bias.data = ((counts + 0.5) / (counts + 0.5).sum()).log().float()

    @property
    def embedding_parameters(self) -> int:
        return self.embedding.weight.numel() + self.bias.numel()

    @property
    def other_parameters(self) -> int:
        return sum(each.numel() for each in self.parameters()) - self.embedding_parameters

    def forward(self, ids: Tensor) -> Tensor:
        """The state at each position, from which the next symbol is predicted."""
        states = self.embedding(ids) + self.positions.weight[: ids.shape[1]]
        return self.norm(self.blocks(states))

    def bits(self, states: Tensor, targets: Tensor) -> Tensor:
        logits = functional.linear(states, self.embedding.weight, self.bias)
        return functional.cross_entropy(logits.float(), targets, reduction="none") / math.log(2)
