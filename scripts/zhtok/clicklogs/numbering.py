"""Counting the ids of the training logs, and numbering those that are frequent."""

from pathlib import Path
from typing import Any

import numpy as np

from zhtok.clicklogs.common import CommonIndex, rows_in
from zhtok.clicklogs.id_table import IdTable, table_of
from zhtok.clicklogs.reading import LogPiece, RejectedRows, check_pieces, log_pieces
from zhtok.clicklogs.row_kernel import Rows
from zhtok.clicklogs.samples import samples_in
from zhtok.clicklogs.vocabulary import FILES, HEADER, TABLE, IdHeader, header_of
from zhtok.config.records import Records
from zhtok.corpus.array_file import ArrayFile, save_arrays
from zhtok.corpus.discover import FileGroup
from zhtok.errors import InputError
from zhtok.files import file_digest, read_json, replacing, write_bytes, write_json
from zhtok.jobs.job import Job
from zhtok.text.arrays import Array


def _for_each_id(rows: Rows, by_row: Array, schema: Records) -> Array:
    return np.repeat(by_row.astype(np.int64), np.diff(rows.bounds[:: len(schema.fields)]))


def count_ids(
    job: Job, groups: list[FileGroup], schema: Records, common: CommonIndex, piece_bytes: int
) -> Path:
    """Store the counts of the samples' own ids, and how many samples use each common row."""
    if (file := job.stored(groups, schema, common.file)).exists():
        return file

    def read(piece: LogPiece) -> tuple[list[tuple[Array, Array, Array]], dict[str, Any]]:
        rejected, found = RejectedRows(piece.source), []
        for samples in samples_in(piece, schema, common, rejected):
            rows, is_kept = samples.chunk.rows, samples.is_kept
            amounts = _for_each_id(rows, is_kept, schema)
            found.append((rows.ids.copy(), amounts, samples.common_rows[is_kept]))
        return found, {"file_counts": rejected.account()["file_counts"]}

    table, uses, accounts = IdTable(), np.zeros(len(common.counts), np.int64), []
    for found, account in job.map(read, log_pieces(groups, piece_bytes)):
        accounts.append(account)
        for ids, amounts, common_rows in found:
            table.add(ids, amounts)
            np.add.at(uses, common_rows, 1)
    check_pieces(groups, accounts)
    ids, counts = table.items()
    save_arrays(file, common.pieces, ids=ids, counts=counts, uses=uses)
    return file


def _total_counts(counted: list[str], schema: Records) -> IdTable:
    """A common row's ids count once for each sample that uses it."""
    table, uses_by_pieces = IdTable(), dict[tuple[str, ...], Array]()
    for arrays in map(ArrayFile, counted):
        table.add(arrays["ids"], arrays["counts"])
        pieces = tuple(arrays.about)
        uses_by_pieces[pieces] = uses_by_pieces.get(pieces, 0) + arrays["uses"]
    for pieces, uses in uses_by_pieces.items():
        number = 1
        for _, rows in (chunk for piece in pieces for chunk in rows_in(piece)):
            table.add(rows.ids, _for_each_id(rows, uses[number:][: len(rows.keys)], schema))
            number += len(rows.keys)
    return table


def write_vocabulary(
    job: Job, folder: Path, counted: list[str], schema: Records, min_count: int
) -> Array:
    """Returns the original ids in their new order: the most frequent first, being shortest."""
    import pyarrow
    from pyarrow import csv

    ids, counts = _total_counts(counted, schema).items(min_count)
    if not len(ids):
        raise InputError(f"config.records.min_count: no id is seen {min_count:,} times.")
    order = np.argsort(ids)
    order = order[np.argsort(-counts[order], kind="stable")]
    numbers = schema.first_id + np.arange(len(ids))
    columns = {"id": numbers, "original_id": ids[order], "count": counts[order]}
    with replacing(job.result(folder / TABLE)) as partial:
        csv.write_csv(pyarrow.table(columns), partial, csv.WriteOptions(quoting_header="none"))
    header = header_of(file_digest(folder / TABLE), len(ids), schema.first_id, min_count)
    write_json(job.result(folder / HEADER), header)
    return columns["original_id"]


def copy_vocabulary(job: Job, folder: Path, frozen: Path) -> Array:
    """Returns what `write_vocabulary` did."""
    from pyarrow import csv

    for name in FILES:
        write_bytes(job.result(folder / name), (frozen / name).read_bytes())
    return np.array(csv.read_csv(folder / TABLE)["original_id"], np.int64)


def store_table(job: Job, folder: Path, original_ids: Array) -> Path:
    """The table that jobs look ids up in. Its name stands for the vocabulary."""
    header: IdHeader = read_json(folder / HEADER)
    if not (file := job.stored(header["digest"])).exists():
        numbers = np.arange(header["first_id"], header["size"])
        save_arrays(file, slots=table_of(original_ids, numbers))
    return file
