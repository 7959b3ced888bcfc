"""A Slurm cluster for tests. Each host is a network namespace, and none has a way out."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

# A job step forgets SLURM_CONF, so the file must also be where Slurm looks by default.
SYSTEM_CONFIG = Path("/etc/slurm/slurm.conf")
NETWORK = "10.77.0"  # the controller is .100, and node1 is .1


@dataclass
class Cluster:
    prefix: list[str]  # the words to put before a command so that it runs on the controller's host
    nodes: dict[str, str]  # each node's namespace

    def processes_on(self, node):
        return list(map(int, _ip("netns", "pids", self.nodes[node]).split()))

    def kill(self, node):
        """As a power cut would: its link goes first, so that nothing says goodbye."""
        _ip("-n", self.nodes[node], "link", "set", "eth0", "down")
        while processes := self.processes_on(node):
            for process in processes:
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)


def _ip(*words):
    return subprocess.check_output(["ip", *words], text=True)


def _settings(folder, nodes):
    host = socket.gethostname().partition(".")[0]
    addresses = ",".join(f"{NETWORK}.{number}" for number in range(1, nodes + 1))
    return {
        "ClusterName": "zhtok",
        "SlurmUser": "root",
        "SlurmctldHost": f"{host}({NETWORK}.100)",
        "AuthInfo": f"socket={folder}/munge",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "%n",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "%n.pid",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "SlurmdTimeout": 20,
        "MinJobAge": 3600,  # so that squeue still lists every job at the end
        "NodeName": f"node[1-{nodes}] NodeAddr={addresses} CPUs=8 RealMemory=16000",
        "PartitionName": "test Nodes=ALL Default=YES LLN=YES",  # a job goes to the least loaded
    }


def _make_hosts(stack, nodes):
    """Nodes with a cable each to a bridge on the controller's host."""

    def add(name):
        _ip("netns", "add", namespace := f"zhtok-{os.getpid()}-{name}")
        stack.callback(_ip, "netns", "delete", namespace)
        _ip("-n", namespace, "link", "set", "lo", "up")
        return namespace

    def connect(namespace, device, number):
        _ip("-n", namespace, "address", "add", f"{NETWORK}.{number}/24", "dev", device)
        _ip("-n", namespace, "link", "set", device, "up")

    cluster = Cluster(["ip", "netns", "exec", hub := add("controller")], {})
    _ip("-n", hub, "link", "add", "switch", "type", "bridge")
    connect(hub, "switch", 100)
    for number in range(1, nodes + 1):
        node = f"node{number}"
        namespace = cluster.nodes[node] = add(node)
        _ip("-n", hub, "link", "add", node, "type", "veth", "peer", "eth0", "netns", namespace)
        _ip("-n", hub, "link", "set", node, "master", "switch", "up")
        connect(namespace, "eth0", number)
    return cluster


@contextmanager
def slurm_cluster(nodes=1):
    assert not SYSTEM_CONFIG.exists(), "this machine has a Slurm of its own"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        cluster, settings = _make_hosts(stack, nodes), _settings(folder, nodes)
        (folder / "slurm.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        SYSTEM_CONFIG.symlink_to(folder / "slurm.conf")
        stack.callback(SYSTEM_CONFIG.unlink)
        cluster.prefix += (environment := ["env", f"SLURM_CONF={folder}/slurm.conf"])
        (folder / "key").touch(0o600)
        (folder / "key").write_bytes(os.urandom(128))

        def start(*command, until, host=cluster.prefix):
            log = stack.enter_context(tempfile.NamedTemporaryFile(dir=folder))
            daemon = stack.enter_context(
                subprocess.Popen([*host, *command], stdout=log, stderr=log)
            )
            stack.callback(daemon.terminate)
            deadline = time.monotonic() + 60
            while not until():
                is_starting = daemon.poll() is None and time.monotonic() < deadline
                assert is_starting, Path(log.name).read_text()
                time.sleep(0.2)

        def states():
            command = [*cluster.prefix, "sinfo", "--noheader", "--Node", "--format=%N:%T"]
            return subprocess.run(command, capture_output=True, text=True).stdout.split()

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
        start("slurmctld", "-D", until=states)
        for node, namespace in cluster.nodes.items():
            (folder / node).mkdir()
            host = ["ip", "netns", "exec", namespace, *environment]
            stack.callback(cluster.kill, node)
            start(
                "slurmd", "-D", "-N", node, host=host, until=lambda n=node: f"{n}:idle" in states()
            )
        yield cluster
