"""What a run says on the terminal, beside Snakemake's own account."""

import csv
import sys
from pathlib import Path

from zhtok import layout
from zhtok.files import read_json

_SUMMARY_COLUMNS = {
    "vocab_size": "{:,.0f}", "chars_per_token": "{:.3f}", "lost_char_rate": "{:.3%}",
    "renyi_efficiency": "{:.3f}", "bits_per_char": "{:.3f}",
}  # fmt: skip
_NAMES_SHOWN = 20


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summary_table() -> str:
    from tabulate import tabulate

    rows = [
        [
            row["arm"],
            *(
                form.format(float(row[name])) if row[name] else "-"
                for name, form in _SUMMARY_COLUMNS.items()
            ),
        ]
        for row in _rows(layout.SUMMARY)
    ]
    alignment = ["left"] + ["right"] * len(_SUMMARY_COLUMNS)
    return str(
        tabulate(rows, ["arm", *_SUMMARY_COLUMNS], colalign=alignment, disable_numparse=True)
    )


def name_unread(names: list[str]) -> None:
    if names:
        more = f", and {len(names) - _NAMES_SHOWN} more that the manifest lists"
        say(
            f"zhtok: not read (hidden, repeated, or of no known ending): "
            f"{', '.join(names[:_NAMES_SHOWN])}{more * (len(names) > _NAMES_SHOWN)}. "
            "`format: text` in a source reads files of any ending."
        )


def show_results(has_text: bool, has_records: bool) -> None:
    if has_text and layout.SUMMARY.exists():
        say(f"\n{summary_table()}\n")
    places = {
        "Vocabularies": layout.VOCAB, "Shards": layout.SHARDS, "Exports": layout.EXPORTS,
        "Report": layout.REPORT, "Language models": layout.METRICS / "lm.csv",
        "Rejected records": layout.METRICS / "rejected.csv",
    } if has_text else {}  # fmt: skip
    if has_records:
        places |= {
            "Records": layout.RECORDS,
            "Rejected rows": layout.METRICS / "records_rejected.csv",
        }
    for what, path in places.items():
        if path.exists():
            say(f"{what}: {path.absolute()}")


def name_replaced(before: dict[str, Path], after: dict[str, Path]) -> None:
    for arm, folder in sorted(before.items()):
        if after.get(arm) != folder:
            change = "has new ids" if arm in after else "is removed, with its shards"
            say(f"zhtok: {arm} {change}. Its old vocabulary is in {folder}")


def show_failures() -> None:
    for message in dict.fromkeys(map(read_json, sorted(layout.FAILURES.glob("[!.]*")))):
        say(f"\nzhtok: {message}\n")
