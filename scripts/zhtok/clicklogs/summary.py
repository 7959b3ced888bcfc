"""The account of a conversion: rows, labels and fields, as a table and a plot."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from zhtok import layout
from zhtok.config.records import Records
from zhtok.files import write_json
from zhtok.jobs import ledger
from zhtok.jobs.job import Job
from zhtok.report.style import new_figure, save
from zhtok.tables import write_csv, write_rejected

_LEFT_OUT_SHOWN = 25
_COLOURS = {"field": "#0072b2", "left_out": "#999999", "label": "#009e73", "lines": "#d55e00"}


class Line(NamedTuple):
    item: str  # lines, label, field or left_out
    name: str
    rows: int
    share: float  # of all lines for `lines`, and of kept rows otherwise
    values_per_row: float | str = ""


def _account(schema: Records, shards: list[dict[str, Any]]) -> list[Line]:
    totals: dict[str, Counter[str]] = {
        key: Counter() for key in ("lines", "positives", "rows", "values")
    }
    for shard in shards:
        for key, total in totals.items():
            total.update(shard[key])
    lines, positives, rows, values = totals.values()
    kept, named = max(lines["kept"], 1), [each.field for each in schema.fields]
    account = [
        Line("lines", outcome, lines[outcome], lines[outcome] / max(lines.total(), 1))
        for outcome in ("kept", "blank", "rejected")
    ]
    account += [
        Line("label", label, positives[label], positives[label] / kept) for label in schema.labels
    ]
    for name in named + sorted(set(rows) - set(named), key=lambda name: (-rows[name], name)):
        item = "field" if name in named else "left_out"
        account.append(Line(item, name, rows[name], rows[name] / kept, values[name] / kept))
    return account


def _plot(account: list[Line]) -> Figure:
    left_out = [line for line in account if line.item == "left_out"]
    shown = [line for line in account if line.item == "field"] + left_out[:_LEFT_OUT_SHOWN]
    shown += [line for line in account if line.item == "label" or line[:2] == ("lines", "rejected")]
    forms = {"field": "{}", "left_out": "{} (left out)", "label": "label {}", "lines": "{} rows"}
    figure = new_figure(8.5, 1.1 + 0.23 * len(shown))
    coverage, density = figure.subplots(1, 2, sharey=True)
    colours = [_COLOURS[line.item] for line in shown]
    bars = coverage.barh(range(len(shown)), [line.share for line in shown], color=colours)
    coverage.bar_label(bars, fmt="{:.2%}", padding=3, fontsize=8)
    coverage.set(title="Share of rows", xlim=(0, 1.2), xticks=[0, 0.25, 0.5, 0.75, 1])
    coverage.xaxis.set_major_formatter(PercentFormatter(1))
    coverage.set_yticks(
        range(len(shown)), [forms[line.item].format(line.name[:30]) for line in shown]
    )
    coverage.set_ylim(len(shown) - 0.5, -0.5)
    counts = [float(line.values_per_row) for line in shown if line.values_per_row != ""]
    density.bar_label(
        density.barh(range(len(counts)), counts, color=colours), fmt="{:.2f}", padding=3, fontsize=8
    )
    density.set(title="Values a row", xlim=(0, 1.2 * max([*counts, 1])))
    for axes in (coverage, density):
        axes.grid(axis="y", visible=False)
    figure.suptitle(
        f"{account[0].rows:,} rows kept; {len(left_out):,} fields left out by the schema"
    )
    return figure


def write_account(
    job: Job, schema: Records, shards: list[dict[str, Any]], table: Path, rejected: Path | None
) -> None:
    account = _account(schema, shards)
    write_csv(job.result(table), Line._fields, account)
    if rejected:
        rows = ([shard["source"], *entry] for shard in shards for entry in shard["rejected"])
        write_rejected(job.result(rejected), rows)
    save(_plot(account), "records", job.result)


def list_records(
    job: Job, schema: Records, shards: list[dict[str, Any]], inputs: dict[str, Any], path: Path
) -> None:
    """Shards that are not on the list, those of logs that are gone, are deleted."""
    converting = [page for page in ledger.pages() if page.startswith("convert_records.")]
    kept = (str(layout.RECORDS / shard["name"]) for shard in shards)
    ledger.settle("records", kept, absorbed=converting)
    listed = [
        {"name": shard["name"], "records": shard["lines"].get("kept", 0), "sha256": shard["sha256"]}
        for shard in shards
    ]
    manifest = {"format": 1, "schema": asdict(schema), "inputs": inputs, "shards": listed}
    write_json(job.result(path), manifest)
