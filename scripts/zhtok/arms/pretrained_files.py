"""Reading someone else's tokenizer into one form: a `tokenizer.json`, and its config."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import tokenizers

from zhtok.arms import tokenizer_json
from zhtok.arms.tokenizer_json import Json
from zhtok.bpe.byte_names import name_of
from zhtok.errors import InputError


def _last_merge(spelling: bytes, ranks: dict[bytes, int]) -> list[int] | None:
    """tiktoken merges any two tokens that spell an entry, but only one pair ever comes to that."""
    parts = [bytes([byte]) for byte in spelling]
    while len(parts) > 2:
        joins = [(ranks[a + b], at) for at, (a, b) in enumerate(pairwise(parts)) if a + b in ranks]
        if not joins:
            return None
        _, at = min(joins)
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return [ranks[part] for part in parts] if len(parts) == 2 else None


def from_ranks(path: Path, patterns: list[str], special: tuple[str, ...] | dict[str, int]) -> Json:
    ranks = {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        try:
            if line.strip():
                spelling, rank = line.split()
                ranks[base64.b64decode(spelling, validate=True)] = int(rank)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: not a token in base64 and its rank."
            ) from None
    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise InputError(f"{path}: a tiktoken file has all 256 bytes, and this one does not.")
    names = {rank: name_of(spelling) for spelling, rank in ranks.items()}
    if not isinstance(special, dict):
        special = {name: id for id, name in enumerate(special, max(names) + 1)}
    if len({*names, *special.values()}) < len(ranks) + len(special):
        raise InputError(f"{path}: two tokens have one id. Special ids must differ from the ranks.")
    merges = [_last_merge(spelling, ranks) for spelling in sorted(ranks, key=ranks.__getitem__)]
    # `tokenizers` numbers added tokens itself unless the model has them, so it gets every id.
    names |= {id: name for name, id in special.items()}
    tokens = [names.get(id, f"[NO TOKEN {id}]") for id in range(max(names) + 1)]
    definition = tokenizer_json.byte_level(tokens, list(filter(None, merges)), patterns, special)
    definition["model"]["ignore_merges"] = True
    return definition


def _settings(find: Callable[[str], Path | None]) -> Json:
    """What `transformers` keeps beside the tokenizer: roles of tokens, and a chat template."""
    settings: Json = {}
    for path in filter(None, map(find, ("special_tokens_map.json", "tokenizer_config.json"))):
        settings |= {
            key: value for key, value in json.loads(path.read_bytes()).items() if value is not None
        }
    if template := find("chat_template.jinja"):
        settings["chat_template"] = template.read_text("utf-8-sig")
    return settings


def _from_folder(find: Callable[[str], Path | None]) -> tuple[tokenizers.Tokenizer, Json]:
    settings = _settings(find)
    if path := find("tokenizer.json"):
        return tokenizers.Tokenizer.from_str(path.read_text("utf-8-sig")), settings
    if not (path := find("vocab.txt")):
        raise FileNotFoundError("it has no tokenizer.json, and no vocab.txt")
    lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    bert = tokenizers.BertWordPieceTokenizer(
        {token: id for id, token in enumerate(lines)},
        lowercase=settings.get("do_lower_case", True),
        strip_accents=settings.get("strip_accents"),
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
    )
    return tokenizers.Tokenizer.from_str(bert.to_str()), settings


def load(source: str, local: Path | None, revision: str | None) -> tuple[Json, Json, Json]:
    """A file, folder or hub model as its definition, its settings, and where it came from."""
    about: dict[str, Any] = {}

    def find(name: str) -> Path | None:
        if local:
            return local / name if (local / name).is_file() else None
        from huggingface_hub import errors, hf_hub_download

        with suppress(errors.RemoteEntryNotFoundError):
            path = Path(hf_hub_download(source, name, revision=about.get("revision", revision)))
            about["revision"] = path.parent.name  # the hub's cache files it under its commit
            return path
        return None

    if local and not local.is_dir():
        library, settings = tokenizers.Tokenizer.from_str(local.read_text("utf-8-sig")), {}
    else:
        library, settings = _from_folder(find)
    return json.loads(library.to_str()), settings, about
