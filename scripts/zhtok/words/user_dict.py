"""Additions to jieba's dictionary."""

import re
from pathlib import Path

from zhtok.errors import InputError
from zhtok.files import read_json

UserWords = tuple[tuple[str, int | None], ...]  # a word, and its frequency if one is given
_DICTIONARY_LINE = re.compile(r"(?P<word>.+?)(?:[ \t]+(?P<frequency>[0-9]+))?(?:[ \t]+[a-z]+)?")


def read_user_dict(path: Path) -> UserWords:
    """jieba's format: a word a line, then perhaps a frequency, then perhaps a part of speech."""
    entries = []
    for number, raw in enumerate(path.read_bytes().splitlines(), 1):
        try:
            line = raw.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise InputError(f"{path}, line {number}: not valid UTF-8. Save it as UTF-8.") from None
        if match := _DICTIONARY_LINE.fullmatch(line):
            entries.append((match["word"], int(match["frequency"]) if match["frequency"] else None))
    return tuple(entries)


def saved_words(path: Path) -> UserWords:
    """As the workflow saves them for its jobs."""
    return tuple((word, frequency) for word, frequency in read_json(path))
