"""Parquet and Arrow files, a row at a time."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from zhtok.config import MIB
from zhtok.config.sources import Source
from zhtok.corpus.formats.fields import missing_field, values_of
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, too_long
from zhtok.corpus.formats.parse import Fault, Row, column_of, plain_name
from zhtok.corpus.input_file import InputFile, Span
from zhtok.errors import InputError


def _paths(name: str, kind: Any) -> list[str]:
    if pa.types.is_struct(kind):
        return [path for inner in kind for path in _paths(f"{name}.{inner.name}", inner.type)]
    return _paths(name, kind.value_type) if hasattr(kind, "value_type") else [name]


def _columns(schema: Any, file: InputFile, source: Source) -> dict[str, str]:
    """The columns to read, by the names that the source has for them."""
    names, known, columns = schema.names, set(map(plain_name, schema.names)), {}
    for field in source.fields:
        key = field if plain_name(field) in known else field.partition(".")[0]
        if plain_name(key) not in known:
            paths = [path for each in schema for path in _paths(each.name, each.type)]
            raise InputError(f"{file.path}: {missing_field(field, source, paths)}.")
        columns[key] = names[column_of(key, names, file)]
    return columns


def _rows(
    batches: Iterable[Any], number: int, columns: dict[str, str], file: InputFile, source: Source
) -> Iterator[Row]:
    """`number` rows come before these."""
    for batch in batches:
        for cells in zip(*(batch[name].to_pylist() for name in columns.values()), strict=True):
            number += 1
            try:
                is_plain = (
                    len(cells) == 1 and isinstance(cells[0], str) and source.text_field in columns
                )
                values = (
                    list(cells)
                    if is_plain
                    else values_of(dict(zip(columns, cells, strict=True)), source)
                )
            except ValueError as error:
                yield Fault(number, str(error))
                continue
            if len(values[0]) > DOCUMENT_LIMIT:
                raise too_long(file, number)
            yield number, values


def _rows_at_a_time(rows: int, size: int) -> int:
    return min(4096, max(1, 4 * MIB * rows // max(size, 1)))


def _row_groups(table: Any, file: InputFile) -> range:
    count, span = table.num_row_groups, file.span or Span(0, file.size)
    return range(count * span.start // file.size, count * span.end // file.size)


def _rows_before(table: Any, groups: range) -> int:
    return sum(table.metadata.row_group(group).num_rows for group in range(groups.start))


def _parquet_batches(
    table: Any, groups: range, wanted: list[str], file: InputFile
) -> Iterator[Any]:
    first = _rows_before(table, groups) + 1
    for group in groups:
        about = table.metadata.row_group(group)
        if about.total_byte_size > 2 * DOCUMENT_LIMIT * about.num_rows > 0:
            raise too_long(file, first)
        rows = _rows_at_a_time(about.num_rows, about.total_byte_size)
        yield from table.iter_batches(rows, [group], wanted, use_threads=False)
        first += about.num_rows


def _arrow_batches(reader: Any) -> Iterator[Any]:
    is_stream = isinstance(reader, pa.ipc.RecordBatchStreamReader)
    for batch in reader if is_stream else map(reader.get_batch, range(reader.num_record_batches)):
        rows = _rows_at_a_time(len(batch), batch.nbytes)
        yield from (batch.slice(first, rows) for first in range(0, len(batch), rows))


def table_rows(file: InputFile, source: Source) -> Iterator[Row]:
    try:
        with pa.OSFile(os.fsencode(file.path)) as opened:
            if file.format == "parquet":
                table = parquet.ParquetFile(opened, buffer_size=MIB, pre_buffer=False)
                columns = _columns(table.schema_arrow, file, source)
                groups, wanted = _row_groups(table, file), list(dict.fromkeys(columns.values()))
                before = _rows_before(table, groups)
                batches = _parquet_batches(table, groups, wanted, file)
            else:  # hub data sets are saved as streams, and Feather as files
                is_file = opened.read_at(6, 0) == b"ARROW1"
                opened.seek(0)
                reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(opened)
                columns, batches = _columns(reader.schema, file, source), _arrow_batches(reader)
                before = 0
            yield from _rows(batches, before, columns, file, source)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"{file.path}: cannot be read as {file.format.title()} ({error})."
        ) from error
