"""Tokenizers for Chinese language models: load what the workflow built."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zhtok.arms.tokenizer import Tokenizer
    from zhtok.shards.dataset import PackedShards, Shards

__all__ = ["load", "open_shards"]


def load(path: str | os.PathLike[str]) -> "Tokenizer":
    """The tokenizer in a vocabulary folder, such as `results/vocab/bpe32k`."""
    from zhtok.arms.tokenizer import Tokenizer
    from zhtok.arms.vocabulary import read_vocabulary

    return Tokenizer(read_vocabulary(Path(path).expanduser()))


def open_shards(
    path: str | os.PathLike[str],
    tokenizer: "Tokenizer | None" = None,
    sequence_length: int | None = None,
) -> "Shards | PackedShards":
    """The documents of a split, such as `results/shards/bpe32k/train`.

    Given a tokenizer, refuses shards that were made with another vocabulary. Given a
    `sequence_length` too, serves sequences of that length, with an end token after each document.
    """
    from zhtok.errors import InputError
    from zhtok.shards.dataset import PackedShards, Shards

    shards = Shards(Path(path).expanduser(), tokenizer.digest if tokenizer else None)
    if sequence_length is None:
        return shards
    if tokenizer is None or tokenizer.eos_id is None or sequence_length < 1:
        raise InputError("Packing needs a tokenizer with an end token, and a length of 1 or more.")
    return PackedShards(shards, sequence_length, tokenizer.eos_id)
