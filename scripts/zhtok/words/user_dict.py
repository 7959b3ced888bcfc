"""Additions to jieba's dictionary."""

import re
from pathlib import Path

from zhtok.files import read_json, text_lines

UserWords = tuple[tuple[str, int | None], ...]  # a word, and its frequency if one is given
_DICTIONARY_LINE = re.compile(r"(?P<word>.+?)(?:[ \t]+(?P<frequency>[0-9]+))?(?:[ \t]+[a-z]+)?")


def read_user_dict(path: Path) -> UserWords:
    """jieba's format: a word a line, then perhaps a frequency, then perhaps a part of speech."""
    entries = []
    for line in map(str.strip, text_lines(path)):
        if match := _DICTIONARY_LINE.fullmatch(line):
            entries.append((match["word"], int(match["frequency"]) if match["frequency"] else None))
    return tuple(entries)


def saved_words(path: Path) -> UserWords:
    """As the workflow saves them for its jobs."""
    return tuple((word, frequency) for word, frequency in read_json(path))
