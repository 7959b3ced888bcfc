"""What a run says on the terminal. Snakemake's own account goes to its log file."""

import logging
import sys
import time
from typing import Any

from snakemake.logging import logger

from zhtok import layout
from zhtok.corpus.input_file import how_to_read
from zhtok.files import read_json

_WORTH_SHOWING = ("Nothing to be done", "Creating conda environment", "Trying to restart")
_LAST_WORDS = ("Nothing to be done", "Elapsed time")
NAMES_SHOWN = 20
_SECONDS_BETWEEN_LINES = 30


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def name_unread(names: list[str]) -> None:
    if names:
        more = f", and {len(names) - NAMES_SHOWN} more that the manifest lists"
        say(
            f"zhtok: not read (hidden, repeated, or of no known ending): "
            f"{', '.join(names[:NAMES_SHOWN])}{more * (len(names) > NAMES_SHOWN)}. "
            f"{how_to_read(names)}"
        )


def name_replaced(before: dict[str, str], after: dict[str, str]) -> None:
    for arm, digest in before.items():
        if after.get(arm, digest) != digest:
            say(f"zhtok: {arm} has new ids. Its old vocabulary is in {layout.ARCHIVE / digest}")


def name_left_out(described: str) -> None:
    if described:
        say(f"zhtok: kept, but not in this config: {described}. `zhtok clean` removes them.")


def _failures() -> list[str]:
    return list(dict.fromkeys(map(read_json, sorted(layout.FAILURES.glob("[!.]*")))))


def show_failures() -> None:
    for message in _failures():
        say(f"\nzhtok: {message}")


class Terminal:
    """Follows Snakemake's log. Unless detail is asked for, shows a line a rule in its place."""

    def __init__(self, workflow: Any, is_module: bool) -> None:
        shown = workflow.output_settings
        has_detail = shown.dryrun or shown.verbose or shown.printshellcmds or shown.debug_dag
        self.has_succeeded, self.done, self._total = False, 0, 0
        self._workflow, self._is_brief, self._is_running = (
            workflow,
            not (has_detail or is_module),
            False,
        )
        self._rules_seen: set[str] = set()
        self._last_line = time.monotonic(), 0
        logger.addFilter(self._follow)
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(self._is_shown)

    def _follow(self, record: Any) -> bool:
        # A failed run logs an error after its last words.
        self.has_succeeded |= str(record.msg).startswith(_LAST_WORDS)
        self.has_succeeded &= record.levelno < logging.ERROR
        self._is_running |= getattr(record, "event", "") == "workflow_started"
        self._total = getattr(record, "stats", {}).get("total", self._total)
        if getattr(record, "event", "") == "progress":
            self.done, self._total = record.done, record.total
        return True

    def _is_shown(self, record: Any) -> bool:
        if record.levelno >= logging.ERROR:
            return not (self._is_running and _failures())  # ours is shown at the end
        if not (self._is_brief and self._is_running) or record.levelno != logging.INFO:
            return True
        percent, (said_at, said) = 100 * self.done // max(self._total, 1), self._last_line
        if getattr(record, "event", "") == "job_info" and record.rule_name not in self._rules_seen:
            self._rules_seen.add(record.rule_name)
            if purpose := self._workflow.get_rule(record.rule_name).docstring:
                say(f"[{percent:3}%] {record.rule_name}: {purpose}")
        elif percent >= said + 10 and time.monotonic() > said_at + _SECONDS_BETWEEN_LINES:
            say(f"[{percent:3}%] {self.done:,} of {self._total:,} jobs are done.")
        else:
            return str(record.msg).startswith(_WORTH_SHOWING)
        self._last_line = time.monotonic(), percent
        return False
