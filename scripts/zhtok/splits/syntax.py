"""Parsing the part of regex syntax that splits use. Any other pattern raises `Unsupported`."""

import json
import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from zhtok.text.characters import WHITESPACE


class Unsupported(Exception):
    pass


class Characters(NamedTuple):
    ranges: tuple[tuple[int, int], ...]  # of code points, each without its end
    is_negated: bool = False


class Repeat(NamedTuple):
    item: "Node"
    least: int
    most: int | None


class NotBefore(NamedTuple):
    characters: Characters


class Either(NamedTuple):
    alternatives: list[list["Node"]]


Node = Characters | Repeat | NotBefore | Either

_MEMBER = r"\\p\{\w+\}|\\[^a-zA-Z0-9]|\\[rnts]|[^\\\[\]]"
_TOKEN = re.compile(
    rf"(?P<atom>\[\^?(?:{_MEMBER})+\]|\\S|(?![.^$()|?*+{{}}])(?:{_MEMBER}))"
    r"|(?P<times>(?:[?*+]|\{\d,\d\})(?![?*+{]))|\(\?:|\(\?i:(?=['a-z|]+\))|\(\?!|[|)]"
)
_TIMES: dict[str, tuple[int, int | None]] = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_ESCAPES = {r"\r": "\r", r"\n": "\n", r"\t": "\t"}
_OTHER_CASES = {"s": "\u017f", "k": "\u212a"}


@cache
def categories() -> dict[str, list[list[int]]]:
    """As `tokenizers` 0.23 has them. They are part of the format: other Unicode, other ids."""
    return json.loads((files("zhtok.splits") / "categories.json").read_bytes())


def _each(chars: str) -> list[tuple[int, int]]:
    return [(ord(char), ord(char) + 1) for char in chars]


def _ranges(member: str) -> list[tuple[int, int]]:
    if member.startswith(r"\p"):
        names = [name for name in categories() if name.startswith(member[3:-1])]
        if not names:
            raise Unsupported(member)
        return [(start, end) for name in names for start, end in categories()[name]]
    return _each(WHITESPACE if member in (r"\s", r"\S") else _ESCAPES.get(member, member[-1]))


def _characters(atom: str, ignores_case: bool) -> Characters:
    if ignores_case:
        return Characters(tuple(_each(atom + atom.upper() + _OTHER_CASES.get(atom, ""))))
    if not atom.startswith("["):
        return Characters(tuple(_ranges(atom)), atom == r"\S")
    ranges = []
    for first, last in re.findall(f"({_MEMBER})(?:-({_MEMBER}))?", atom[1 + (atom[1] == "^") : -1]):
        span = _ranges(first) + _ranges(last) if last else []
        if "&&" in atom or len(span) not in (0, 2):
            raise Unsupported(atom)
        ranges += [(span[0][0], span[1][1])] if span else _ranges(first)
    return Characters(tuple(ranges), atom[1] == "^")


def _group(tokens: list[re.Match[str]], ignores_case: bool = False) -> Either:
    """Takes tokens off the end of the list, up to the `)` that closes the group."""
    alternatives: list[list[Node]] = [[]]
    while (token := tokens.pop())[0] != ")":
        items = alternatives[-1]
        if token["atom"]:
            items.append(_characters(token[0], ignores_case))
        elif times := token["times"]:
            least, most = _TIMES.get(times) or (int(times[1]), int(times[3]))
            if most is None and not isinstance(items[-1], Characters):
                raise Unsupported(times)
            items.append(Repeat(items.pop(), least, most))
        elif token[0] == "|":
            alternatives.append([])
        elif token[0] == "(?!":
            match _group(tokens).alternatives:
                case [[Characters() as characters]]:
                    items.append(NotBefore(characters))
                case _:
                    raise Unsupported(token[0])
        else:
            items.append(_group(tokens, token[0] == "(?i:"))
    return Either(alternatives)


def parse(pattern: str) -> Either:
    """`pattern` is a valid regex."""
    tokens = list(_TOKEN.finditer(pattern + ")"))
    # Without regard to case, these pairs of letters also match a ligature.
    has_ligature = re.search(r"\(\?i:[^)]*(s[st]|f[fil])", pattern)
    if has_ligature or sum(len(token[0]) for token in tokens) != len(pattern) + 1:
        raise Unsupported(pattern)
    return _group(tokens[::-1])
