"""The account of a conversion: rows, labels and fields, as tables and a plot."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zhtok.config.records import Records
from zhtok.jobs.job import Job
from zhtok.report.style import new_figure, save
from zhtok.tables import write_csv

_LEFT_OUT_SHOWN = 25
_COLOURS = {"field": "#0072b2", "left_out": "#999999", "label": "#009e73", "lines": "#d55e00"}


class Line(NamedTuple):
    item: str  # lines, cause, common_lines, label, field or left_out
    name: str
    rows: int
    share: float  # of all lines for the first three items, and of kept rows otherwise
    values_per_row: float | str = ""
    rare_share: float | str = ""  # of the field's values


def _total(parts: list[dict[str, Any]], key: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for part in parts:
        total.update(part[key])
    return total


def _account(
    schema: Records, shards: list[dict[str, Any]], common: list[dict[str, Any]], renumbers: bool
) -> list[Line]:
    keys = "lines", "causes", "positives", "rows", "values", "rare"
    lines, causes, positives, rows, values, rare = (_total(shards, key) for key in keys)
    kept, named = max(lines["kept"], 1), [each.field for each in schema.fields]

    def shares(item: str, counts: Counter[str], names: list[str], whole: int) -> list[Line]:
        return [Line(item, name, counts[name], counts[name] / max(whole, 1)) for name in names]

    outcomes = ["kept", "blank", "rejected"]
    dropped = ["dropped"] * schema.drop_unclicked_conversions
    account = shares("lines", lines, outcomes + dropped, lines.total())
    told = ["unmatched"] * bool(common) + ["unclicked_conversion"] * (len(schema.labels) > 1)
    account += shares("cause", causes, told, lines.total())
    if common_lines := _total(common, "lines"):
        account += shares("common_lines", common_lines, outcomes, common_lines.total())
    account += shares("label", positives, list(schema.labels), kept)
    for name in named + sorted(set(rows) - set(named), key=lambda name: (-rows[name], name)):
        item = "field" if name in named else "left_out"
        share = rare[name] / max(values[name], 1) if renumbers and name in named else ""
        account.append(Line(item, name, rows[name], rows[name] / kept, values[name] / kept, share))
    return account


def _bars(axes: Axes, title: str, sizes: list[float], colours: list[str], form: str) -> None:
    bars = axes.barh(range(len(sizes)), sizes, color=colours)
    axes.bar_label(bars, fmt=form, padding=3, fontsize=8)
    axes.set(title=title, xlim=(0, 1.25 * max([*sizes, 1])))
    axes.grid(axis="y", visible=False)
    if "%" in form:
        axes.set_xticks([0, 0.5, 1], ["0%", "50%", "100%"])


def _plot(account: list[Line]) -> Figure:
    left_out = [line for line in account if line.item == "left_out"]
    shown = [line for line in account if line.item == "field"] + left_out[:_LEFT_OUT_SHOWN]
    shown += [line for line in account if line.item == "label" or line[:2] == ("lines", "rejected")]
    forms = {"field": "{}", "left_out": "{} (left out)", "label": "label {}", "lines": "{} rows"}
    figure = new_figure(1.1 + 0.23 * len(shown), width=7)
    colours = [_COLOURS[line.item] for line in shown]
    counts = [float(line.values_per_row) for line in shown if line.values_per_row != ""]
    rare = [float(line.rare_share) for line in shown if line.rare_share != ""]
    panels = figure.subplots(1, 2 + bool(rare), sharey=True)
    _bars(panels[0], "Share of rows", [line.share for line in shown], colours, "{:.2%}")
    _bars(panels[1], "Values per row", counts, colours, "{:.2f}")
    if rare:
        _bars(panels[2], "Share of values that are rare", rare, colours, "{:.2%}")
    names = [forms[line.item].format(line.name[:30]) for line in shown]
    panels[0].set(yticks=range(len(shown)), yticklabels=names, ylim=(len(shown) - 0.5, -0.5))
    figure.suptitle(
        f"{account[0].rows:,} rows kept; {len(left_out):,} fields left out by the schema"
    )
    return figure


def write_accounts(
    job: Job,
    schema: Records,
    shards: list[dict[str, Any]],
    common: list[dict[str, Any]],
    renumbers: bool,
    table: Path,
    by_source: Path,
) -> None:
    def of_source(source: str) -> list[Line]:
        own = ([each for each in parts if each["source"] == source] for parts in (shards, common))
        return _account(schema, next(own), next(own), renumbers)

    account = _account(schema, shards, common, renumbers)
    write_csv(job.result(table), Line._fields, account)
    sources = dict.fromkeys(shard["source"] for shard in shards)
    rows = ([source, *line] for source in sources for line in of_source(source))
    write_csv(job.result(by_source), ["source", *Line._fields], rows)
    save(_plot(account), "records", job.result)
