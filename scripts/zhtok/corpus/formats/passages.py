"""Documents of several lines: paragraphs, and WikiExtractor's `<doc>` elements."""

from collections.abc import Iterator

from zhtok.config.sources import Source
from zhtok.corpus.formats.lines import (
    DOCUMENT_LIMIT,
    UNDECODED,
    text_lines,
    too_long,
    wrong_encoding,
)
from zhtok.corpus.formats.parse import Fault, Row
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError


class _Passage:
    def __init__(self, file: InputFile, source: Source, first_line: int) -> None:
        self.file, self.source, self.first_line, self._size = file, source, first_line, 0
        self._lines: list[str] = []

    def add(self, line: str) -> None:
        self._lines.append(line)
        self._size += len(line) + 16  # a line's object takes memory too
        if self._size > DOCUMENT_LIMIT:
            raise too_long(self.file, self.first_line)

    def row(self) -> Row:
        text = "".join(self._lines).strip("\n")
        is_sound = not UNDECODED.search(text)
        return (
            (self.first_line, [text])
            if is_sound
            else Fault(self.first_line, wrong_encoding(self.source))
        )


def paragraph_rows(file: InputFile, source: Source) -> Iterator[Row]:
    passage = None
    for number, line in enumerate(text_lines(file, source), 1):
        if not line.isspace():
            (passage := passage or _Passage(file, source, number)).add(line)
        elif passage:
            yield passage.row()
            passage = None
    if passage:
        yield passage.row()


def wiki_rows(file: InputFile, source: Source) -> Iterator[Row]:
    passage = None
    for number, line in enumerate(text_lines(file, source), 1):
        if line.startswith("<doc "):
            if passage:
                break
            passage = _Passage(file, source, number)
        elif passage and line.strip() == "</doc>":
            yield passage.row()
            passage = None
        elif passage:
            passage.add(line)
        elif not line.isspace():
            yield Fault(number, "text outside <doc> and </doc>")
    if passage:
        raise InputError(f"{file.path}, line {passage.first_line}: this <doc> is never closed.")
