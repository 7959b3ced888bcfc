"""The folder of an id vocabulary: `vocab.csv`, and `vocab.json` to say what it is."""

from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from zhtok import layout
from zhtok.config.records import Records
from zhtok.errors import InputError
from zhtok.files import digest_of, file_digest, read_json

FILES = TABLE, HEADER = "vocab.csv", "vocab.json"
FORMAT_VERSION = 1


class IdHeader(TypedDict):
    format: int
    digest: str
    size: int  # the rows that an embedding table needs
    first_id: int
    min_count: int


def header_of(table_sha256: str, entries: int, first_id: int, min_count: int) -> IdHeader:
    return IdHeader(
        format=FORMAT_VERSION,
        digest=digest_of(table_sha256, entries, first_id, min_count),
        size=first_id + entries,
        first_id=first_id,
        min_count=min_count,
    )


def check_folder(folder: Path) -> None:
    with suppress(ValueError, KeyError, TypeError):
        header: IdHeader = read_json(folder / HEADER)
        first_id, table = header["first_id"], file_digest(folder / TABLE)
        if header == header_of(table, header["size"] - first_id, first_id, header["min_count"]):
            return
    raise InputError(
        f"{folder}: its files no longer match their digest. Copy them again from {layout.ARCHIVE}/."
    )


def frozen_header(schema: Records) -> IdHeader | None:
    """Of the folder that `vocab_from` names, which must suit the schema."""
    if not schema.vocab_from:
        return None
    folder, where = Path(schema.vocab_from).expanduser(), "config.records.vocab_from"
    if folder.resolve() == layout.RECORDS_VOCAB.resolve():
        raise InputError(f"{where}: a run rewrites {folder}. Copy it, and name the copy.")
    if not all((folder / name).exists() for name in FILES):
        raise InputError(f"{where}: {folder} is not a copy of {layout.RECORDS_VOCAB}.")
    check_folder(folder)
    header: IdHeader = read_json(folder / HEADER)
    if schema.min_count not in (None, header["min_count"]):
        raise InputError(
            f"{where}: {folder} was made with `min_count: {header['min_count']}`. "
            "Give that number, or leave `min_count` out."
        )
    if schema.first_id > header["first_id"]:
        raise InputError(
            f"{where}: {folder} numbers ids from {header['first_id']}, "
            f"so no field can have the default {schema.first_id - 1}."
        )
    return header
