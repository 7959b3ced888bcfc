"""A `.list` file: the output of a job that makes a number of files that is not known beforehand.

It has an item for each piece or shard, and names their files, so that a missing or altered one
can make the list stale.
"""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypedDict

from zhtok.files import file_digest, read_json


class FileRecord(TypedDict):
    size: int
    mtime_ns: int
    sha256: str


class FileList(TypedDict):
    items: Any
    results: dict[str, FileRecord]
    stored: list[str]  # in the store, where files are named by content and never change


def record_of(path: Path, sha256: str | None = None) -> FileRecord:
    stat, sha256 = path.stat(), sha256 or file_digest(path)
    return FileRecord(size=stat.st_size, mtime_ns=stat.st_mtime_ns, sha256=sha256)


def are_intact(files: dict[str, FileRecord], digest: Callable[[Path], str] = file_digest) -> bool:
    for name, record in files.items():
        if not os.path.exists(name) or (stat := os.stat(name)).st_size != record["size"]:
            return False
        if stat.st_mtime_ns != record["mtime_ns"] and digest(Path(name)) != record["sha256"]:
            return False
    return True


def is_whole(path: Path, digest: Callable[[Path], str]) -> bool:
    listed: FileList = read_json(path)
    return all(map(os.path.exists, listed["stored"])) and are_intact(listed["results"], digest)


def items_in(paths: Iterable[Path]) -> list[Any]:
    return [item for path in paths for item in read_json(path)["items"]]


def item_in(path: Path | None) -> Any:
    """Of a list that has one item. None if the rule has no such input."""
    return items_in([path])[0] if path else None
