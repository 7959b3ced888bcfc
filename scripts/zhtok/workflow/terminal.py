"""What a run says on the terminal. Snakemake's own account goes to its log file."""

import logging
import os
import sys
import textwrap
import time
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from zhtok import layout
from zhtok.files import read_json
from zhtok.tables import read_csv

_SUMMARY_COLUMNS = {
    "vocab_size": "{:,.0f}", "chars_per_token": "{:.3f}", "lost_char_rate": "{:.3%}",
    "bits_per_char": "{:.3f}", "model_bits_per_char": "{:.3f}", "accuracy": "{:.1%}",
}  # fmt: skip
_PLACES = {
    "vocab": ("Vocabularies", layout.VOCAB), "list_shards": ("Shards", layout.SHARDS),
    "export": ("Exports", layout.EXPORTS), "summarize_records": ("Records", layout.RECORDS),
    "compare_lm": ("Language models", layout.METRICS / "lm.csv"),
    "report": ("Report", layout.REPORT),
}  # fmt: skip
_WORTH_SHOWING = ("Nothing to be done", "Creating conda environment", "Trying to restart")
_LAST_WORDS = ("Nothing to be done", "Elapsed time")
_NAMES_SHOWN = 20
_SECONDS_BETWEEN_LINES = 30


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def name_unread(names: list[str]) -> None:
    if names:
        more = f", and {len(names) - _NAMES_SHOWN} more that the manifest lists"
        say(
            f"zhtok: not read (hidden, repeated, or of no known ending): "
            f"{', '.join(names[:_NAMES_SHOWN])}{more * (len(names) > _NAMES_SHOWN)}. "
            "A source with a `format:` reads files of any ending."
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


def _show_summary(ranked: list[dict[str, str]]) -> None:
    """In the recommendation's order and with its score, if there is one."""
    from tabulate import tabulate

    rows = {row["arm"]: row for row in read_csv(layout.SUMMARY)}
    shown = [rows[row["arm"]] | {row["evidence"]: row["score"]} for row in ranked] or [
        *rows.values()
    ]
    forms = {key: form for key, form in _SUMMARY_COLUMNS.items() if key in shown[0]}
    cells = [
        [
            row["arm"],
            *(form.format(float(row[key])) if row[key] else "-" for key, form in forms.items()),
        ]
        for row in shown
    ]
    alignment = ["left"] + ["right"] * len(forms)
    say(f"\n{tabulate(cells, ['arm', *forms], colalign=alignment, disable_numparse=True)}\n")


def _show_recommendation(ranked: list[dict[str, str]]) -> None:
    first = ranked[0]
    pick = f"{first['arm']}. {first['reason']}" if first["recommended"] == "true" else "none."
    lines = [f"Recommended: {pick}"]
    if first["runner_up"]:
        lines.append(f"Runner-up: {first['runner_up']}. {ranked[1]['reason']}")
    lines.append(f"How sure: {first['confidence']}")
    lines += [row["best_for_reason"] for row in ranked if row["best_for"]]
    say("\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines) + "\n")


def show_results(outputs: dict[str, list[str]]) -> None:
    rules = {label.partition(".")[0] for label in outputs}
    is_ranked = "report" in rules and layout.RECOMMENDATION.exists()
    ranked = read_csv(layout.RECOMMENDATION) if is_ranked else []
    if "compare" in rules and layout.SUMMARY.exists():
        _show_summary(ranked)
        if ranked:
            _show_recommendation(ranked)
    for rule, (what, path) in _PLACES.items():
        if any(name.startswith(rule) for name in rules) and path.exists():
            say(f"{what}: {path.absolute()}")
    for path in sorted(layout.METRICS.glob("*rejected.csv")):
        if count := len(read_csv(path)):
            say(f"Rejected records ({count:,}): {path.absolute()}")
    for label, paths in outputs.items():
        rule, _, arm = label.partition(".")
        if rule not in ("export_blend", "vocab") or not all(map(os.path.exists, paths)):
            continue
        if rule == "export_blend" and (names := read_json(Path(paths[1]))["left_out"]):
            say(f"zhtok: too short for a sample, and left out of {arm}'s blend: {', '.join(names)}")
        if rule == "vocab" and (
            terms := read_json(Path(paths[-1]))["about"].get("impossible_terms")
        ):
            shown = ", ".join(terms[:_NAMES_SHOWN]) + ", and more" * (len(terms) > _NAMES_SHOWN)
            say(f"zhtok: {arm} cannot have these terms, which its split cuts: {shown}")
