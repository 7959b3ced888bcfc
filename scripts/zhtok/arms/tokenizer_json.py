"""Writing Hugging Face's `tokenizer.json`.

Control tokens are in the model's vocabulary but are not "added tokens", which `tokenizers` would
pick out of ordinary text. `tokenizer_config.json` names them for `transformers`.
"""

from typing import Any

Json = dict[str, Any]


def document(
    model: Json,
    normalize: str | None,
    normalizers: list[Json] | None = None,
    pre_tokenizer: Json | None = None,
    decoders: list[Json] | None = None,
) -> Json:
    steps = [{"type": normalize}] * bool(normalize) + (normalizers or [])
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": steps} if steps else None,
        "pre_tokenizer": pre_tokenizer,
        "post_processor": None,
        # Without a decoder, tokens would be joined with spaces.
        "decoder": {"type": "Sequence", "decoders": [*(decoders or []), {"type": "Fuse"}]},
        "model": model,
    }


def bpe_model(tokens: list[str], merges: list[list[int]], byte_fallback: bool = False) -> Json:
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": "[UNK]",
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": False,
        "byte_fallback": byte_fallback,
        "ignore_merges": False,
        "vocab": {token: id for id, token in enumerate(tokens)},
        "merges": [[tokens[left], tokens[right]] for left, right in merges],
    }


def replace(pattern: Json, content: str) -> Json:
    return {"type": "Replace", "pattern": pattern, "content": content}


def split(pattern: Json) -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False}
