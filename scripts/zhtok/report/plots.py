"""The comparison's plots. Each returns None where the results have nothing for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from zhtok.config import OVERALL
from zhtok.report.results import Results
from zhtok.report.style import new_figure, styles_of

_WIDTH = 8.5
_TITLES = {
    "vocab_size": "Vocabulary size",
    "chars_per_token": "Characters a token",
    "lost_char_rate": "Characters lost",
    "bits_per_char": "Bits per character",
}
_LONGEST_LABEL = 24


def _style(results: Results, arm: str) -> dict[str, Any]:
    return styles_of(results.arms)[arm]


def _add_legend(figure: Figure, arms: list[str], shown: list[str] | None = None) -> None:
    shown = shown or arms
    handles = [Line2D([], [], linestyle="", **styles_of(arms)[arm]) for arm in shown]
    figure.legend(handles, shown, loc="outside right center", ncols=1 + len(shown) // 18)


def _scored(results: Results, *metrics: str) -> list[str]:
    return [metric for metric in metrics if metric in results.overall]


def _label_axis(axes: Axes, metric: str) -> None:
    axes.set_title(_TITLES[metric])
    axes.xaxis.set_major_locator(MaxNLocator(4, prune="upper"))
    axes.grid(axis="y", visible=False)
    if metric == "lost_char_rate":
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlim(0, max(axes.get_xlim()[1], 0.001))
    elif metric == "vocab_size":
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def summary(results: Results) -> Figure:
    metrics, places = _scored(results, *_TITLES), np.arange(len(results.arms))
    figure = new_figure(_WIDTH, 0.9 + 0.3 * len(places))
    panels = figure.subplots(1, len(metrics), sharey=True)
    low, high = results.table("metric", "low"), results.table("metric", "high")
    forms = {"vocab_size": "{:,.0f}", "chars_per_token": "{:.2f}", "lost_char_rate": "{:.2%}"}
    for axes, metric in zip(panels, metrics, strict=True):
        values = results.overall[metric]
        if metric in forms:
            bars = axes.barh(places, values, 0.68, color=list(results.colours.values()))
            axes.bar_label(bars, list(map(forms[metric].format, values)), padding=3, fontsize=8)
            axes.set_xlim(0, 1.42 * values.max() or None)
        else:  # differences are small, so dots on a scale that need not start at zero
            axes.hlines(places, low.loc[metric], high.loc[metric], list(results.colours.values()))
            for place, arm in enumerate(results.arms):
                axes.plot(values[arm], place, **_style(results, arm))
        _label_axis(axes, metric)
    panels[0].set_yticks(places, results.arms)
    panels[0].invert_yaxis()
    return figure


def tradeoff(results: Results) -> Figure | None:
    if not _scored(results, "bits_per_char"):
        return None
    figure = new_figure(_WIDTH, 4)
    axes = figure.subplots()
    for arm, row in results.overall.iterrows():
        style: dict[str, Any] = _style(results, str(arm)) | {"markersize": 9}
        fill = "none" if row["lost_char_rate"] >= 0.01 else "full"
        axes.plot(
            1000 / row["chars_per_token"], row["bits_per_char"], fillstyle=fill, mew=1.6, **style
        )
    axes.set(xlabel="Tokens for 1,000 characters", ylabel="Bits per character")
    axes.set_title("Lower left is better. A hollow mark loses 1% of the characters or more.")
    axes.margins(0.08)
    _add_legend(figure, results.arms)
    return figure


def orders(results: Results) -> Figure | None:
    if not _scored(results, "bits_per_char"):
        return None
    table = results.breakdown("part", "bits_per_char")
    figure = new_figure(_WIDTH, 3.6)
    for axes, first in zip(figure.subplots(1, 2), (1, 3), strict=True):
        for arm in results.arms:
            axes.plot(
                range(first, len(table) + 1), table[arm].iloc[first - 1 :], **_style(results, arm)
            )
        axes.set(xlabel="n-gram order", xticks=range(first, len(table) + 1))
        axes.set_title("Bits per character" + ", from order 3" * (first > 1))
    _add_legend(figure, results.arms)
    return figure


def sizes(results: Results) -> Figure | None:
    if not results.families:
        return None
    metrics = _scored(results, "chars_per_token", "lost_char_rate", "bits_per_char")
    figure = new_figure(_WIDTH, 3.3)
    for axes, metric in zip(figure.subplots(1, len(metrics)), metrics, strict=True):
        for family in results.families:
            rows = results.overall.loc[family]
            axes.plot(rows["vocab_size"], rows[metric], color="#aaaaaa", linewidth=1)
            for arm in family:
                point = rows["vocab_size"][arm], rows[metric][arm]
                axes.plot(*point, clip_on=False, **_style(results, arm))
        axes.set(
            xlabel="Vocabulary size", title=_TITLES[metric], xlim=(0, 1.05 * axes.get_xlim()[1])
        )
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if metric == "lost_char_rate":
            axes.set_ylim(0, max(1.1 * axes.get_ylim()[1], 0.001))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, results.arms, [arm for family in results.families for arm in family])
    return figure


def sources(results: Results) -> Figure | None:
    names = list(results.breakdown("source", "chars_per_token").index)
    if len(names) < 2:
        return None
    metrics = _scored(results, "chars_per_token", "lost_char_rate", "bits_per_char")
    height = len(names) * max(0.6, 0.075 * len(results.arms))
    figure = new_figure(_WIDTH, max(0.8 + height, 0.4 + 0.21 * min(len(results.arms), 17)))
    panels, places = figure.subplots(1, len(metrics), sharey=True), np.arange(len(names))
    shifts = np.linspace(-0.4, 0.4, len(results.arms) + 2)[1:-1]
    for axes, metric in zip(panels, metrics, strict=True):
        table = results.breakdown("source", metric).reindex(names)
        for arm, shift in zip(results.arms, shifts, strict=True):
            axes.plot(
                table[arm], places + shift, linestyle="", clip_on=False, **_style(results, arm)
            )
        for place in places[::2]:
            axes.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", zorder=0)
        _label_axis(axes, metric)
    labels = [
        name if len(name) <= _LONGEST_LABEL else "…" + name[-_LONGEST_LABEL:] for name in names
    ]
    panels[0].set_yticks(places, labels)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    _add_legend(figure, results.arms)
    return figure


def extension(results: Results) -> Figure:
    """A panel for each base, with its largest extension."""
    smaller = {arm for family in results.families for arm in family[:-1]}
    tables = {arm: table for arm, table in results.extensions.items() if arm not in smaller}
    figure = new_figure(_WIDTH, 3.4)
    panels = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, (arm, table) in zip(panels, tables.items(), strict=True):
        table = table.drop(OVERALL) if len(table) > 1 and OVERALL in table.index else table
        styles = styles_of(names := list(table.index))
        for source in names:
            axes.plot(table.columns, table.loc[source], **styles[source] | {"markersize": 4})
        axes.set(
            title=arm,
            xlabel="Entries added to the base",
            ylabel="Characters a token",
            ylim=(0, None),
        )
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _add_legend(figure, names)
    return figure


def learning_curves(curves: pd.DataFrame) -> Figure:
    styles = styles_of(arms := list(curves["arm"].unique()))
    figure = new_figure(_WIDTH, 3.8)
    scales = {"characters": "Characters seen", "flops": "Training compute (FLOP)"}
    for axes, (column, label) in zip(
        figure.subplots(1, 2, sharey=True), scales.items(), strict=True
    ):
        for arm, runs in curves.groupby("arm", sort=False):
            points = runs.groupby("point")
            seen, bits = points[column].mean(), points["bits_per_char"]
            axes.fill_between(
                seen, bits.min(), bits.max(), color=styles[str(arm)]["color"], alpha=0.2, lw=0
            )
            axes.plot(seen, bits.mean(), **styles[str(arm)] | {"markersize": 4})
        axes.set(xlabel=label, xscale="log" if column == "flops" else "linear")
        if column == "flops":
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
    figure.axes[0].set_ylabel("Bits per character")
    _add_legend(figure, arms)
    return figure


def nothing_to_show() -> Figure:
    """Stands in the file of a plot that the config asks for and the results cannot fill."""
    figure = new_figure(_WIDTH, 0.6)
    figure.suptitle("Nothing to plot: too little text is held out to score this.")
    return figure


PLOTS: dict[str, Callable[[Results], Figure | None]] = {
    plot.__name__: plot for plot in (summary, tradeoff, orders, sizes, sources, extension)
}
