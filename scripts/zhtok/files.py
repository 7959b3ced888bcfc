"""Digests, and writes that never leave a partial file under its final name."""

import filecmp
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhtok.errors import InputError

PARTIAL = ".zhtok-partial"
_CACHED_BYTES = 8 << 20
_LONGEST_NAME = 48  # characters, so that a file's name stays under 255 bytes


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(*values: object) -> str:
    """A digest of values whose repr is stable: no sets, and no objects shown by address."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def safe_name(source: str) -> str:
    """A source's name as that of a file or folder."""
    safe = re.sub(r"^\.|[^\w.-]", "_", source)[:_LONGEST_NAME]
    return source if safe == source else f"{safe}-{digest_of(source)[:8]}"


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write a file to. It becomes `path` once the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}{PARTIAL}")
    try:
        yield partial
        if not (path.is_file() and filecmp.cmp(partial, path, shallow=False)):
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """A file that has this content already keeps its time stamp."""
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as partial:
            partial.write_bytes(content)


def write_stream(path: Path, parts: Iterable[memoryview]) -> str:
    """Write a large file that nobody is about to read, and return its SHA-256.

    It is let out of the page cache as it goes, where it would crowd out the job's inputs.
    """
    digest, released = hashlib.sha256(), 0
    with replacing(path) as partial, partial.open("wb") as file:
        for part in parts:
            digest.update(part)
            file.write(part)
            if file.tell() - released > _CACHED_BYTES and hasattr(os, "posix_fadvise"):
                os.posix_fadvise(file.fileno(), 0, released := file.tell(), os.POSIX_FADV_DONTNEED)
    return digest.hexdigest()


def json_bytes(value: object, indent: int | None = 1) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=indent) + "\n").encode()


def write_json(path: Path, value: object) -> None:
    write_bytes(path, json_bytes(value))


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def text_lines(path: Path) -> Iterator[str]:
    """Of a small UTF-8 file that a user wrote."""
    for number, raw in enumerate(path.read_bytes().splitlines(), 1):
        try:
            yield raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError(f"{path}, line {number}: not valid UTF-8. Save it as UTF-8.") from None
