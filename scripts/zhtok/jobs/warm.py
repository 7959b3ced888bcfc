"""A process that loads the libraries once, and forks for each job of a local run.

Loading NumPy and Numba takes a job a third of a second, which for many is most of their time.
Snakemake starts `warm_client.py` for a job, and that passes its command line on to this process.
"""

import atexit
import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Event, Thread

from zhtok.jobs.warm_client import ADDRESS

# These need no threads of BLAS, whose number is fixed when it loads.
RULES = (
    "read", "deduplicate", "segment", "learn_merges", "vocab", "tokenizer_json", "encode",
    "list_shards", "manifest",
)  # fmt: skip
_LOADED_LATE = ("tqdm", "zhtok.arms.training", "zhtok.bpe.apply")  # by many of their jobs
# Huge pages, and reusing the arrays of the last piece, spare a job most of its page faults.
# Other C libraries ignore these settings.
MALLOC = ":".join(
    f"glibc.malloc.{setting}"
    for setting in ("hugetlb=1", f"mmap_threshold={64 << 20}", f"trim_threshold={128 << 20}")
)


@cache  # a Snakefile that is used as a module may be read several times
def start(scripts: Path) -> dict[str, str]:
    """It ends when this process does. Returns what jobs need in their environment to use it.

    If there can be no socket, they start by themselves.
    """
    folder = tempfile.TemporaryDirectory()  # which other users cannot enter
    atexit.register(folder.cleanup)
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder.name}/jobs")
        listener.listen(socket.SOMAXCONN)
        program = (
            "import sys; sys.path[0] = sys.argv[1]; from zhtok.jobs.warm import serve; serve()"
        )
        server = subprocess.Popen(
            [sys.executable, "-c", program, scripts, str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,  # if it cannot load, each job finds that out for itself
            pass_fds=[listener.fileno()],
            env=os.environ | {"GLIBC_TUNABLES": MALLOC, "OPENBLAS_NUM_THREADS": "1"},
        )
        atexit.register(server.kill)
        return {ADDRESS: address}
    return {}


def _load(scripts: Path) -> None:
    from zhtok.compiled.jit import load_runtime

    for rule in RULES:
        runpy.run_path(str(scripts / f"{rule}.py"))
    for module in _LOADED_LATE:
        importlib.import_module(module)
    load_runtime()


def _become_job(client: socket.socket) -> None:
    """Take on the client's streams, folder, environment and command line."""
    client.send(b"\0")
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    with client.makefile("rb") as request:
        folder, environment, sys.argv = marshal.load(request)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)


def _watch(job: int, client: socket.socket) -> None:
    """Tell the client how the job ends, or end the job if the client is killed."""

    def end_with_client() -> None:
        with suppress(OSError):
            client.recv(1)
        if not has_ended.is_set():
            os.kill(job, signal.SIGKILL)

    has_ended = Event()
    Thread(target=end_with_client, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
    has_ended.set()
    with suppress(OSError):
        client.send(bytes([status if status >= 0 else 128 - status]))
    os._exit(0)


def serve() -> None:
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    scripts, listener = Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))
    gc.disable()
    _load(scripts)
    gc.freeze()  # so that a job's collections do not copy these pages
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        client, _ = listener.accept()
        if os.fork() == 0:
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _become_job(client)
            if job := os.fork():
                _watch(job, client)
            client.close()
            signal.signal(signal.SIGINT, on_interrupt)
            runpy.run_path(sys.argv[0], run_name="__main__")
            return
        client.close()
