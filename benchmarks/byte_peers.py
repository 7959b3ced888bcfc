"""Other byte-level tools: `byte_peers.py STAGE PEER DOCUMENTS TOKENIZER_JSON` prints seconds.

`byte_level.py` runs each in an environment that has just its package.
"""

import importlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import seconds, seconds_a_call

SIZE = 64_000


def _tiktoken(path: str) -> Any:
    import tiktoken

    definition = json.loads(Path(path).read_bytes())
    printable = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    byte_of = dict(enumerate((byte for byte in range(256) if byte not in printable), 0x100))
    names = definition["model"]["vocab"].items()
    ranks = {name.translate(byte_of).encode("latin-1"): id for name, id in names}
    pattern = definition["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]
    return tiktoken.Encoding("peer", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})


def _load(peer: str, path: str) -> tuple[Any, Callable[[list[str]], Any]]:
    """A new tokenizer, and its quickest way to encode many texts."""
    if peer == "tiktoken":
        return (loaded := _tiktoken(path)), lambda texts: list(map(loaded.encode_ordinary, texts))
    kind = importlib.import_module(peer).Tokenizer
    loaded = kind.from_json(Path(path).read_text()) if peer == "gigatoken" else kind.from_file(path)
    loaded = loaded.compile() if hasattr(loaded, "compile") else loaded
    return loaded, getattr(loaded, "encode_batch_flat", loaded.encode_batch)


def encode(peer: str, texts: list[str], path: str) -> float:
    fresh = [_load(peer, path)[1] for _ in range(5)]  # one that has seen the text has it cached
    for each in fresh:
        each(["warm", "up"])
    copies = [json.loads(json.dumps(texts)) for _ in fresh]  # a string keeps its UTF-8 once asked
    turns = zip(fresh, copies, strict=True)
    return seconds(lambda: (turn := next(turns))[0](turn[1]))


def _one_string(peer: str, path: str) -> Callable[[str], Any]:
    loaded, _ = _load(peer, path)
    encode = loaded.encode_ordinary if peer == "tiktoken" else loaded.encode
    has_ids = hasattr(encode("warm"), "ids")
    return (lambda part: encode(part).ids) if has_ids else lambda part: encode(part)


def call(peer: str, texts: list[str], path: str) -> float:
    return seconds_a_call(_one_string(peer, path), texts, again=False)


def load(peer: str, texts: list[str], path: str) -> float:
    return seconds(lambda: _one_string(peer, path))


def decode(peer: str, texts: list[str], path: str) -> float:
    loaded, _ = _load(peer, path)
    rows = json.loads(Path("ids.json").read_bytes())
    if peer == "gigatoken":  # it gives bytes
        return seconds(lambda: [loaded.decode(row).decode() for row in rows])
    return seconds(lambda: list(map(loaded.decode, rows)))


def train(peer: str, texts: list[str], path: str) -> float:
    module = importlib.import_module(peer)
    if peer == "gigabpe":
        options = {"min_frequency": 2, "pretokenizer": "bytelevel", "threads": 1}
        return seconds(lambda: module.train_bpe(["all.txt"], SIZE, **options))
    if peer == "gigatoken":
        return seconds(lambda: module.train_bpe("all.txt", SIZE, []))
    return seconds(lambda: module.Tokenizer().train_from_iterator(iter(texts), SIZE))


if __name__ == "__main__":
    stage, peer, documents, path = sys.argv[1:]
    print(globals()[stage](peer, json.loads(Path(documents).read_bytes()), path))
