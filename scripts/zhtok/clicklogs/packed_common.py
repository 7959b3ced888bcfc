"""Common rows as the bytes that end their samples' lists, made once and copied for each sample.

The bytes stay on disk, so they may be many and be wanted in any order.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import types

from zhtok.clicklogs.common import CommonIndex, rows_in
from zhtok.clicklogs.features import Features, Shared
from zhtok.compiled.jit import kernel
from zhtok.config import MIB
from zhtok.corpus.array_file import ArrayFile, save_arrays
from zhtok.files import replacing
from zhtok.jobs.job import Job
from zhtok.shards import tfrecord
from zhtok.text.arrays import Array, batches, bounds_of

_BYTES_AT_A_TIME = 2 * MIB
_pread: Any = types.ExternalFunction(
    "pread", types.intp(types.intc, types.intp, types.intp, types.int64)
)


def _without_rows(features: Features) -> Shared:
    fields, singles = len(features.schema.fields), len(features.schema.singles)
    return Shared(np.zeros((1, fields), np.int32), np.zeros((1, singles), np.int64))


def _pack_piece(piece: str, features: Features) -> list[tuple[Array, Array, Array, Array]]:
    """For each chunk: its bytes, and each row's lists, single values and counts of rare ids."""
    schema, nothing, packed = features.schema, _without_rows(features), []
    is_float = np.array([*features.is_float.values()])
    first_multiple = len(schema.labels) + bool(schema.single)
    for _, parsed in rows_in(piece):
        (rows, rare), count = features.renumbered(parsed), len(parsed.lines)
        rows = rows._replace(labels=np.zeros((count, len(schema.labels)), np.uint32))
        values, starts, ends = features.lists(
            rows, np.arange(count), np.zeros(count, np.int64), nothing, fills_in=False
        )
        singles = values[starts[:, first_multiple - 1, None] + np.arange(len(schema.singles))]
        ends[:, :first_multiple] = starts[:, :first_multiple]
        packed.append((*tfrecord.pack(is_float, values, starts, ends), singles, rare))
    return packed


def pack_common(job: Job, index: CommonIndex, features: Features) -> dict[str, Any]:
    """Returns the files that `PackedCommon` opens."""
    data, tables = (job.stored(index.file, features.id_table, part) for part in ("data", "tables"))
    if not (data.exists() and tables.exists()):
        rows = len(index.counts)
        lists = np.zeros((rows, len(features.is_float)), tfrecord.PACKED_LIST)
        singles = np.zeros((rows, len(features.schema.singles)), np.int64)
        rare, first = np.zeros_like(index.counts), 1
        with replacing(data) as partial, partial.open("wb") as file:
            for chunks in job.map(lambda piece: _pack_piece(piece, features), index.pieces):
                for content, *by_row in chunks:
                    file.write(content.data)
                    own = slice(first, first := first + len(by_row[0]))
                    lists[own], singles[own], rare[own] = by_row
        offsets = bounds_of(lists["size"].sum(axis=1, dtype=np.int64))
        save_arrays(tables, lists=lists, singles=singles, rare=rare, offsets=offsets)
    return {"index": index.file, "data": str(data), "tables": str(tables)}


@kernel
def _read_rows(descriptor: int, offsets: Array, numbers: Array, out: Array, starts: Array) -> bool:
    """Read the rows into `out`, a run of one row just once. Returns whether all was there."""
    at = 0
    for place in range(len(numbers)):
        number = numbers[place]
        if place and number == numbers[place - 1]:
            starts[place] = starts[place - 1]
            continue
        size, address = offsets[number + 1] - offsets[number], np.intp(out.ctypes.data) + at
        if _pread(np.intc(descriptor), address, size, offsets[number]) != size:
            return False
        starts[place], at = at, at + size
    return True


class PackedCommon:
    """Without files, it has only the empty row."""

    def __init__(self, files: dict[str, str] | None, features: Features) -> None:
        self.files = files
        self.index = CommonIndex(files["index"] if files else None, features.schema)
        self.shared, self.rare = _without_rows(features), np.zeros_like(self.index.counts)
        if files:
            tables = ArrayFile(files["tables"])
            self.shared, self.rare = Shared(self.index.counts, tables["singles"]), tables["rare"]
            self._lists, self._offsets = tables["lists"], tables["offsets"]

    def tails(self, numbers: Array) -> Iterator[tuple[slice, tfrecord.Tails]]:
        """The tails for these rows, a few megabytes at a time."""
        if not self.files:
            yield slice(None), tfrecord.NO_TAILS
            return
        bounds = bounds_of(self._offsets[numbers + 1] - self._offsets[numbers])
        with Path(self.files["data"]).open("rb", buffering=0) as file:
            for first, last in batches(bounds, _BYTES_AT_A_TIME):
                data, own = np.empty(bounds[last] - bounds[first], np.uint8), numbers[first:last]
                starts = np.empty(len(own), np.int64)
                if not _read_rows(file.fileno(), self._offsets, own, data, starts):
                    raise OSError(f"{file.name} cannot be read. Delete it, and run again.")
                yield slice(first, last), tfrecord.Tails(data, starts, self._lists.take(own, 0))
