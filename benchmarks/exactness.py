"""Outside tokenizers' ids against their own libraries', on all of some text.

./run benchmarks/exactness.py qwen.tiktoken:qwen openai-community/gpt2 --text chinese.txt code/
"""

import argparse
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import numpy as np
import tiktoken
import tokenizers
from tiktoken.load import load_tiktoken_bpe

from timing import read_documents
from zhtok.arms.kinds import pretrained
from zhtok.arms.tokenizer import Tokenizer
from zhtok.splits.patterns import SPLITS

_AT_A_TIME = 5000


def library(source: str, split: str) -> Callable[[list[str]], list[list[int]]]:
    if split:
        ranks, (pattern,) = load_tiktoken_bpe(source), SPLITS[split]
        encoding = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        return lambda texts: list(map(encoding.encode_ordinary, texts))
    loaded = tokenizers.Tokenizer.from_pretrained(source)
    loaded.encode_special_tokens = True
    return lambda texts: [
        row.ids for row in loaded.encode_batch_fast(texts, add_special_tokens=False)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="a hub name, or RANKS:SPLIT")
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    texts = [text for path in options.text for text in read_documents(path)]
    for source, _, split in (each.partition(":") for each in options.sources):
        ours = Tokenizer(
            pretrained.load_vocabulary(
                pretrained.Options(source=source, split=split or None), source
            )
        )
        theirs, tokens = library(source, split), 0
        for start in range(0, len(texts), _AT_A_TIME):
            rows, (ids, bounds) = (
                theirs(part := texts[start : start + _AT_A_TIME]),
                ours.encode_flat(part),
            )
            if ids.tolist() != list(chain(*rows)) or np.diff(bounds).tolist() != list(
                map(len, rows)
            ):
                raise SystemExit(f"{source}: the ids differ after document {start:,}")
            tokens += len(ids)
        print(f"{source}: the same {tokens:,} ids for {sum(map(len, texts)):,} characters")


if __name__ == "__main__":
    main()
