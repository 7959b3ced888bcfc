"""Tokenizers for Chinese language models: load what the workflow built."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zhtok.arms.tokenizer import Tokenizer
    from zhtok.shards.dataset import Shards

__all__ = ["load", "open_shards"]


def load(path: str | os.PathLike[str]) -> "Tokenizer":
    """The tokenizer in a vocabulary folder, such as `results/vocab/bpe32k`."""
    from zhtok.arms.tokenizer import Tokenizer
    from zhtok.arms.vocabulary import read_vocabulary

    return Tokenizer(read_vocabulary(Path(path).expanduser()))


def open_shards(path: str | os.PathLike[str], tokenizer: "Tokenizer | None" = None) -> "Shards":
    """The documents of a split, such as `results/shards/bpe32k/train`.

    Given a tokenizer, refuses shards that were made with another vocabulary.
    """
    from zhtok.shards.dataset import Shards

    return Shards(Path(path).expanduser(), tokenizer.digest if tokenizer else None)
