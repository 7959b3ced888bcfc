"""Parquet files, a row at a time."""

from collections.abc import Iterator

from zhtok.config import MIB, Source
from zhtok.corpus.discover import InputFile
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, too_long
from zhtok.corpus.formats.parse import Fault, Row, column_of, missing_field, plain_name
from zhtok.errors import InputError


def parquet_rows(file: InputFile, source: Source) -> Iterator[Row]:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        table = parquet.ParquetFile(file.path, buffer_size=MIB, pre_buffer=False)
        names = table.schema_arrow.names
        for name in source.fields:
            if plain_name(name) not in map(plain_name, names):
                raise InputError(f"{file.path}: {missing_field(name, source, names)}.")
        wanted = [names[column_of(name, names, file)] for name in source.fields]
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
