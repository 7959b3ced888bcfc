"""A pool of processes for work on pieces that holds the GIL."""

import mmap
import multiprocessing
import os
import pickle
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from queue import SimpleQueue
from tempfile import TemporaryFile
from threading import Thread
from typing import IO, Any


def _end_with_parent() -> None:
    """A worker that outlived its job would keep its lock, and later runs would wait for it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=wait, daemon=True).start()


def _call(function: Callable[..., Any], descriptor: int) -> Any:
    with mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) as pickled:
        arguments, options = pickle.loads(pickled)
    return function(*arguments, **options)


class Processes(ProcessPoolExecutor):
    """Arguments go through files that the workers inherit. A pipe would copy them five times."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers, multiprocessing.get_context("fork"), _end_with_parent)
        self._free_files = SimpleQueue[IO[bytes]]()
        for _ in range(workers + 1):
            self._free_files.put(TemporaryFile())  # noqa: SIM115 - they last as long as the pool

    def submit(
        self, function: Callable[..., Any], /, *arguments: Any, **options: Any
    ) -> Future[Any]:
        file = self._free_files.get()
        file.seek(0)
        pickle.dump((arguments, options), file, 5)
        file.flush()
        future = super().submit(_call, function, file.fileno())
        future.add_done_callback(lambda _: self._free_files.put(file))
        return future
