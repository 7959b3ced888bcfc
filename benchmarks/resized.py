"""A resized model's loss on Chinese, beside the same model with random new rows.

./run --extra resize --with transformers benchmarks/resized.py OLD_MODEL RESIZED_MODEL chinese.txt
"""

import math
import sys
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from timing import read_lines

DOCUMENTS, CHARACTERS = 40, 200
ENGLISH = (
    "The committee met on Tuesday and agreed to publish its report before the end of the year."
)


def bits_per_character(model: Any, tokenizer: Any, texts: list[str]) -> float:
    nats = 0.0
    for text in texts:
        ids = torch.tensor([[tokenizer.eos_token_id, *tokenizer(text).input_ids]])
        nats += model(ids, labels=ids).loss.item() * (ids.shape[1] - 1)
    return nats / math.log(2) / sum(map(len, texts))


@torch.no_grad()
def main(old_name: str, new_name: str, path: str) -> None:
    lines = [line for line in read_lines(path) if len(line) >= CHARACTERS]
    texts = [line[:CHARACTERS] for line in lines[:: len(lines) // DOCUMENTS][:DOCUMENTS]]
    old, new = (
        AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        for name in (old_name, new_name)
    )
    base, extended = map(AutoTokenizer.from_pretrained, (old_name, new_name))
    ids, size = torch.tensor([extended(ENGLISH).input_ids]), len(base)
    print(
        "largest change of an old logit:",
        (new(ids).logits[..., :size] - old(ids).logits[..., :size]).abs().max().item(),
    )
    print(f"old model: {bits_per_character(old, base, texts):.2f} bits per character")
    print(f"mean rows: {bits_per_character(new, extended, texts):.2f}")
    table = new.get_input_embeddings().weight
    for spread in (new.config.initializer_range, table[:size].std().item()):
        table[size:].normal_(0, spread, generator=torch.Generator().manual_seed(0))
        print(f"random rows of spread {spread:.3f}: {bits_per_character(new, extended, texts):.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
