"""Which arms an export can express. It needs only the standard library."""

from dataclasses import dataclass

from zhtok.arms.options import ArmOptions
from zhtok.arms.tokenizer_json import byte_level_patterns, steps_of
from zhtok.arms.vocabulary import Vocabulary, frame_of
from zhtok.bpe.byte_names import BYTE_NAMES
from zhtok.config.exports import Export
from zhtok.splits.patterns import SPLITS

# llama.cpp has each split built in, under these names.
LLAMA_CPP_SPLITS = {
    "qwen2": SPLITS["qwen"],
    "llama-bpe": SPLITS["llama3"],
    "deepseek-v3": SPLITS["deepseek"],
    "gpt-2": SPLITS["gpt2"],
    "gpt-4o": SPLITS["o200k"],
    "smollm": [r"\p{N}", *SPLITS["gpt2"]],
}
_ROLE_NAMES = {"bos": "[CLS] or other start", "eos": "[SEP] or other end"}


@dataclass
class Traits:
    roles: set[str]  # of its control tokens
    has_tokenizer_json: bool
    patterns: list[str] | None  # if it is byte-level BPE
    normalizes: bool
    suits_tiktoken: bool = True  # has all bytes, and ids in the order of its merges


def traits_of_options(options: ArmOptions, normalize: str | None) -> Traits:
    return Traits(options.roles, options.has_tokenizer_json, options.patterns, bool(normalize))


def traits_of_outside(vocabulary: Vocabulary, normalize: str | None, gets_bytes: bool) -> Traits:
    definition, roles = (
        vocabulary.model["definition"],
        {*vocabulary.controls, *frame_of(vocabulary.controls)},
    )
    normalizes = bool(normalize or steps_of(definition["normalizer"]))
    traits = Traits(roles, True, byte_level_patterns(definition), normalizes)
    if traits.patterns is not None:
        ids = definition["model"]["vocab"]
        merged = [ids[left + right] for left, right in definition["model"]["merges"]]
        has_bytes = gets_bytes or all(name in ids for name in BYTE_NAMES)
        are_special = all(entry["special"] for entry in definition["added_tokens"])
        traits.suits_tiktoken = has_bytes and are_special and merged == sorted(merged)
    return traits


def obstacle(export: Export, arm: Traits) -> str | None:
    """Why the export cannot express the arm, in words that follow the arm's name."""
    if lacking := sorted(export.needed_roles - arm.roles):
        return f"has no {_ROLE_NAMES[lacking[0]]} token"
    if export.format == "bert" and not ({"cls", "sep"} <= arm.roles and arm.has_tokenizer_json):
        return "has no tokenizer.json with [CLS] and [SEP]"
    if export.format not in ("tiktoken", "gguf"):
        return None
    if arm.patterns is None:
        return "is not plain byte-level BPE"
    if arm.normalizes:
        return f"normalises text, which {export.format} does not"
    if export.format == "gguf":
        return (
            None
            if arm.patterns in LLAMA_CPP_SPLITS.values()
            else "has a split that llama.cpp lacks"
        )
    if len(arm.patterns) != 1:
        return "has a split of several regexes, and tiktoken takes one"
    return (
        None
        if arm.suits_tiktoken
        else "lacks a byte, has added tokens, or has ids out of merge order"
    )
