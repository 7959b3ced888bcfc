"""Removing what earlier runs wrote and the current plan does not claim.

A file under `results/` is removed only if the ledger says that a job wrote it. The text branch and
the click-log branch each clean up after their own rules.
"""

import os
from contextlib import suppress
from pathlib import Path

from zhtok import layout
from zhtok.files import PARTIAL, remove, write_bytes
from zhtok.job import Job, log
from zhtok.receipts import read_receipt

_RECORDS_RULES = ("convert_records", "summarize_records")


def _same_branch(rule: str, other: str) -> bool:
    return (rule in _RECORDS_RULES) == (other in _RECORDS_RULES)


def has_strays(rule: str, labels: set[str]) -> bool:
    """Whether results are left of jobs outside the plan, as after a run that failed."""
    noted = {ledger.name for ledger in layout.LEDGER.glob("[!.]*")}
    return any(_same_branch(rule, label.partition(".")[0]) for label in noted - labels)


def _remove_result(path: Path) -> None:
    if path.is_relative_to(layout.RESULTS) and ".." not in path.parts and not path.is_dir():
        log.info("removing %s", path)
        path.unlink(missing_ok=True)


def _tidy_folder(folder: Path) -> None:
    """Take away what a killed job left half-written, then the folder if it is empty."""
    for partial in folder.glob(f".*{PARTIAL}"):
        remove(partial)
    with suppress(OSError):
        os.removedirs(folder)


def remove_unclaimed(job: Job) -> None:
    """For a job that no other runs beside. Its `plan` maps every planned receipt to its key."""
    claimed, stored = {job.label: set(job.results)}, set(job.store_entries)
    for path in list(layout.RECEIPTS.glob("*/*.json")):
        rule, receipt = path.parent.name, read_receipt(path)
        if receipt and receipt["key"] == job.plan.get(str(path)):
            claimed[f"{rule}.{path.stem}"] = set(receipt["results"])
            stored.update(receipt["stored"])
        elif _same_branch(job.rule, rule):
            path.unlink()
    kept = set().union(*claimed.values())

    for ledger in list(layout.LEDGER.glob("[!.]*")):
        if _same_branch(job.rule, ledger.name.partition(".")[0]):
            written = set(filter(None, ledger.read_text("utf-8", "replace").split("\n")))
            for name in written - kept:
                _remove_result(Path(name))
            for folder in {Path(name).parent for name in written}:
                _tidy_folder(folder)
            if claims := claimed.get(ledger.name):
                write_bytes(ledger, "\n".join(sorted(claims)).encode())
            else:
                ledger.unlink()
    _tidy_folder(layout.LEDGER)

    planned = set(job.plan.values())  # an unfinished job's own folder may hold a checkpoint
    for entry in list(layout.STORE.glob("*/*")):
        is_wanted = str(entry) in stored or entry.name in planned
        if _same_branch(job.rule, entry.parent.name) and not is_wanted:
            remove(entry)
