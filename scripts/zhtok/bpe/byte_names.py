"""How `tokenizer.json` spells byte-level tokens, with a printable character for each byte."""

import re
from itertools import accumulate, pairwise

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_ORDER = _PRINTABLE + [byte for byte in range(256) if byte not in _PRINTABLE]  # GPT-2's ids
BYTE_NAMES = [chr(code) for code in (*_PRINTABLE, *range(0x100, 0x200 - len(_PRINTABLE)))]
_TO_NAME = dict(zip(BYTE_ORDER, BYTE_NAMES, strict=True))
_TO_BYTE = {ord(name): byte for byte, name in _TO_NAME.items()}


def name_of(spelling: bytes) -> str:
    return spelling.decode("latin-1").translate(_TO_NAME)


def bytes_of(name: str) -> bytes:
    return name.translate(_TO_BYTE).encode("latin-1", "replace")


def all_bytes_of(names: list[str]) -> list[bytes]:
    joined, cuts = bytes_of("".join(names)), accumulate(map(len, names), initial=0)
    return [joined[start:end] for start, end in pairwise(cuts)]


def readable(spelling: bytes) -> str:
    """As text, with `<0xE4>` for each byte of a character that is not whole."""
    text = spelling.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda match: f"<0x{ord(match[0]) & 0xFF:02X}>", text)
