"""Megatron's indexed data set: a flat `.bin` of ids, and an `.idx` with a sequence a document."""

import struct
from pathlib import Path

import numpy as np

from zhtok.errors import InputError
from zhtok.files import replacing
from zhtok.text.arrays import Array, bounds_of

_HEADER = struct.Struct("<9sQBQQ")  # magic, version, type code, sequences, documents + 1
_MAGIC, _VERSION = b"MMIDIDX\0\0", 1
_TYPES: dict[int, np.dtype[np.integer]] = {8: np.dtype("<u2"), 4: np.dtype("<i4")}


def id_type(vocabulary_size: int) -> np.dtype[np.integer]:
    """The choice that Megatron makes."""
    return _TYPES[8 if vocabulary_size < 65_500 else 4]


def pair(prefix: Path) -> list[Path]:
    return [prefix.with_name(prefix.name + suffix) for suffix in (".bin", ".idx")]


def write_index(path: Path, lengths: Array, dtype: np.dtype[np.integer]) -> None:
    code = next(code for code, known in _TYPES.items() if known == dtype)
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(_HEADER.pack(_MAGIC, _VERSION, code, len(lengths), len(lengths) + 1))
        file.write(lengths.astype("<i4").data)
        file.write((bounds_of(lengths)[:-1] * dtype.itemsize).astype("<i8").data)
        file.write(np.arange(len(lengths) + 1, dtype="<i8").data)


def write_shard(prefix: Path, ids: Array, bounds: Array, dtype: np.dtype[np.integer]) -> None:
    data, index = pair(prefix)
    with replacing(data) as partial:
        partial.write_bytes(ids.astype(dtype).data)
    write_index(index, np.diff(bounds), dtype)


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
