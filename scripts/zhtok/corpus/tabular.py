"""CSV, TSV and Parquet files, a row at a time."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from zhtok.config import MIB, Source
from zhtok.corpus.discover import InputFile
from zhtok.corpus.lines import DOCUMENT_LIMIT, line_blocks, too_long, wrong_encoding
from zhtok.corpus.records import Fault, missing_field
from zhtok.errors import InputError

Row = tuple[int, list[str]] | Fault  # a line number with the source's fields, or a bad record

_TITLE_LINES = 20  # how far down a header may stand
_NO_SEPARATOR = "\uffff"
_UNDECODED = re.compile("[\udc80-\udcff]")


def _text_lines(file: InputFile, source: Source) -> Iterator[str]:
    for _, data in line_blocks(file, source, MIB):
        text = data.decode(errors="surrogateescape").removesuffix("\n")
        yield from (line + "\n" for line in text.split("\n"))


def _plain(name: str) -> str:
    return name.strip().casefold()


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _find_header(top: list[str], file: InputFile, source: Source) -> tuple[int, str, list[str]]:
    """The number of lines above the data, the separator, and the names of the columns."""
    separators = "\t,;|" if file.format == "tsv" else ",;\t|"
    if source.columns:
        fitting = (each for each in separators if len(_cells(top[0], each)) == len(source.columns))
        return 0, next(fitting, separators[0]), list(source.columns)
    wanted = set(map(_plain, source.fields))
    for number, line in enumerate(top, 1):
        for separator in separators:
            if wanted <= set(map(_plain, names := _cells(line, separator))):
                return number, separator if len(names) > 1 else _NO_SEPARATOR, names
    for number, line in enumerate(top, 1):
        if _UNDECODED.search(line):
            raise InputError(f"{file.path}, line {number}: {wrong_encoding(source)}.")
    names = max((_cells(line, each) for line in top[:3] for each in separators), key=len)
    absent = next(name for name in source.fields if _plain(name) not in map(_plain, names))
    raise InputError(
        f"{file.path}, line 1: {missing_field(absent, source, [name[:40] for name in names])}. "
        "If the file has no header, name its columns, as in `columns: [text, label]`."
    )


def _column_of(name: str, names: list[str], file: InputFile) -> int:
    exact = [index for index, found in enumerate(names) if found == name]
    matches = exact or [index for index, found in enumerate(names) if _plain(found) == _plain(name)]
    if len(matches) != 1:
        raise InputError(f"{file.path}: exactly one column must be named {name!r}; found {names}.")
    return matches[0]


def csv_rows(file: InputFile, source: Source) -> Iterator[Row]:
    csv.field_size_limit(DOCUMENT_LIMIT)
    lines = _text_lines(file, source)
    top = list(islice(lines, _TITLE_LINES))
    if not "".join(top).strip():
        top += lines
        if not "".join(top).strip():
            return
    above, separator, names = _find_header(top, file, source)
    columns = [_column_of(name, names, file) for name in source.fields]
    width = max(index for index, name in enumerate(names) if name.strip()) + 1
    quoting: Any = csv.QUOTE_MINIMAL if source.quoting else csv.QUOTE_NONE
    reader = csv.reader(
        chain(top[above:], lines), delimiter=separator, quoting=quoting, strict=True
    )
    while True:
        line = above + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            reason = f"bad quoting ({error}). If quotes are just text here, add `quoting: false`"
            if above + reader.line_num > line:  # the lines that it swallowed would be lost
                raise InputError(f"{file.path}, line {line}: {reason}.") from None
            yield Fault(line, reason)
            continue
        if cells is None:
            return
        if not any(map(str.strip, cells)):
            yield line, [""] * len(columns)
        elif _UNDECODED.search("".join(cells)):
            yield Fault(line, wrong_encoding(source))
        elif len(cells) <= max(columns) or any(map(str.strip, cells[max(width, len(names)) :])):
            reason = f"{len(cells)} cells under {width} columns"
            yield Fault(
                line, f"{reason}. Put text that holds {separator!r} or a line end in quotes"
            )
        else:
            yield line, [cells[column] for column in columns]


def parquet_rows(file: InputFile, source: Source) -> Iterator[Row]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file.path, buffer_size=MIB, pre_buffer=False)
        names = table.schema_arrow.names
        for name in source.fields:
            if _plain(name) not in map(_plain, names):
                raise InputError(f"{file.path}: {missing_field(name, source, names)}.")
        wanted = [names[_column_of(name, names, file)] for name in source.fields]
        number = 0
        for group in range(table.num_row_groups):
            about = table.metadata.row_group(group)
            if about.total_byte_size > 2 * DOCUMENT_LIMIT * about.num_rows > 0:
                raise too_long(file, number + 1)
            rows = min(4096, max(1, 4 * MIB * about.num_rows // max(about.total_byte_size, 1)))
            for batch in table.iter_batches(rows, [group], wanted, use_threads=False):
                for text, *labels in zip(
                    *(batch[name].to_pylist() for name in wanted), strict=True
                ):
                    number += 1
                    if not isinstance(text, str) or None in labels:
                        found = dict(zip(wanted, (text, *labels), strict=True))
                        yield Fault(number, f"not text: {found!s:.80}; the fields are {names}")
                    elif len(text) > DOCUMENT_LIMIT:
                        raise too_long(file, number)
                    else:
                        yield number, [text, *map(str, labels)]
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{file.path}: cannot be read as Parquet ({error}).") from error
