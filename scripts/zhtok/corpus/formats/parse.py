"""Blocks of a file, and the records in them."""

import json
import pickle
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import jiter
import xxhash

from zhtok.config.sources import Source
from zhtok.corpus.formats.fields import values_of
from zhtok.corpus.formats.lines import wrong_encoding
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError


class Fault(NamedTuple):
    line: int
    reason: str


Row = tuple[int, list[str]] | Fault  # a line number with cells, or a bad record


@dataclass
class Parsed:
    """A list of texts and perhaps one of labels, the line of each record, and the bad records."""

    columns: list[list[str]]
    lines: Sequence[int]
    faults: list[Fault] = field(default_factory=list)

    def counts(self, file: InputFile) -> tuple[str, int, int]:
        """The file's name, and the good and the bad records. Empty lines are neither."""
        return file.name, len(self.columns[0]) - self.columns[0].count(""), len(self.faults)


@dataclass
class Block:
    """Whole records of one file: lines that are yet to be parsed, or rows of a table."""

    file: InputFile
    first_line: int
    content: bytes | Parsed
    size: int

    @property
    def identity(self) -> tuple[object, ...]:
        content = self.content
        if isinstance(content, Parsed):
            lengths = [list(map(len, column)) for column in content.columns]
            text = "".join(map("".join, content.columns)).encode("utf-16-le", "surrogatepass")
            content = text + pickle.dumps(lengths) + ascii((content.lines, content.faults)).encode()
        return self.file.name, self.file.format, self.first_line, xxhash.xxh3_128_hexdigest(content)


def refusal(file: InputFile, fault: Fault) -> InputError:
    place = {"parquet": "row", "arrow": "row", "json": "record"}.get(file.format, "line")
    return InputError(
        f"{file.path}, {place} {fault.line}: {fault.reason}. "
        "To leave bad records out and have them listed, add `skip_bad: true` to the source."
    )


def plain_name(name: str) -> str:
    return name.strip().casefold()


def column_of(name: str, names: list[str], file: InputFile) -> int:
    exact = [index for index, found in enumerate(names) if found == name]
    matches = exact or [
        index for index, found in enumerate(names) if plain_name(found) == plain_name(name)
    ]
    if len(matches) != 1:
        raise InputError(f"{file.path}: exactly one column must be named {name!r}; found {names}.")
    return matches[0]


def _split_lines(data: bytes) -> list[bytes]:
    lines = data.split(b"\n")
    return lines if lines[-1] else lines[:-1]


def _parse_text(data: bytes, first_line: int, source: Source) -> Parsed:
    raw_lines = _split_lines(data)
    texts: list[str] = []
    faults: list[Fault] = []
    remaining = map(bytes.decode, raw_lines)
    while len(texts) + len(faults) < len(raw_lines):
        try:
            texts.extend(remaining)  # keeps what came before an error, and can go on after it
        except UnicodeDecodeError:
            faults.append(Fault(first_line + len(texts) + len(faults), wrong_encoding(source)))
    lines: Sequence[int] = range(first_line, first_line + len(raw_lines))
    return Parsed([texts], sorted(set(lines) - dict(faults).keys()) if faults else lines, faults)


def _parse_whole_file(data: bytes, source: Source) -> Parsed:
    try:
        return Parsed([[data.rstrip(b"\n").decode()]], [1])
    except UnicodeDecodeError as error:
        line = 1 + data.count(b"\n", 0, error.start)
        return Parsed([[]], [], [Fault(line, wrong_encoding(source))])


def _json_values(raw: bytes, source: Source) -> list[str]:
    """The source's fields of one JSON line; or ValueError, with the reason."""
    try:
        record = jiter.from_json(raw, cache_mode="keys")
    except ValueError as error:
        try:
            text = raw.decode()
        except UnicodeDecodeError:
            raise ValueError(wrong_encoding(source)) from None
        if not text.strip():
            return [""] * source.width
        if re.search(r"(?i)\\ud[89a-f]", text):  # half an emoji in another field harms no text
            with suppress(json.JSONDecodeError, RecursionError, UnicodeEncodeError):
                return [value.encode().decode() for value in values_of(json.loads(text), source)]
        cause = str(error).replace(" at line 1 ", " at ")
        raise ValueError(
            f"not valid JSON ({cause}); each line must be one JSON object, "
            "unless the source has `format: json`"
        ) from None
    return values_of(record, source)


def _parse_jsonl(data: bytes, first_line: int, source: Source) -> Parsed:
    values, lines, faults = [], [], []
    for line, raw in enumerate(_split_lines(data), first_line):
        try:
            values += _json_values(raw, source)
            lines.append(line)
        except ValueError as error:
            faults.append(Fault(line, str(error)))
    width = source.width
    return Parsed([values[column::width] for column in range(width)], lines, faults)


def parse(block: Block, source: Source) -> Parsed:
    """The block's records. A bad one is an error unless the source skips them."""
    if isinstance(block.content, Parsed):
        parsed = block.content
    elif block.file.format == "jsonl":
        parsed = _parse_jsonl(block.content, block.first_line, source)
    elif source.document == "file" and block.file.format == "text":
        parsed = _parse_whole_file(block.content, source)
    else:
        parsed = _parse_text(block.content, block.first_line, source)
    if parsed.faults and not source.skip_bad:
        raise refusal(block.file, parsed.faults[0])
    return parsed
