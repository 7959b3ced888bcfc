"""Reading someone else's tokenizer into one form: a `tokenizer.json`, and its config."""

import base64
import json
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

import tokenizers

from zhtok.arms import tokenizer_json
from zhtok.arms.tokenizer_json import Json
from zhtok.arms.vocabulary import gap_token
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
    tokens = [names.get(id, gap_token(id)) for id in range(max(names) + 1)]
    definition = tokenizer_json.byte_level(tokens, list(filter(None, merges)), patterns, special)
    definition["model"]["ignore_merges"] = True
    return definition


def _settings(folder: Path) -> Json:
    """What `transformers` keeps beside the tokenizer: roles of tokens, and a chat template."""
    settings: Json = {}
    for name in ("special_tokens_map.json", "tokenizer_config.json"):
        found = json.loads((folder / name).read_bytes()) if (folder / name).exists() else {}
        settings |= {key: value for key, value in found.items() if value is not None}
    if (template := folder / "chat_template.jinja").exists():
        settings["chat_template"] = template.read_text("utf-8-sig")
    return settings


def _from_word_list(path: Path, settings: Json) -> str:
    lines = path.read_text("utf-8-sig").removesuffix("\n").split("\n")
    return tokenizers.BertWordPieceTokenizer(
        {token: id for id, token in enumerate(lines)},
        lowercase=settings.get("do_lower_case", True),
        strip_accents=settings.get("strip_accents"),
        handle_chinese_chars=settings.get("tokenize_chinese_chars", True),
    ).to_str()


def download(name: str, revision: str | None, patterns: Iterable[str]) -> Path:
    """The folder is named after the hub's commit."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))


def load(path: Path) -> tuple[Json, Json]:
    """A file or folder as its definition and its settings."""
    settings, file = (_settings(path), path / "tokenizer.json") if path.is_dir() else ({}, path)
    if not file.exists() and (path / "vocab.txt").exists():
        text = _from_word_list(path / "vocab.txt", settings)
    else:
        text = file.read_text("utf-8-sig")
    return json.loads(tokenizers.Tokenizer.from_str(text).to_str()), settings
