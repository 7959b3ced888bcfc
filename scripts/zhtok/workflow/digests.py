"""Digests of input files, kept between runs."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from zhtok.corpus.spans import Mark, survey
from zhtok.files import file_digest, write_bytes

_THREADS = min(os.cpu_count() or 1, 8)
_SETTLED_NS = 2 * 10**9  # a file written this lately could change again under the same time


class DigestCache:
    """Hashes a file again only if its size, inode or either time stamp has changed.

    The change time gives away a file that was replaced under its old modification time.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, list[Any]] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(path.read_bytes())
        self._is_changed = False

    def _look_up(self, path: Path) -> tuple[str, str | None]:
        stat = path.stat()
        stamp = f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        known_stamp, digest, *_ = self._known.get(os.fspath(path), (None, None))
        is_settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NS
        return stamp * is_settled, digest if known_stamp == stamp else None

    def __call__(self, path: Path) -> str:
        stamp, digest = self._look_up(path)
        if digest is None:
            digest = file_digest(path)
            self._known[os.fspath(path)], self._is_changed = [stamp, digest], True
        return digest

    def _marks(self, path: Path, piece_bytes: int) -> list[Mark]:
        stamp, digest = self._look_up(path)
        if digest is None or self._known[os.fspath(path)][2:3] != [piece_bytes]:
            digest, marks = survey(path, piece_bytes)
            self._known[os.fspath(path)] = [stamp, digest, piece_bytes, marks]
            self._is_changed = True
        return self._known[os.fspath(path)][3]

    def marks_of(self, paths: list[Path], piece_bytes: int) -> dict[Path, list[Mark]]:
        """Where each file's pieces start. The files are hashed on the way."""
        with ThreadPoolExecutor(_THREADS) as pool:
            marks = pool.map(lambda path: self._marks(path, piece_bytes), paths)
            return dict(zip(paths, marks, strict=True))

    def of_all(self, paths: list[Path]) -> list[str]:
        known = {path: self._look_up(path)[1] for path in paths}
        new = [path for path, digest in known.items() if digest is None]
        with ThreadPoolExecutor(_THREADS) as pool:
            digests = dict(zip(new, pool.map(self, new), strict=True))
        return [known[path] or digests[path] for path in paths]

    def save(self) -> None:
        if self._is_changed:
            write_bytes(self._path, json.dumps(self._known).encode())
