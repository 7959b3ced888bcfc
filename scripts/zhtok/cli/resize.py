"""`zhtok resize`: a copy of a `transformers` model, with rows for an extended vocabulary."""

import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zhtok.arms.build import huggingface_files
from zhtok.arms.extension import new_merges
from zhtok.arms.kinds import pretrained
from zhtok.arms.pretrained_files import download
from zhtok.arms.tokenizer_json import byte_level_patterns
from zhtok.arms.vocabulary import Vocabulary, read_vocabulary
from zhtok.errors import InputError
from zhtok.files import read_json, write_json

_PADDING = 64  # rows of a padded table come in multiples of this
# Input and output embeddings, and the output's bias. A tied model's files have just one table.
_BY_TOKEN = re.compile(
    r"(embed\w*|wte|lm_head|output(_layer)?|shared|decoder|predictions)\.(weight|bias)$"
)
_INDEX = "model.safetensors.index.json"
_COPIED = ("generation_config.json", "*.py", "LICENSE*")


def _check_base(own: Vocabulary, arm: Vocabulary, model: str) -> None:
    theirs, ours = own.model["definition"], arm.model["definition"]
    is_same = own.tokens == arm.tokens[: arm.about["base_size"]]
    is_same = is_same and byte_level_patterns(theirs) == byte_level_patterns(ours)
    merges = ours["model"]["merges"][: arm.about["base_merges"]]
    if not (is_same and set(map(tuple, merges)) <= set(map(tuple, theirs["model"]["merges"]))):
        raise InputError(
            f"The tokenizer of {model} ({len(own.tokens):,} entries) is not this arm's base, "
            f"{arm.about['options']['source']} ({arm.about['base_size']:,} entries). "
            f"Build an arm with `source: {model}`."
        )


def _old_spellings(arm: Vocabulary) -> dict[int, list[int]]:
    """For each new id, the base's tokens for it. A byte that the base lacks has none."""
    base_size = arm.about["base_size"]
    spelled: dict[int, list[int]] = {id: [] for id in range(base_size, len(arm.tokens))}
    for left, right, merged in new_merges(arm):
        if merged >= base_size:
            spelled[merged] = spelled.get(left, [left]) + spelled.get(right, [right])
    return spelled


def _with_new_rows(table: Any, rows: int, arm: Vocabulary) -> Any:
    import torch

    average = table[: arm.about["base_size"]].mean(0, dtype=torch.float32).to(table.dtype)
    grown = torch.cat([table, average.expand(rows - len(table), *average.shape)])
    for new, old in _old_spellings(arm).items():
        grown[new] = table[old].float().mean(0) if old else average
    return grown


def _write_model(source: Path, arm: Vocabulary, out: Path) -> None:
    """One file of weights at a time."""
    from safetensors import safe_open
    from safetensors.torch import load_file, save_file

    config = read_json(source / "config.json")
    index = read_json(source / _INDEX) if (source / _INDEX).exists() else None
    sized = config if "vocab_size" in config else config.get("text_config", {})
    old_rows, found = sized.get("vocab_size", 0), []
    step = _PADDING if old_rows > arm.about["base_size"] else 1
    rows = old_rows if len(arm.tokens) <= old_rows else -(-len(arm.tokens) // step) * step
    names = index["weight_map"].values() if index else ["model.safetensors"]
    for name in sorted({Path(name).name for name in names}):
        with safe_open(source / name, "pt") as file:
            keys, metadata = filter(_BY_TOKEN.search, file.keys()), file.metadata()
            tables = [key for key in keys if file.get_slice(key).get_shape()[:1] == [old_rows]]
        if not tables:
            shutil.copyfile(source / name, out / name)
            continue
        tensors = load_file(source / name)
        found += [tensors[key][0].clone() for key in tables]
        tensors |= {key: _with_new_rows(tensors[key], rows, arm) for key in tables}
        save_file(tensors, out / name, metadata)
    if (
        not found
        or not all(row.is_floating_point() for row in found)
        or "quantization_config" in config
    ):
        raise InputError(
            f"{source}: found no embeddings of {old_rows:,} rows that are not quantised."
        )
    sized["vocab_size"] = rows
    write_json(out / "config.json", config)
    if index:
        added = {
            "total_size": sum(row.nbytes for row in found),
            "total_parameters": sum(row.numel() for row in found),
        }
        for key in added.keys() & index.get("metadata", {}).keys():
            index["metadata"][key] += (rows - old_rows) * added[key]
        write_json(out / _INDEX, index)
    for path in (path for pattern in _COPIED for path in source.glob(pattern)):
        shutil.copyfile(path, out / path.name)


def resize(model: str, folder: Path, out: Path) -> None:
    arm = read_vocabulary(folder)
    if arm.kind != "extend":
        raise InputError(f"{folder} is of the kind {arm.kind}. `resize` takes an `extend` arm.")
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} exists already. Name a new folder.")
    own = pretrained.load_vocabulary(options := pretrained.Options(source=model), folder.name)
    _check_base(own, arm, model)
    if not (find_spec("torch") and find_spec("safetensors")):
        raise InputError("`resize` needs the extra `resize`: ./run --extra resize zhtok resize")
    wanted = ("config.json", "model*.safetensors", _INDEX, *_COPIED)
    source = options.path or download(model, own.about["revision"], wanted)
    # The model's own roles, template and added start token hold, whatever file the arm came from.
    arm.controls, arm.about = arm.controls | own.controls, arm.about | own.about
    arm.model["definition"]["post_processor"] = own.model["definition"]["post_processor"]
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent) as scratch:
        (partial := Path(scratch, "model")).mkdir()
        _write_model(source, arm, partial)
        for name, content in huggingface_files(arm).items():
            (partial / name).write_bytes(content)
        partial.rename(out)
    print(f"Wrote {out}: {arm.about['base_size']:,} entries became {len(arm.tokens):,}.")
