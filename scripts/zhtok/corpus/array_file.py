"""Named arrays in one file that maps into memory. Being one file, it is whole or it is absent."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from zhtok.files import replacing
from zhtok.text.arrays import Array, Texts, bounds_of

_ALIGNMENT = 64


def narrowed(counts: Array) -> Array:
    """In the smallest type that holds them."""
    return counts.astype(np.min_scalar_type(counts.max(initial=0)))


def _arrays_of(name: str, texts: Texts) -> dict[str, Array]:
    from zhtok.corpus.packed_text import pack  # jobs that touch no text are spared Numba

    parts = pack(texts.chars)._asdict() | {"lengths": narrowed(texts.lengths)}
    return {f"{name}.{part}": array for part, array in parts.items()}


def save_arrays(path: Path, about: object = None, **named: Array | Texts) -> None:
    """A line of JSON says where each array lies after it."""
    arrays: dict[str, Array] = {}
    for name, value in named.items():
        if isinstance(value, Texts):
            arrays |= _arrays_of(name, value)
        else:
            arrays[name] = value
    places, end = {}, 0
    for name, array in arrays.items():
        places[name] = dtype_to_descr(array.dtype), array.shape, end, array.nbytes
        end += array.nbytes + -array.nbytes % _ALIGNMENT
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(json.dumps({"about": about, "arrays": places}).encode() + b"\n")
        for array in arrays.values():
            file.write(bytes(-file.tell() % _ALIGNMENT))
            file.write(np.ascontiguousarray(array).reshape(-1).data)
        file.write(bytes(_ALIGNMENT))


class ArrayFile:
    def __init__(self, path: Path | str) -> None:
        with open(path, "rb") as file:
            header = json.loads(file.readline())
            start = file.tell() + -file.tell() % _ALIGNMENT
        # Copy-on-write, because Numba would compile each kernel again for read-only arrays.
        self._bytes = np.asarray(np.memmap(path, np.uint8, "c"))[start:]
        self._places: dict[str, Any] = header["arrays"]
        self.about: Any = header["about"]

    def __getitem__(self, name: str) -> Array:
        dtype, shape, start, size = self._places[name]
        return self._bytes[start : start + size].view(descr_to_dtype(dtype)).reshape(shape)

    def lengths(self, name: str) -> Array:
        """Of the texts of this name, without unpacking them."""
        return self[f"{name}.lengths"].astype(np.int64)

    def texts(self, name: str) -> Texts:
        from zhtok.corpus.packed_text import PackedText, unpack

        packed = PackedText(*(self[f"{name}.{part}"] for part in PackedText._fields))
        return Texts(unpack(packed), bounds_of(self.lengths(name)))
