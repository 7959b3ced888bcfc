"""What a stage has while it runs as a job, and the runner that entry points call."""

import logging
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from zhtok import layout
from zhtok.errors import InputError
from zhtok.files import digest_of, read_json, write_json
from zhtok.receipts import FileRecord, Receipt, are_intact, record_of

Item = TypeVar("Item")
Value = TypeVar("Value")
log = logging.getLogger("zhtok")


@dataclass
class Job:
    rule: str
    name: str
    key: str  # a digest of all that the job's results depend on
    code: str  # a digest of the code and package versions that the job runs
    threads: int = 1
    plan: dict[str, str] = field(default_factory=dict)  # for a job that cleans up: see `cleanup`
    results: dict[str, FileRecord | None] = field(default_factory=dict)
    store_entries: set[str] = field(default_factory=set)

    @property
    def label(self) -> str:
        return f"{self.rule}.{self.name}"

    def own_folder(self) -> Path:
        """A folder in the store that lasts as long as the plan has this job."""
        (path := layout.STORE / self.rule / self.key).mkdir(parents=True, exist_ok=True)
        self.store_entries.add(str(path))
        return path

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
        ledger = layout.LEDGER / self.label
        ledger.parent.mkdir(parents=True, exist_ok=True)
        with ledger.open("a", encoding="utf-8") as file:
            file.write(f"\n{path}\n")
        self.results[str(path)] = None
        return path

    def once(self, identity: object, paths: list[Path], write: Callable[[], Value]) -> Value:
        """Write these results, unless an earlier run wrote them for the same `identity`."""
        marker = self.stored(identity, [str(path) for path in paths])
        for path in paths:
            self.result(path)
        if not (marker.exists() and are_intact((done := read_json(marker))["files"])):
            value = write()
            done = {"value": value, "files": {str(path): record_of(path) for path in paths}}
            write_json(marker, done)
            log.info("wrote %s", paths[0])
        self.results.update(done["files"])
        return done["value"]

    def digest(self, path: Path) -> str:
        """Of a result that is written."""
        record = self.results[str(path)] = self.results[str(path)] or record_of(path)
        return record["sha256"]

    def progress(self, total: int | None, unit: str) -> Any:
        from tqdm import tqdm

        interval = 0.2 if sys.stderr.isatty() else 30
        label = f"{self.rule} {self.name}"
        return tqdm(desc=label, total=total, unit=unit, delay=1, mininterval=interval, leave=False)

    def map(
        self,
        function: Callable[[Item], Value],
        items: Iterable[Item],
        pool: Callable[[int], Executor] = ThreadPoolExecutor,
    ) -> Iterator[Value]:
        """`function` of each piece, in order, with a piece a thread in memory at a time."""
        with self.progress(len(items) if isinstance(items, list) else None, " pieces") as bar:
            for value in _in_order(function, items, self.threads, pool):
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


def _values(receipts: Any) -> Any:
    """What upstream jobs returned: one value, or a list or mapping of them."""
    if isinstance(receipts, dict):
        return {name: _values(inner) for name, inner in receipts.items()}
    if isinstance(receipts, list):
        return [_values(inner) for inner in receipts]
    path, key = receipts
    receipt: Receipt = read_json(path)
    assert receipt["key"] == key, f"{path} is not from the job that was planned"
    return receipt["value"]


def perform(
    stage: Callable[..., object], task: dict[str, Any], receipt: Path, threads: int
) -> None:
    """Call a stage as the planner's task says, then write its receipt."""
    job = Job(task["rule"], task["name"], task["key"], task["code"], threads, task["plan"])
    value = stage(job, **task["arguments"], **_values(task["needs"]))
    results = {name: known or record_of(Path(name)) for name, known in job.results.items()}
    stored = sorted(job.store_entries)
    write_json(
        receipt,
        Receipt(key=job.key, extent=task["extent"], results=results, stored=stored, value=value),
    )


def run(stage: Callable[..., object]) -> None:
    """An entry point's whole work. Its arguments are RECEIPT LOG THREADS."""
    receipt, log_file, threads = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    rule, name = receipt.parent.name, receipt.stem
    logging.basicConfig(filename=log_file, encoding="utf-8", format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    log.info("started on %d threads", threads)
    try:
        perform(stage, pickle.loads((layout.TASKS / rule / name).read_bytes()), receipt, threads)
    except (InputError, OSError) as error:
        log.error("%s", error)
        # The workflow prints this, also where the job ran on another machine.
        with suppress(OSError):
            write_json(layout.FAILURES / f"{rule}.{name}", str(error))
            sys.exit(1)
        sys.exit(f"zhtok: {error}")
    except Exception:
        log.exception("failed")
        raise
    log.info("finished")
    sys.stdout.flush()
    os._exit(0)  # unloading Numba's compiler would take a tenth of a short job's time
