"""The subcommands that use vocabularies."""

import json
import re
from pathlib import Path

import numpy as np

from zhtok import layout, load
from zhtok.arms.encoder import encoder_for
from zhtok.arms.options import BUILT_IN
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.cli.streams import input_blocks, write
from zhtok.collector import collector_paused
from zhtok.errors import InputError


def _folder(name: str) -> Path:
    for path in (Path(name), layout.VOCAB / name):
        if path.is_dir():
            return path
    arms = ", ".join(sorted(path.parent.name for path in layout.VOCAB.glob("*/arm.json")))
    known = f"The arms in {layout.VOCAB} are {arms}" if arms else "Run the workflow first"
    raise InputError(f"{name} is neither a folder nor an arm. {known}.")


def encode(vocab: str, add_special: bool) -> None:
    with collector_paused():
        from zhtok.arms.decoding import Speller

    tokenizer = load(_folder(vocab))
    size = tokenizer.size
    # Each id and a space, then each id and a line end, then a line end alone.
    numerals = Speller([b"%d%c" % (id, end) for end in b" \n" for id in range(size)] + [b"\n"])
    for _, _, text in input_blocks():
        ids, bounds = tokenizer.encode_flat(text.split("\n")[:-1], add_special)
        is_empty = bounds[1:] == bounds[:-1]
        ids[bounds[1:][~is_empty] - 1] += size
        write(numerals.utf8(np.insert(ids, bounds[1:][is_empty], 2 * size)))


def _fault(line: str, size: int) -> str:
    for word in line.split():
        if re.fullmatch("-?[0-9]+", word) and not (len(word) < 20 and 0 <= int(word) < size):
            return f"Id {word} is not in this vocabulary of {size}."
    return "not ids with spaces between."


def decode(vocab: str, keep_special: bool) -> None:
    with collector_paused():
        from zhtok.cli.id_lines import parse_ids

    vocabulary = read_vocabulary(_folder(vocab))
    decode_lines = encoder_for(vocabulary).lines_decoder(vocabulary.hidden(keep_special))
    size = len(vocabulary.tokens)
    for first, count, text in input_blocks():
        ids, bounds = parse_ids(np.frombuffer(text.encode(), np.uint8), size)
        if (good := len(bounds) - 1) < count:
            cause = _fault(text.split("\n")[good], size)
            raise InputError(f"standard input, line {first + good}: {cause}")
        write(decode_lines(ids, bounds))


def _shown(token: str) -> str:
    """Whitespace and control characters made visible."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in token).replace(
        " ", "␣"
    )


def cut(text: str, vocab: str) -> None:
    root = _folder(vocab)
    found = {
        path.parent.name: path.parent
        for path in [*root.glob("arm.json"), *sorted(root.glob("*/arm.json"))]
    }
    if not found:
        raise InputError(f"{root} holds no vocabulary. Run the workflow first, or give --vocab.")
    width = max(map(len, found))
    for name in dict.fromkeys(name for name in [*BUILT_IN, *found] if name in found):
        pieces = load(found[name]).readable_pieces(text)
        write(f"{name:<{width}} {len(pieces):>4}  {' '.join(map(_shown, pieces))}\n".encode())


def diff(old: str, new: str, limit: int) -> None:
    first, second = (read_vocabulary(_folder(name)) for name in (old, new))
    before, after = (
        {token: id for id, token in enumerate(encoder_for(each).labels)} for each in (first, second)
    )
    changes = {
        "added": [(token, f"{id}") for token, id in after.items() if token not in before],
        "removed": [(token, f"{id}") for token, id in before.items() if token not in after],
        "renumbered": [
            (token, f"{id} -> {after[token]}")
            for token, id in before.items()
            if after.get(token, id) != id
        ],
    }
    lines = []
    for sort, entries in changes.items():
        lines.append(f"{len(entries)} {sort}")
        lines += [
            f"  {json.dumps(token, ensure_ascii=False)} {ids}"
            for token, ids in entries[: limit or None]
        ]
        if 0 < limit < len(entries):
            lines.append(f"  and {len(entries) - limit} more")
    if first.digest != second.digest and not any(changes.values()):
        lines.append("The entries are the same, but the rules that cut text into them differ.")
    write("".join(line + "\n" for line in lines).encode())


def resize(model: str, arm: str, out: str) -> None:
    from zhtok.cli.resize import resize

    resize(model, _folder(arm), Path(out))
