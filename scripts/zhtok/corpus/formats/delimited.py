"""CSV and TSV files, a row at a time."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from zhtok.config import MIB, Source
from zhtok.corpus.discover import InputFile
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, line_blocks, wrong_encoding
from zhtok.corpus.formats.parse import Fault, Row, column_of, missing_field, plain_name
from zhtok.errors import InputError

_TITLE_LINES = 20  # how far down a header may stand
_NO_SEPARATOR = "\uffff"
_UNDECODED = re.compile("[\udc80-\udcff]")


def _text_lines(file: InputFile, source: Source) -> Iterator[str]:
    for _, data in line_blocks(file, source, MIB):
        text = data.decode(errors="surrogateescape").removesuffix("\n")
        yield from (line + "\n" for line in text.split("\n"))


@dataclass
class _Header:
    lines: int  # above the data
    separator: str
    names: list[str]
    written: str = ""  # its last line as it stands, which shows the file's habits


def _loose_rows(lines: list[str], separator: str) -> Iterator[_Header]:
    """Each row, as if it were the header."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return (
        _Header(reader.line_num, separator, cells, lines[reader.line_num - 1]) for cells in reader
    )


def _find_header(top: list[str], file: InputFile, source: Source) -> _Header:
    separators = "\t,;|" if file.format == "tsv" else ",;\t|"
    rows = (row for separator in separators for row in _loose_rows(top, separator))
    candidates = sorted(rows, key=lambda row: row.lines)
    if source.columns:
        first_rows = candidates[: len(separators)]
        fitting = (row.separator for row in first_rows if len(row.names) == len(source.columns))
        return _Header(0, next(fitting, separators[0]), list(source.columns))
    wanted = set(map(plain_name, source.fields))
    for row in candidates:
        if wanted <= set(map(plain_name, row.names)):
            return row if len(row.names) > 1 else replace(row, separator=_NO_SEPARATOR)
    for number, line in enumerate(top, 1):
        if _UNDECODED.search(line):
            raise InputError(f"{file.path}, line {number}: {wrong_encoding(source)}.")
    names = max((row.names for row in candidates[: 3 * len(separators)]), key=len)
    absent = next(name for name in source.fields if plain_name(name) not in map(plain_name, names))
    raise InputError(
        f"{file.path}, line 1: {missing_field(absent, source, [name[:40] for name in names])}. "
        "If the file has no header, name its columns, as in `columns: [text, label]`."
    )


def _reads_both_ways(raw: list[str], cells: list[str], header: _Header) -> bool:
    """Whether a row's lines would be whole rows too if its quotes were text."""
    plain = [line.removesuffix("\n").split(header.separator) for line in raw if line.strip()]
    return plain != [cells] and all(len(row) == len(header.names) for row in plain)


def _split_rows(
    lines: Iterator[str], header: _Header, file: InputFile, source: Source
) -> Iterator[Row]:
    """All cells of each row."""
    raw: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            raw.append(line)
            yield line

    reader = csv.reader(
        noted(),
        delimiter=header.separator,
        quoting=csv.QUOTE_NONE if source.quoting is False else csv.QUOTE_MINIMAL,
        skipinitialspace=header.written.count(header.separator + " ") == len(header.names) - 1 > 0,
        strict=True,
    )
    # Some programs quote the cells of a TSV and some never do. A doubled quote tells which.
    is_tsv = file.format == "tsv" or header.separator == "\t"
    is_in_doubt = is_tsv and source.quoting is None and '"' not in header.written
    while True:
        line = header.lines + reader.line_num + 1
        raw.clear()
        try:
            cells = next(reader, None)
        except csv.Error as error:
            reason = f"bad quoting ({error}). If quotes are just text here, add `quoting: false`"
            if len(raw) > 1:  # the lines that it swallowed would be lost
                raise InputError(f"{file.path}, line {line}: {reason}.") from None
            yield Fault(line, reason)
            continue
        if cells is None:
            return
        if is_in_doubt and (raw[0].startswith('"') or header.separator + '"' in raw[0]):
            if '""' not in "".join(raw) and _reads_both_ways(raw, cells, header):
                raise InputError(
                    f"{file.path}, line {line}: quotes may be text here, or may enclose a cell. "
                    "Add `quoting: false` to the source to keep them, or `quoting: true`."
                )
            is_in_doubt = False
        yield line, cells


def csv_rows(file: InputFile, source: Source) -> Iterator[Row]:
    csv.field_size_limit(DOCUMENT_LIMIT)
    lines = _text_lines(file, source)
    top = list(islice(lines, _TITLE_LINES))
    if not "".join(top).strip():
        top += lines
        if not "".join(top).strip():
            return
    header = _find_header(top, file, source)
    columns = [column_of(name, header.names, file) for name in source.fields]
    width = max(index for index, name in enumerate(header.names) if name.strip()) + 1
    rows = _split_rows(chain(top[header.lines :], lines), header, file, source)
    # Cells beyond the named columns may be the rest of a text, unless the first rows all have them.
    first = list(islice(rows, _TITLE_LINES))
    counts = [len(row[1]) for row in first if not isinstance(row, Fault) and any(row[1])]
    usual = max(min(counts, default=0), width)
    fewest_cells = max(columns) + 1
    most_filled, most_cells = sorted((usual, len(header.names)))
    for row in chain(first, rows):
        if isinstance(row, Fault):
            yield row
            continue
        line, cells = row
        if not any(map(str.strip, cells)):
            yield line, [""] * len(columns)
        elif _UNDECODED.search("".join(cells)):
            yield Fault(line, wrong_encoding(source))
        elif not fewest_cells <= len(cells) <= most_cells or "".join(cells[most_filled:]).strip():
            remedy = f"Put text that holds {header.separator!r} or a line end in quotes"
            yield Fault(line, f"{len(cells)} cells under {width} columns. {remedy}")
        else:
            yield line, [cells[column] for column in columns]
