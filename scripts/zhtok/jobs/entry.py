"""Calling an entry point's `main` with its rule's files and params."""

import fcntl
import gc
import logging
import os
import resource
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, get_type_hints

from zhtok import layout
from zhtok.config import MIB, from_json
from zhtok.errors import InputError
from zhtok.files import read_json, write_json
from zhtok.jobs.job import Job, log

_COUNTS: dict[Any, str | None] = {Path: None, Path | None: "?", list[Path]: "*"}


def _arguments(main: Callable[..., None]) -> tuple[Job, dict[str, Any]]:
    """An argument that is a path is an option on the command line. Any other is a param."""
    hints, parser = get_type_hints(main), ArgumentParser(description=main.__doc__)
    for name, hint in ({"params": Path, "log": Path} | hints).items():
        if hint in _COUNTS:
            parser.add_argument(f"--{name}", type=Path, nargs=_COUNTS[hint], required=True)
    parser.add_argument("--threads", type=int, default=1)
    given = vars(parser.parse_args())
    logging.basicConfig(filename=given["log"], encoding="utf-8", format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    saved = read_json(given["params"])
    given |= {name: from_json(hints.get(name), value) for name, value in saved["params"].items()}
    job = Job(saved["rule"], saved["name"], saved["code"], given["threads"])
    return job, {name: value for name, value in given.items() if name in hints}


def _peak_megabytes(job: Job) -> int:
    """Snakemake's benchmarks look only now and then. Each worker counts as much as the largest."""
    own, worker = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    unit = 1 if sys.platform == "darwin" else 1024
    return (own.ru_maxrss + job.threads * worker.ru_maxrss) * unit // MIB


def _end_quietly_on_interrupt(failure: Path) -> None:
    """As after a kill, the next run goes on from the files that are whole."""

    def end(number: int, _frame: object) -> None:
        with suppress(OSError):
            write_json(failure, "interrupted. Run the same command again to go on.")
        os._exit(128 + number)

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, end)


def run(main: Callable[..., None]) -> None:
    gc.set_threshold(100_000)  # imports and parsing make many objects, and few cycles
    job, arguments = _arguments(main)
    failure = layout.FAILURES / job.label
    _end_quietly_on_interrupt(failure)
    try:
        # If Snakemake is killed and this job lives on, the next run waits for it.
        fcntl.flock(os.open(layout.JOBS_LOCK, os.O_RDWR | os.O_CREAT, 0o666), fcntl.LOCK_SH)
        failure.unlink(missing_ok=True)
        log.info("started on %d threads", job.threads)
        main(job, **arguments)
    except (InputError, OSError) as error:
        log.error("%s", error)
        with suppress(OSError):  # the workflow prints it, also if the job ran on another machine
            write_json(failure, str(error))
            sys.exit(1)
        sys.exit(f"zhtok: {error}")
    except Exception:
        log.exception("failed")
        raise
    log.info("finished, with a peak of %d MB", _peak_megabytes(job))
    sys.stdout.flush()
    os._exit(0)  # unloading Numba's compiler would take a tenth of a short job's time
