"""One run at a time in a folder. Unlike Snakemake's lock, these end with their process."""

import fcntl
import os
import sys
from functools import cache
from pathlib import Path

from zhtok import layout


def _lock(path: Path, flags: int) -> int | None:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


@cache  # a Snakefile that is used as a module may be read several times
def take_folder(folder: Path, wait_for_jobs: bool) -> bool:
    layout.WORK.mkdir(exist_ok=True)
    if _lock(folder / layout.RUN_LOCK, fcntl.LOCK_NB) is None:
        return False
    if (jobs := _lock(layout.JOBS_LOCK, fcntl.LOCK_NB)) is None and wait_for_jobs:
        print("zhtok: waiting for the jobs that a killed run left running.", file=sys.stderr)
        jobs = _lock(layout.JOBS_LOCK, 0)
    if jobs is not None:
        os.close(jobs)
    return jobs is not None
