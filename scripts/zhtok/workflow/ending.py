"""What the terminal shows after a run: the scores, the pick, and where results are."""

import textwrap

from zhtok import layout
from zhtok.files import read_json
from zhtok.tables import read_csv
from zhtok.workflow.terminal import NAMES_SHOWN, say

_SUMMARY_COLUMNS = {
    "vocab_size": "{:,.0f}", "chars_per_token": "{:.3f}", "lost_char_rate": "{:.3%}",
    "bits_per_char": "{:.3f}", "model_bits_per_char": "{:.3f}", "accuracy": "{:.1%}",
    "with_cost": "{:.3f}",
}  # fmt: skip
_PLACES = {
    "vocab": ("Vocabularies", layout.VOCAB), "list_shards": ("Shards", layout.SHARDS),
    "export": ("Exports", layout.EXPORTS), "summarize_records": ("Records", layout.RECORDS),
    "compare_lm": ("Language models", layout.METRICS / "lm.csv"),
    "report": ("Report", layout.REPORT),
}  # fmt: skip


def _show_summary(ranked: list[dict[str, str]]) -> None:
    """In the recommendation's order and with its score, if there is one."""
    from tabulate import tabulate

    rows = {row["arm"]: row for row in read_csv(layout.SUMMARY)}
    shown = [rows[row["arm"]] | {row["evidence"]: row["score"]} for row in ranked] or [
        *rows.values()
    ]
    if any(row["charged_score"] not in ("", row["score"]) for row in ranked):
        for cells_of_arm, row in zip(shown, ranked, strict=True):
            cells_of_arm["with_cost"] = row["charged_score"]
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


def _remark_on_blend(arm: str) -> None:
    path = layout.EXPORTS / arm / "blend/export.json"
    if path.exists() and (names := read_json(path)["left_out"]):
        short = "what is too short for one sample of `sequence_length` tokens"
        say(f"zhtok: {arm}'s blend leaves out {short}: {', '.join(names)}")


def _remark_on_vocabulary(arm: str) -> None:
    header = read_json(path) if (path := layout.VOCAB / arm / "arm.json").exists() else {}
    about = header.get("about", {})
    if reason := about.get("why_smaller"):
        say(f"zhtok: {arm} has only {header['size']:,} entries, because {reason}.")
    if terms := about.get("impossible_terms"):
        shown = ", ".join(terms[:NAMES_SHOWN]) + ", and more" * (len(terms) > NAMES_SHOWN)
        say(f"zhtok: {arm} cannot have these terms, which its split cuts: {shown}")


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
    for label in outputs:
        rule, _, arm = label.partition(".")
        if rule == "export_blend":
            _remark_on_blend(arm)
        elif rule == "vocab":
            _remark_on_vocabulary(arm)
