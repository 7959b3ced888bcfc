"""The plan: every job, with a key that is a digest of all that its results depend on.

Snakemake goes by time stamps, and so misses some changes and reruns on others that change
nothing. Here a job is current if its receipt has its key and its files are as it left them.
"""

import os
import pickle
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.cleanup import has_strays
from zhtok.files import digest_of, file_digest
from zhtok.receipts import are_intact, read_receipt
from zhtok.workflow.digests import DigestCache, code_digest

ONLY = "all"  # the name of a rule's only job
ENVIRONMENTS = {
    "demo": "demo", "measure": "analysis", "compare": "analysis", "report": "analysis",
    "summarize_records": "analysis", "train_lm": "lm",
}  # fmt: skip


@dataclass(eq=False)
class PlannedJob:
    rule: str
    name: str
    key: str
    needs: list["PlannedJob"] = field(repr=False)
    size: int  # bytes of text that it works through, roughly
    is_current: bool
    threads: int = 1

    @property
    def receipt(self) -> Path:
        return layout.RECEIPTS / self.rule / f"{self.name}.json"


def _each(needs: Any, convert: Any) -> Any:
    """`needs` is a job, or lists and mappings of jobs. Returns the same shape."""
    if isinstance(needs, dict):
        return {name: _each(inner, convert) for name, inner in needs.items() if inner is not None}
    return [_each(inner, convert) for inner in needs] if isinstance(needs, list) else convert(needs)


@cache
def _environment_digest(root: Path, rule: str) -> str:
    files = (root / "envs").glob(f"{ENVIRONMENTS.get(rule, 'core')}[.-]*")
    return digest_of([file_digest(path) for path in sorted(files)])


class Plan:
    def __init__(self, root: Path, digests: DigestCache) -> None:
        self.root, self.digests = root, digests
        self.jobs: dict[tuple[str, str], PlannedJob] = {}
        self.tasks: dict[PlannedJob, dict[str, Any]] = {}  # what `zhtok.job.perform` takes

    def add(
        self,
        rule: str,
        name: str = ONLY,
        *,
        arguments: dict[str, Any] | None = None,
        needs: dict[str, Any] | None = None,
        after: PlannedJob | None = None,
        modules: tuple[str, ...] = (),
        contents: object = None,
        size: int = 0,
        extent: tuple[str, int] | None = None,
    ) -> PlannedJob:
        """Plan a call of the stage in `scripts/<rule>.py`.

        The stage is given `arguments`, and what the jobs in `needs` returned. `after` only
        orders. `contents` stands for files that it reads and no job makes. `extent` is an
        argument for which a run with a larger value will do.
        """
        script = self.root / "scripts" / f"{rule}.py"
        code = digest_of(code_digest(script, modules), _environment_digest(self.root, rule))
        arguments, needs = arguments or {}, needs or {}
        key = digest_of(rule, name, code, arguments, contents, _each(needs, lambda job: job.key))[
            :32
        ]
        earlier = [after] if after else []
        _each(needs, earlier.append)
        job = PlannedJob(rule, name, key, list(dict.fromkeys(earlier)), size, is_current=False)
        task = self.tasks[job] = {
            "rule": rule,
            "name": name,
            "key": key,
            "code": code,
            "arguments": arguments | dict([extent] if extent else []),
            "needs": _each(needs, lambda job: (job.receipt, job.key)),
            "extent": extent[1] if extent else 0,
        }
        job.is_current = self._is_current(job, task["extent"])
        self.jobs[rule, name] = job
        return job

    def _is_current(self, job: PlannedJob, extent: int) -> bool:
        receipt = read_receipt(job.receipt)
        return (
            receipt is not None
            and receipt["key"] == job.key
            and receipt["extent"] >= extent
            and all(map(os.path.exists, receipt["stored"]))
            and are_intact(receipt["results"], self.digests)
        )

    def plan_cleaning(self) -> None:
        """Once all jobs are planned: a rule's only job may clean up, and needs all keys for it."""
        keys = {str(job.receipt): job.key for job in self.jobs.values()}
        labels = {f"{rule}.{name}" for rule, name in self.jobs}
        for job in self.jobs.values():
            self.tasks[job]["plan"] = keys if job.name == ONLY else {}
            if job.rule in ("manifest", "summarize_records"):
                job.is_current &= not has_strays(job.rule, labels)

    def write_tasks(self) -> None:
        for job in self.jobs.values():
            path = layout.TASKS / job.rule / job.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(self.tasks[job]))
