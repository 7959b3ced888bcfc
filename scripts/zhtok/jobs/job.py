"""What a stage has while it runs as a job: the store, its results, threads and progress."""

import logging
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from zhtok import layout
from zhtok.files import digest_of, read_json, write_bytes, write_json, write_stream
from zhtok.jobs import ledger
from zhtok.jobs.lists import FileList, FileRecord, are_intact, record_of

Item = TypeVar("Item")
Value = TypeVar("Value")
log = logging.getLogger("zhtok")


@dataclass
class Job:
    rule: str
    name: str  # its wildcards, joined by dots
    code: str  # a digest of the code and package versions that the job runs
    threads: int = 1
    results: dict[str, FileRecord | None] = field(default_factory=dict)
    store_entries: set[str] = field(default_factory=set)

    @property
    def label(self) -> str:
        return f"{self.rule}.{self.name}"

    def stored(self, *identity: object) -> Path:
        """Where the store keeps what this code makes of `identity`. It may be there already."""
        path = layout.STORE / self.rule / digest_of(self.code, identity)[:32]
        self.store_entries.add(str(path))
        return path

    def scratch_folder(self) -> "TemporaryDirectory[str]":
        """In the store, which has room and is swept of what a killed job leaves."""
        (parent := layout.STORE / self.rule).mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=parent)

    def result(self, path: Path) -> Path:
        """Announce a file under `results/` before writing it, so that clean-up may remove it."""
        ledger.note(self.label, path)
        self.results[str(path)] = None
        return path

    def settle(self, basis: str = "") -> None:
        """Delete the results that this job wrote in earlier runs and not in this one."""
        ledger.settle(self.label, self.results, basis)

    def publish(self, folder: Path, files: dict[str, bytes], outdates: Iterable[str] = ()) -> None:
        """Write all of this job's results. Those of the jobs that it `outdates` are deleted."""
        for name, content in files.items():
            write_bytes(self.result(folder / name), content)
        ledger.settle(self.label, self.results, absorbed=outdates)

    def once(self, identity: object, paths: list[Path], write: Callable[[], Value]) -> Value:
        """Write these results, unless an earlier run wrote them for the same `identity`."""
        marker = self.stored(identity, [str(path) for path in paths])
        for path in paths:
            self.result(path)
        if not (marker.exists() and are_intact((done := read_json(marker))["files"])):
            value = write()
            done = {"value": value, "files": {str(path): self.record(path) for path in paths}}
            write_json(marker, done)
            log.info("wrote %s", paths[0])
        self.results.update(done["files"])
        return done["value"]

    def stream(self, path: Path, parts: Iterable[memoryview]) -> None:
        """Write a result of `once` that is too large to be read again for its digest."""
        self.results[str(path)] = record_of(path, write_stream(path, parts))

    def record(self, path: Path | str) -> FileRecord:
        """Of a result that is written."""
        return self.results[str(path)] or record_of(Path(path))

    def write_list(self, path: Path, items: object) -> None:
        results = {name: self.record(name) for name in sorted(self.results)}
        write_json(path, FileList(items=items, results=results, stored=sorted(self.store_entries)))

    def progress(self, total: int | None, unit: str) -> Any:
        from tqdm import tqdm

        is_hidden, label = not sys.stderr.isatty(), f"{self.rule} {self.name}"
        return tqdm(desc=label, total=total, unit=unit, delay=1, leave=False, disable=is_hidden)

    def map(
        self,
        function: Callable[[Item], Value],
        items: Iterable[Item],
        pool: Callable[[int], Executor] = ThreadPoolExecutor,
    ) -> Iterator[Value]:
        """`function` of each piece, in order, with a piece per thread in memory at a time."""
        values = _in_order(function, items, self.threads, pool)
        if not sys.stderr.isatty():  # importing tqdm would be a tenth of a short job
            yield from values
            return
        with self.progress(len(items) if isinstance(items, list) else None, " pieces") as bar:
            for value in values:
                bar.update()
                yield value


def _in_order(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    workers: int,
    pool: Callable[[int], Executor],
) -> Iterator[Value]:
    if workers == 1:
        yield from map(function, items)
        return
    with pool(workers) as executor:
        running: deque[Future[Value]] = deque()
        for item in items:
            running.append(executor.submit(function, item))
            if len(running) > workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
