"""One call of Snakemake: the plan as rules need it, and what happens before and after the jobs."""

import fcntl
import math
import os
import pickle
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from zhtok import layout
from zhtok.config import MIB
from zhtok.errors import InputError
from zhtok.files import remove, write_bytes
from zhtok.workflow import messages
from zhtok.workflow.archive import archive_vocabularies
from zhtok.workflow.digests import DigestCache
from zhtok.workflow.jobs import ONLY, Plan, PlannedJob
from zhtok.workflow.plan_inputs import check_demo_replaces_nothing
from zhtok.workflow.planner import fill_plan
from zhtok.workflow.validate import validate_config

_STATE = Path(".snakemake/zhtok")
# Touched at every call. As an input, it makes Snakemake rerun a job that is not current.
_NOW = _STATE / "now"
_LIBRARY = layout.WORK / "lib"  # lets a conda environment import this package and no other
_MOST_THREADS = 16
_THREADS_ON_A_CLUSTER = 8
_THREADED_RULES = ("read", "deduplicate", "segment", "encode", "export", "convert_records")


@contextmanager
def _refusing() -> Iterator[None]:
    """Ends the call with just the message, where Snakemake would add a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"zhtok: {error}")


class Session:
    def __init__(self, workflow: Any, raw_config: dict[str, Any]) -> None:
        self._workflow = workflow
        methods = workflow.deployment_settings.deployment_method
        self._uses_conda = any(method.name == "CONDA" for method in methods)
        # A conda with no channel set would refuse the pin files, and Snakemake would only warn.
        os.environ.setdefault("CONDA_CHANNELS", "conda-forge")
        if workflow.is_main_process:
            with _refusing():
                self.config = validate_config(raw_config)
        else:  # a cluster job follows the plan that it was sent for
            self.config, self._jobs = pickle.loads(layout.PLAN.read_bytes())

    @cached_property
    def _jobs(self) -> dict[tuple[str, str], PlannedJob]:
        """Planned on first use, since the targets are not known while the Snakefile is read."""
        self._plan = Plan(Path(self._workflow.basedir), DigestCache(_STATE / "digests.json"))
        targets = set(map(str, self._workflow.dag_settings.targets))
        with _refusing():
            if "lm" in targets and not (self._uses_conda or find_spec("torch")):
                raise InputError("The target `lm` needs PyTorch: ./run --extra lm snakemake lm")
            self._unread = fill_plan(self._plan, self.config, targets)
            messages.name_unread(self._unread)
            self._plan.digests.save()
        self._share_cores(list(self._plan.jobs.values()))
        _NOW.mkdir(parents=True, exist_ok=True)
        os.utime(_NOW)
        return self._plan.jobs

    def default_target(self, _wildcards: Any) -> str:
        """The report, unless the config has click logs and no corpus."""
        last = self._jobs.get(("report", ONLY)) or self._jobs["summarize_records", ONLY]
        return str(last.receipt)

    def _share_cores(self, jobs: list[PlannedJob]) -> None:
        """Snakemake starts a job only when all its threads are free, so rivals take half each."""
        cores = self._workflow.resource_settings.cores or 1
        waiting = [job.rule for job in jobs if not job.is_current]
        for job in jobs:
            if job.rule in _THREADED_RULES:
                has_rival = waiting.count(job.rule) > 1
                has_rival |= job.rule == "segment" and "learn_merges" in waiting
                share = max(cores // 2, 1) if has_rival else cores
                share = share if self._workflow.local_exec else _THREADS_ON_A_CLUSTER
                pieces = math.ceil(job.size / self.config.piece_bytes)
                job.threads = max(min(share, pieces, _MOST_THREADS), 1)

    def _job(self, rule: str, wildcards: Any) -> PlannedJob:
        name: str = wildcards.get("job", ONLY)
        if (rule, name) not in self._jobs:
            sys.exit(
                f"zhtok: this config has no job {name!r} for the rule {rule}. Check the target."
            )
        return self._jobs[rule, name]

    def command(self, script: str) -> str:
        """A plain shell command starts in a third of the time that a `script:` job takes."""
        python = (
            f"PYTHONPATH={_LIBRARY} python" if self._uses_conda else shlex.quote(sys.executable)
        )
        path = shlex.quote(f"{self._workflow.basedir}/{script}")
        # Huge pages spare a job most of its page faults. Other C libraries ignore the setting.
        start = f"GLIBC_TUNABLES=glibc.malloc.hugetlb=1 {python} {path}".replace("{", "{{").replace(
            "}", "}}"
        )
        return start + " {output.receipt:q} {log:q} {threads}"

    def inputs(self, rule: str, follow: bool = False) -> Callable[[Any], list[Any]]:
        """Receipts of earlier jobs. Only with `follow` does a rerun of those alone cause one."""

        def inputs(wildcards: Any) -> list[Any]:
            job = self._job(rule, wildcards)
            if job.is_current:
                receipts = [str(need.receipt) for need in job.needs]
                return [*(receipts if follow else map(ancient, receipts)), ancient(str(_NOW))]
            # Downstream of a job that runs, Snakemake looks only for a chain of inputs that are
            # not ancient. So the chain is led past any current job on the way.
            needs = dict.fromkeys(job.needs)
            waiting = [need for need in needs if need.is_current]
            while waiting:
                new = [need for need in waiting.pop().needs if need not in needs]
                needs |= dict.fromkeys(new)
                waiting += [need for need in new if need.is_current]
            return [*(str(need.receipt) for need in needs), str(_NOW)]

        return inputs

    def key(self, rule: str) -> Callable[[Any], str]:
        return lambda wildcards: self._job(rule, wildcards).key

    def threads(self, rule: str) -> Callable[[Any], int]:
        return lambda wildcards: self._job(rule, wildcards).threads

    def memory(
        self, rule: str, base: int, per_piece: int = 0, per_byte: float = 0
    ) -> Callable[[Any, int], int]:
        """Megabytes: a base, multiples of a piece for each thread, and of the job's whole input."""

        def megabytes(wildcards: Any, attempt: int) -> int:
            job = self._job(rule, wildcards)
            piece = min(job.size, self.config.piece_bytes)
            varying = per_piece * piece * job.threads + per_byte * job.size
            return int(base + varying / MIB) << attempt - 1

        return megabytes

    def minutes(self, rule: str, per_gb: float = 0, base: int = 10) -> Callable[[Any, int], int]:
        def minutes(wildcards: Any, attempt: int) -> int:
            return int(base + per_gb * self._job(rule, wildcards).size / 1e9) << attempt - 1

        return minutes

    def start(self) -> None:
        """Before the first job of a real run."""
        layout.WORK.mkdir(exist_ok=True)
        # Unlike Snakemake's lock, this one does not outlive a run that is killed.
        self._lock = (layout.WORK / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"zhtok: another run is at work in {Path.cwd()}.")
        if self._workflow.local_exec:  # the limiter's last timer would delay the exit by a second
            self._workflow.scheduler.job_rate_limiter = None
        if ("demo", ONLY) in self._jobs:
            with _refusing():
                check_demo_replaces_nothing()
        self._vocabularies_before = archive_vocabularies()
        settings = self._workflow.dag_settings
        forced = (
            [job.rule for job in self._jobs.values()] if settings.forceall else settings.forcerun
        )
        for rule in {job.rule for job in self._jobs.values()} & set(forced):
            remove(layout.STORE / rule)
        for path in (layout.FAILURES, layout.TASKS, _LIBRARY):
            remove(path)
        _LIBRARY.mkdir()
        (_LIBRARY / "zhtok").symlink_to(Path(__file__).parents[1])
        self._plan.write_tasks()
        write_bytes(layout.PLAN, pickle.dumps((self.config, self._jobs)))

    def finish(self) -> None:
        vocabularies = archive_vocabularies()  # so that deleting results/ loses none either
        messages.show_results(
            ("manifest", ONLY) in self._jobs, ("summarize_records", ONLY) in self._jobs
        )
        messages.name_unread(self._unread)
        messages.name_replaced(self._vocabularies_before, vocabularies)
