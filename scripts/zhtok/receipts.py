"""A receipt says what a job was asked for and which files it made. It is written last."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

from zhtok.files import file_digest, read_json


class FileRecord(TypedDict):
    size: int
    mtime_ns: int
    sha256: str


class Receipt(TypedDict):
    key: str
    extent: int
    results: dict[str, FileRecord]
    stored: list[str]
    value: Any


def record_of(path: Path) -> FileRecord:
    stat = path.stat()
    return FileRecord(size=stat.st_size, mtime_ns=stat.st_mtime_ns, sha256=file_digest(path))


def are_intact(files: dict[str, FileRecord], digest: Callable[[Path], str] = file_digest) -> bool:
    for name, record in files.items():
        try:
            stat = Path(name).stat()
        except FileNotFoundError:
            return False
        if stat.st_size != record["size"]:
            return False
        if stat.st_mtime_ns != record["mtime_ns"] and digest(Path(name)) != record["sha256"]:
            return False
    return True


def read_receipt(path: Path) -> Receipt | None:
    try:
        receipt: Receipt = read_json(path)
    except (FileNotFoundError, ValueError):
        return None
    return receipt
