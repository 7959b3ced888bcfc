"""Megatron's indexed data set: a flat `.bin` of ids, and an `.idx` with a sequence per document."""

import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from zhtok.errors import InputError
from zhtok.files import replacing
from zhtok.text.arrays import Array, bounds_of

_HEADER = struct.Struct("<9sQBQQ")  # magic, version, type code, sequences, documents + 1
_MAGIC, _VERSION = b"MMIDIDX\0\0", 1
_TYPES: dict[int, np.dtype[np.integer]] = {8: np.dtype("<u2"), 4: np.dtype("<i4")}
_AT_A_TIME = 1 << 18


def id_type(vocabulary_size: int) -> np.dtype[np.integer]:
    """The choice that Megatron makes."""
    return _TYPES[8 if vocabulary_size < 65_500 else 4]


def pair(prefix: Path) -> list[Path]:
    return [prefix.with_name(prefix.name + suffix) for suffix in (".bin", ".idx")]


def write_index(path: Path, lengths: Iterable[Array], dtype: np.dtype[np.integer]) -> None:
    """From the sequences' lengths, a part at a time."""
    code = next(code for code, known in _TYPES.items() if known == dtype)
    with path.open("w+b") as file:
        file.seek(_HEADER.size)
        count = sum(file.write(part.astype("<i4").data) // 4 for part in lengths)
        offset = 0
        for first in range(0, count, _AT_A_TIME):
            file.seek(_HEADER.size + 4 * first)
            part = np.frombuffer(file.read(4 * min(_AT_A_TIME, count - first)), "<i4")
            offsets = offset + bounds_of(part) * dtype.itemsize
            file.seek(_HEADER.size + 4 * count + 8 * first)
            file.write(offsets[:-1].astype("<i8").data)
            offset = offsets[-1]
        for first in range(0, count + 1, _AT_A_TIME):
            file.write(np.arange(first, min(first + _AT_A_TIME, count + 1), dtype="<i8").data)
        file.seek(0)
        file.write(_HEADER.pack(_MAGIC, _VERSION, code, count, count + 1))


def write_shard(
    prefix: Path,
    batches: Iterable[tuple[Array, Array]],
    dtype: np.dtype[np.integer],
    write: Callable[[Path, Iterable[memoryview]], object],
) -> int:
    """From batches of ids with their bounds by document. Returns the number of ids."""
    lengths = []

    def data() -> Iterator[memoryview]:
        for ids, bounds in batches:
            lengths.append(bounds[1:] - bounds[:-1])
            yield ids.astype(dtype).data

    data_path, index_path = pair(prefix)
    write(data_path, data())
    with replacing(index_path) as partial:
        write_index(partial, [all_lengths := np.concatenate(lengths)], dtype)
    return int(all_lengths.sum())


def read_shard(prefix: Path) -> tuple[Array, Array]:
    """The ids, mapped into memory, and their bounds by document."""
    data, index = pair(prefix)
    with index.open("rb") as file:
        magic, version, code, sequences, _ = _HEADER.unpack(
            file.read(_HEADER.size).ljust(_HEADER.size)
        )
        if (magic, version) != (_MAGIC, _VERSION):
            raise InputError(f"{index} is not a Megatron index.")
        bounds = bounds_of(np.fromfile(file, "<i4", sequences))
    dtype = _TYPES[code]
    if len(bounds) != sequences + 1 or data.stat().st_size != bounds[-1] * dtype.itemsize:
        raise InputError(f"{data} does not match its index. Run the workflow to make it again.")
    return np.asarray(np.memmap(data, dtype, "r")) if bounds[-1] else np.empty(0, dtype), bounds
