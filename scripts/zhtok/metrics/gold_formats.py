"""The ways that people write down segmented text."""

import re
from collections.abc import Callable, Iterable, Iterator

from zhtok.corpus.formats.parse import Fault

Lines = Iterable[tuple[int, str]]
Sentences = Iterator[list[str] | Fault]

_CONLLU_COLUMNS = 10
_TAGGED = re.compile(r"\[?(.+?)[/_][A-Za-z]+\d?(?:\]\w*)?")  # People's Daily brackets names
_CHARACTER = re.compile(r"(\S+)\s+([BMESIO])(?:[-_]\S+)?")


def _spaced(lines: Lines) -> Sentences:
    return (text.split() for _, text in lines)


def _tagged(lines: Lines) -> Sentences:
    for line, text in lines:
        matches = [_TAGGED.fullmatch(word) for word in text.split()]
        words = [match[1] for match in matches if match]
        yield words if len(words) == len(matches) else Fault(line, "a word is not word/tag")


def _bmes(lines: Lines) -> Sentences:
    words: list[str] = []
    for line, text in lines:
        if not text.strip():
            yield words
            words = []
        elif not (match := _CHARACTER.fullmatch(text.strip())):
            yield Fault(line, "not a character and its tag: B, M or I, E, or S")
        elif words and match[2] in "MIE":
            words[-1] += match[1]
        else:
            words.append(match[1])
    yield words


def _conllu(lines: Lines) -> Sentences:
    """A word carries the space that follows it in the text."""
    words: list[str] = []
    for line, text in lines:
        cells = text.split("\t")
        if text.startswith("#") or not text.strip():
            continue
        if len(cells) != _CONLLU_COLUMNS:
            yield Fault(line, f"{len(cells)} tab-separated columns, where CoNLL-U has 10")
        elif cells[0].isdigit():  # others are ranges and empty nodes
            if cells[0] == "1":
                yield words
                words = []
            words.append(cells[1] + " " * ("SpaceAfter=No" not in cells[-1]))
    yield words


def reader_of(form: str) -> Callable[[Lines], Sentences]:
    return {"tagged": _tagged, "bmes": _bmes, "conllu": _conllu}.get(form, _spaced)


def likely_format(lines: list[str]) -> str | None:
    """The format that most of these lines have, if it is not plain words."""
    filled = [line.strip() for line in lines if line.strip()]
    words = [word for line in filled for word in line.split()]
    for form, pattern, items in (("bmes", _CHARACTER, filled), ("tagged", _TAGGED, words)):
        if 2 * sum(bool(pattern.fullmatch(item)) for item in items) > len(items):
            return form
    return None
