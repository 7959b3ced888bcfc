"""Writing Hugging Face's `tokenizer.json`.

Control tokens are in the model's vocabulary but are not "added tokens", which `tokenizers` would
pick out of ordinary text. `tokenizer_config.json` names them for `transformers`.
"""

from typing import Any

from zhtok.bpe.byte_names import BYTE_NAMES
from zhtok.splits.patterns import SPLITS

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


def byte_level(
    tokens: list[str],
    merges: list[list[int]],
    patterns: list[str],
    special: dict[str, int],
    normalize: str | None = None,
) -> Json:
    """Here special tokens are "added tokens", as chat templates need."""
    to_bytes = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": False,
        "use_regex": False,
    }
    steps = [*(split({"Regex": pattern}) for pattern in patterns), to_bytes]
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False}
    in_order = sorted(special, key=special.__getitem__)
    added = [{"id": special[name], "content": name, **flags, "special": True} for name in in_order]
    model = bpe_model(tokens, merges) | {"unk_token": None}
    pre_tokenizer = {"type": "Sequence", "pretokenizers": steps}
    return document(model, normalize, None, pre_tokenizer) | {
        "added_tokens": added,
        "decoder": to_bytes,
    }


def steps_of(component: Json | None) -> list[Json]:
    """A normaliser or pre-tokenizer as a flat list."""
    if component and component["type"] == "Sequence":
        listed = component.get("normalizers") or component.get("pretokenizers") or []
        return [step for inner in listed for step in steps_of(inner)]
    return [component] if component else []


def _patterns_of(step: Json) -> list[str] | None:
    match step:
        case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}:
            return [pattern]
        case {
            "type": "Split",
            "pattern": {"Regex": pattern},
            "behavior": "Removed",
            "invert": True,
        }:
            # It keeps only the matches, and those of these splits leave nothing between them.
            return [pattern] if [pattern] in SPLITS.values() else None
        case {"type": "Digits"}:
            return [r"\p{N}" if step["individual_digits"] else r"\p{N}+"]
    return None


def byte_level_patterns(definition: Json) -> list[str] | None:
    """The split of a plain byte-level BPE, whose normaliser is Unicode's if it has one; or None."""
    model, steps = definition["model"], steps_of(definition["pre_tokenizer"])
    marks = ("continuing_subword_prefix", "end_of_word_suffix", "byte_fallback")
    is_plain = model["type"] == "BPE" and not any(map(model.get, marks))
    is_plain &= not model.get("unk_token") or all(name in model["vocab"] for name in BYTE_NAMES)
    is_plain &= all(step["type"].startswith("NF") for step in steps_of(definition["normalizer"]))
    if (
        not (is_plain and steps and steps[-1]["type"] == "ByteLevel")
        or steps[-1]["add_prefix_space"]
    ):
        return None
    found = [*map(_patterns_of, steps[:-1]), SPLITS["gpt2"] * steps[-1].get("use_regex", True)]
    return None if None in found else [pattern for each in found for pattern in each or ()]
