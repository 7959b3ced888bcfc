"""The one reader: a source's files as blocks, and a group of files as pieces."""

from collections.abc import Iterable, Iterator
from itertools import islice

from zhtok.config import Source
from zhtok.corpus.discover import FileGroup, InputFile
from zhtok.corpus.formats.delimited import csv_rows
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, line_blocks, too_long
from zhtok.corpus.formats.parquet import parquet_rows
from zhtok.corpus.formats.parse import Block, Fault, Parsed, Row, parse
from zhtok.errors import InputError

_BYTES_A_CHARACTER = 3  # of Chinese in UTF-8


def _row_blocks(rows: Iterable[Row], file: InputFile, source: Source, size: int) -> Iterator[Block]:
    values: list[str] = []
    lines: list[int] = []
    faults: list[Fault] = []
    filled, width = 0, len(source.fields)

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


def blocks_of(file: InputFile, source: Source, size: int) -> Iterator[Block]:
    if file.format == "parquet":
        yield from _row_blocks(parquet_rows(file, source), file, source, size)
    elif file.format in ("csv", "tsv"):
        yield from _row_blocks(csv_rows(file, source), file, source, size)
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
    number = filled = 0
    for file in group.files:
        for block in blocks_of(file, group.source, size):
            blocks.append(block)
            filled += block.size
            if 2 * filled >= size:  # a full block falls a little short of `size`, or over it
                yield f"{group.stem}+{number:06d}", blocks
                blocks, number, filled = [], number + 1, 0
    if blocks:
        yield f"{group.stem}+{number:06d}", blocks


def check_first_records(group: FileGroup) -> None:
    """Raises what reading would raise at the start of the first file, such as a missing column."""
    if group.files[0].mtime_ns is not None:
        for block in islice(blocks_of(group.files[0], group.source, 1 << 12), 1):
            parse(block, group.source)
