"""Digests of input files, kept between runs."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from zhtok.files import file_digest, write_bytes

_SETTLED_NS = 2 * 10**9  # a file written this lately could change again under the same time


class DigestCache:
    """Hashes a file again only if its size, inode or either time stamp has changed.

    The change time gives away a file that was replaced under its old modification time.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._known: dict[str, list[str]] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(path.read_bytes())
        self._is_changed = False

    def _look_up(self, path: Path) -> tuple[str, str | None]:
        stat = path.stat()
        stamp = f"{stat.st_size} {stat.st_ino} {stat.st_mtime_ns} {stat.st_ctime_ns}"
        known_stamp, digest = self._known.get(os.fspath(path), (None, None))
        is_settled = time.time_ns() - stat.st_ctime_ns > _SETTLED_NS
        return stamp * is_settled, digest if known_stamp == stamp else None

    def __call__(self, path: Path) -> str:
        stamp, digest = self._look_up(path)
        if digest is None:
            digest = file_digest(path)
            self._known[os.fspath(path)], self._is_changed = [stamp, digest], True
        return digest

    def of_all(self, paths: list[Path]) -> list[str]:
        known = {path: self._look_up(path)[1] for path in paths}
        new = [path for path, digest in known.items() if digest is None]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
            digests = dict(zip(new, pool.map(self, new), strict=True))
        return [known[path] or digests[path] for path in paths]

    def save(self) -> None:
        if self._is_changed:
            write_bytes(self._path, json.dumps(self._known).encode())
