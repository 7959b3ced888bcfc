"""CSV and TSV files, a row at a time."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from zhtok.config.sources import Source
from zhtok.corpus.formats.fields import missing_field
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, UNDECODED, text_lines, wrong_encoding
from zhtok.corpus.formats.parse import Fault, Row, column_of, plain_name
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError

_TITLE_LINES = 20  # how far down a header may stand
_MOST_PARTS = 1000  # of a row that is cut by line ends
_NO_SEPARATOR = "\uffff"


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


def _is_data(row: _Header, rows: list[_Header]) -> bool:
    """Whether the row just above is as wide, and so a header or data where a title would be."""
    above = [each for each in rows if each.separator == row.separator and each.lines < row.lines]
    names = above[-1].names if above else []
    return len(names) == len(row.names) and sum(bool(name.strip()) for name in names) > 1


def _find_header(top: list[str], file: InputFile, source: Source) -> _Header:
    separators = "\t,;|" if file.format == "tsv" else ",;\t|"
    rows = (row for separator in separators for row in _loose_rows(top, separator))
    candidates = sorted(rows, key=lambda row: row.lines)
    if source.columns:
        first_rows = candidates[: len(separators)]
        fitting = (row.separator for row in first_rows if len(row.names) == len(source.columns))
        return _Header(0, next(fitting, separators[0]), list(source.columns))
    wanted = set(map(plain_name, source.fields))
    if source.header_line:
        candidates = [row for row in candidates if row.lines >= source.header_line][
            : len(separators)
        ]
    for row in candidates:
        if wanted <= set(map(plain_name, row.names)) and not _is_data(row, candidates):
            return row if len(row.names) > 1 else replace(row, separator=_NO_SEPARATOR)
    for number, line in enumerate(top, 1):
        if UNDECODED.search(line):
            raise InputError(f"{file.path}, line {number}: {wrong_encoding(source)}.")
    names = max((row.names for row in candidates[: 3 * len(separators)]), key=len, default=[])
    present = set(map(plain_name, names))
    absent = next(
        (name for name in source.fields if plain_name(name) not in present), source.fields[0]
    )
    raise InputError(
        f"{file.path}, line 1: {missing_field(absent, source, [name[:40] for name in names])}. "
        "If the file has no header, name its columns, as in `columns: [text, label]`; "
        "if the header is further down, give its `header_line:`."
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


def _looks(cell: str) -> tuple[bool, ...]:
    return cell.isascii(), any(map(str.isdigit, cell)), " " in cell.strip()


def _rejoined(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """Finds the rows that a line end without quotes has cut in parts.

    A short row may also just omit empty cells. But then the next row starts as it does.
    """
    short: list[tuple[int, list[str]]] = []
    for row in rows:
        is_short = not isinstance(row, Fault) and len(row[1]) < width
        is_next = is_short and short and (not row[1] or _looks(row[1][0]) != _looks(short[0][1][0]))
        if short and not (is_next and len(short) < _MOST_PARTS):
            yield from short
            short = []
        if isinstance(row, Fault) or not (is_short and (short or row[1])):
            yield row
            continue
        short.append(row)
        if 1 + sum(len(cells[1:]) for _, cells in short) == width:
            yield Fault(
                short[0][0],
                f"one row is cut over {len(short)} lines. Put text that holds a line end in quotes",
            )
            short = []
    yield from short


def csv_rows(file: InputFile, source: Source) -> Iterator[Row]:
    csv.field_size_limit(DOCUMENT_LIMIT)
    lines = text_lines(file, source)
    top = list(islice(lines, max(_TITLE_LINES, source.header_line or 0)))
    if not "".join(top).strip():
        top += lines
        if not "".join(top).strip():
            return
    header = _find_header(top, file, source)
    columns = [column_of(name, header.names, file) for name in source.fields]
    width = max(index for index, name in enumerate(header.names) if name.strip()) + 1
    rows = _split_rows(chain(top[header.lines :], lines), header, file, source)
    rows = _rejoined(rows, width) if max(columns) else rows
    # Cells beyond the named columns may be the rest of a text, unless the first rows all have them.
    first = list(islice(rows, _TITLE_LINES))
    counts = [len(row[1]) for row in first if not isinstance(row, Fault) and any(row[1])]
    usual = max(min(counts, default=0), width)
    fewest_cells, texts, width_read = max(columns) + 1, len(source.text_fields), source.width
    most_filled, most_cells = sorted((usual, len(header.names)))
    for row in chain(first, rows):
        if isinstance(row, Fault):
            yield row
            continue
        line, cells = row
        if not any(map(str.strip, cells)):
            yield line, [""] * width_read
        elif UNDECODED.search("".join(cells)):
            yield Fault(line, wrong_encoding(source))
        elif not fewest_cells <= len(cells) <= most_cells or "".join(cells[most_filled:]).strip():
            remedy = f"Put text that holds {header.separator!r} or a line end in quotes"
            yield Fault(line, f"{len(cells)} cells under {width} columns. {remedy}")
        else:
            values = [cells[column] for column in columns]
            if texts > 1:
                values[:texts] = ["\n".join(filter(None, values[:texts]))]
            yield line, values
