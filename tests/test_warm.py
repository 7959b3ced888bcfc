"""The process that a local run's jobs are forked from."""

import contextlib
import os
import subprocess
import sys
import time

import psutil
import pytest

from support import ROOT
from zhtok.jobs import warm_client

OWNER = """
import sys
from pathlib import Path
from zhtok.jobs import warm
print(warm.start(Path(sys.argv[1])).get(warm.ADDRESS, ""), flush=True)
sys.stdin.read()
"""
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def owner_of(scripts):
    owner = subprocess.Popen([sys.executable, "-c", OWNER, scripts], **PIPES)
    owner.address = owner.stdout.readline().strip()
    return owner


@pytest.fixture(scope="module")
def owner():
    with owner_of(ROOT / "scripts") as started:
        yield started


def job(owner, folder, program):
    (folder / "job.py").write_text("import os, signal, sys\n" + program)
    command = [sys.executable, "-I", "-S", warm_client.__file__, "job.py", "甲 乙"]
    environment = os.environ | {warm_client.ADDRESS: owner.address, "GIVEN": "here"}
    return subprocess.Popen(command, cwd=folder, env=environment, **PIPES)


REPORT = "print('numba' in sys.modules, sys.argv[1], os.environ['GIVEN'], input()); sys.exit(3)"


def test_a_job_has_its_clients_surroundings_and_the_libraries_loaded(owner, tmp_path):
    client = job(owner, tmp_path, REPORT)
    assert (client.communicate("said")[0], client.returncode) == ("True 甲 乙 here said\n", 3)
    assert job(owner, tmp_path, "os.kill(os.getpid(), signal.SIGKILL)").wait() == 128 + 9


def test_a_job_ends_with_its_client(owner, tmp_path):
    with job(owner, tmp_path, "print(os.getpid(), flush=True); signal.pause()") as client:
        forked = psutil.Process(int(client.stdout.readline()))
        client.kill()
        assert psutil.wait_procs([forked], timeout=30)[0] == [forked]


def test_a_jobs_workers_end_with_it(owner, tmp_path):
    program = """
from zhtok.jobs.processes import Processes
def work():
    os.write(1, b"%d\\n" % os.getpid())
    signal.pause()
pool = Processes(2)
pool.submit(work), pool.submit(work).result()
"""
    with job(owner, tmp_path, program) as client:
        workers = [psutil.Process(int(client.stdout.readline())) for _ in range(2)]
        client.kill()
        alive = psutil.wait_procs(workers, timeout=30)[1]
    for worker in alive:
        worker.kill()
    assert not alive


def test_a_job_starts_by_itself_if_the_process_cannot_load(tmp_path):
    with owner_of(tmp_path) as broken:
        client = job(broken, tmp_path, REPORT)
        assert (client.communicate("said")[0], client.returncode) == ("False 甲 乙 here said\n", 3)


def test_the_process_does_not_outlive_a_killed_run():
    with owner_of(ROOT / "scripts") as killed:
        (server,) = psutil.Process(killed.pid).children()
        killed.kill()
    deadline = time.monotonic() + 60
    with contextlib.suppress(psutil.NoSuchProcess):
        while server.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)
