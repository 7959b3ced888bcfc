"""The one reader: a source's files as blocks, and a group of files as pieces."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.checks import are_json_lines
from zhtok.corpus.formats.delimited import csv_rows
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, head_of, line_blocks, too_long
from zhtok.corpus.formats.parse import Block, Fault, Parsed, Row, parse
from zhtok.corpus.formats.passages import paragraph_rows, wiki_rows
from zhtok.corpus.input_file import InputFile
from zhtok.corpus.spans import is_full
from zhtok.errors import InputError

_BYTES_A_CHARACTER = 3  # of Chinese in UTF-8


def _row_blocks(rows: Iterable[Row], file: InputFile, source: Source, size: int) -> Iterator[Block]:
    values: list[str] = []
    lines: list[int] = []
    faults: list[Fault] = []
    filled, width = 0, source.width

    def block() -> Block:
        columns = [values[column::width] for column in range(width)]
        return Block(file, 0, Parsed(columns, lines, faults), filled)

    for row in rows:
        filled += 1
        if isinstance(row, Fault):
            faults.append(row)
        else:
            lines.append(row[0])
            values += row[1]
            filled += _BYTES_A_CHARACTER * len(row[1][0])
        if filled >= size:
            yield block()
            values, lines, faults, filled = [], [], [], 0
    if filled:
        yield block()


def _whole_file(file: InputFile, source: Source, size: int) -> Block:
    parts, total = [], 0
    for _, data in line_blocks(file, source, size):
        parts.append(data)
        total += len(data)
        if total > DOCUMENT_LIMIT:
            raise too_long(file, 1)
    return Block(file, 1, b"".join(parts), total)


def _row_reader(
    file: InputFile, source: Source
) -> Callable[[InputFile, Source], Iterator[Row]] | None:
    """None for a format with a record per line, whose lines can be parsed in parallel."""
    if file.format in ("parquet", "arrow"):
        from zhtok.corpus.formats.arrow import table_rows

        return table_rows
    if file.format == "json":
        from zhtok.corpus.formats.json_stream import json_rows

        return json_rows
    if file.format == "text":
        return paragraph_rows if source.document == "paragraph" else None
    return {"csv": csv_rows, "tsv": csv_rows, "wikiextractor": wiki_rows}.get(file.format)


def as_read(file: InputFile, source: Source) -> InputFile:
    has_two_forms = file.format in ("json", "wikiextractor")
    is_lines = has_two_forms and are_json_lines(head_of(file, source), file)
    return replace(file, format="jsonl") if is_lines else file


def blocks_of(file: InputFile, source: Source, size: int) -> Iterator[Block]:
    file = as_read(file, source)
    if reader := _row_reader(file, source):
        yield from _row_blocks(reader(file, source), file, source, size)
    elif file.format == "text" and source.document == "file":
        yield _whole_file(file, source, size)
    else:
        for line, data in line_blocks(file, source, size):
            yield Block(file, line, data, len(data))
    stat = file.path.stat()
    if file.mtime_ns is not None and (stat.st_size, stat.st_mtime_ns) != (file.size, file.mtime_ns):
        raise InputError(f"{file.path} changed during the run. Run again once it is complete.")


def pieces_of(group: FileGroup, size: int) -> Iterator[tuple[str, list[Block]]]:
    """Named lists of blocks, of about `size` bytes each. Appending changes only the last."""
    blocks: list[Block] = []
    number, filled = span.first_piece if (span := group.files[0].span) else 0, 0
    for file in group.files:
        for block in blocks_of(file, group.source, size):
            blocks.append(block)
            filled += block.size
            if is_full(filled, size):
                yield f"{group.stem}+{number:06d}", blocks
                blocks, number, filled = [], number + 1, 0
    if blocks:
        yield f"{group.stem}+{number:06d}", blocks


def check_first_records(group: FileGroup) -> None:
    """Raises what reading would raise at the start of the first file, such as a missing column."""
    if group.files[0].mtime_ns is not None:
        for block in islice(blocks_of(group.files[0], group.source, 1 << 12), 1):
            parse(block, group.source)
