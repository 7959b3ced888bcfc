"""A one-node Slurm cluster for tests, in a network namespace that has only loopback."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

# A job step forgets SLURM_CONF, so the file must also be where Slurm looks by default.
SYSTEM_CONFIG = Path("/etc/slurm/slurm.conf")


def _settings(folder):
    host = socket.gethostname().partition(".")[0]
    return {
        "ClusterName": "zhtok",
        "SlurmUser": "root",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000",
        "PartitionName": "test Nodes=ALL Default=YES",
    }


@contextmanager
def slurm_cluster():
    """Yields the words to put before a command so that it sees the cluster."""
    assert not SYSTEM_CONFIG.exists(), "this machine has a Slurm of its own"
    namespace = f"zhtok-{os.getpid()}"
    inside = ["ip", "netns", "exec", namespace]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        subprocess.run(["ip", "netns", "add", namespace], check=True)
        stack.callback(subprocess.run, ["ip", "netns", "delete", namespace])
        subprocess.run([*inside, "ip", "link", "set", "lo", "up"], check=True)
        # getaddrinfo ignores IPv4 while 127.0.0.1 is the only address.
        subprocess.run([*inside, "ip", "address", "add", "127.0.0.2/8", "dev", "lo"], check=True)

        (folder / "slurm.conf").write_text(
            "".join(f"{key}={value}\n" for key, value in _settings(folder).items())
        )
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        SYSTEM_CONFIG.symlink_to(folder / "slurm.conf")
        stack.callback(SYSTEM_CONFIG.unlink)
        inside += ["env", f"SLURM_CONF={folder}/slurm.conf"]
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))

        def start(*command, until):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w+"))
            daemon = stack.enter_context(
                subprocess.Popen([*inside, *command], stdout=log, stderr=log)
            )
            stack.callback(daemon.terminate)
            deadline = time.monotonic() + 60
            while not until():
                assert daemon.poll() is None and time.monotonic() < deadline, Path(
                    log.name
                ).read_text()
                time.sleep(0.2)

        def node_state():
            return subprocess.run(
                [*inside, "sinfo", "--noheader", "--format=%T"], capture_output=True
            ).stdout

        files = [
            f"--{option}={folder}/{name}"
            for option, name in (
                ("key-file", "key"),
                ("socket", "munge"),
                ("pid-file", "munge.pid"),
                ("seed-file", "seed"),
            )
        ]
        start("munged", "--foreground", "--force", *files, until=(folder / "munge").exists)
        start("slurmctld", "-D", until=node_state)
        start("slurmd", "-D", until=lambda: node_state() == b"idle\n")
        yield inside
