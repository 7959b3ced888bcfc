"""The comparison's plots. Each returns None where the results have nothing for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from zhtok.config import OVERALL
from zhtok.metrics.findings import MOST_LOSS
from zhtok.report.recommendation import COST
from zhtok.report.results import Results
from zhtok.report.style import label, name_rows, new_figure, styles_of

_TITLES = {
    "vocab_size": "Vocabulary size",
    "chars_per_token": "Characters per token",
    "lost_char_rate": "Characters lost",
    "bits_per_char": "Bits/char, n-gram",
    "model_bits_per_char": "Bits/char, model",
    "accuracy": "Task accuracy",
    COST: "Training FLOPs/char",
    "embedding_share": "Embeddings' share",
}
_SHARES = ("lost_char_rate", "accuracy", "embedding_share")


def _scored(results: Results, *metrics: str) -> list[str]:
    return [metric for metric in dict.fromkeys(metrics) if metric in results.overall]


def _format(axis: Axis, metric: str, ticks: int = 3) -> None:
    axis.set_major_locator(MaxNLocator(ticks))
    if metric in _SHARES:
        axis.set_major_formatter(PercentFormatter(1))
    elif metric in ("vocab_size", COST):
        axis.set_major_formatter(EngFormatter(sep=""))


def _mark(results: Results, arm: str) -> dict[str, Any]:
    is_lossy = results.value("lost_char_rate", arm) > MOST_LOSS
    return styles_of(results.arms)[arm] | {"fillstyle": "none" if is_lossy else "full"}


def _marks(results: Results) -> dict[str, dict[str, Any]]:
    return {arm: _mark(results, arm) for arm in results.arms}


def summary(results: Results) -> Figure:
    metrics = _scored(results, "vocab_size", "chars_per_token", "lost_char_rate", results.ranked_by)
    figure = new_figure(2 * (0.5 + 0.15 * len(results.arms)))
    panels = figure.subplots(2, 2, sharey=True).ravel()
    for axes, metric in zip(panels, metrics, strict=False):
        scores = [results.score(metric, arm) for arm in results.arms]
        if (
            metric == results.ranked_by
        ):  # differences are small, so the scale does not start at zero
            for place, score in enumerate(scores):
                axes.hlines(place, score.low, score.high, results.colours[score.arm], lw=1)
                axes.plot(score.value, place, **_mark(results, score.arm))
        else:
            values = [score.value for score in scores]
            axes.barh(range(len(values)), values, 0.68, color=list(results.colours.values()))
            axes.set_xlim(0, 1.05 * max(*values, 0.001))
        axes.set_title(_TITLES[metric])
        name_rows(axes, results.arms)
        _format(axes.xaxis, metric, 2)
    panels[-1].set_visible(len(metrics) == len(panels))
    return figure


def tradeoff(results: Results) -> Figure | None:
    if not _scored(results, results.ranked_by):
        return None
    figure = new_figure(2.3, marks := _marks(results))
    axes = figure.subplots()
    for arm, mark in marks.items():
        point = results.value(COST, arm), results.value(results.ranked_by, arm)
        axes.plot(*point, **mark)[0].set_markersize(6)
    axes.set(xlabel="Training FLOPs per character in your model", ylabel=_TITLES[results.ranked_by])
    _format(axes.xaxis, COST, 5)
    _format(axes.yaxis, results.ranked_by, 5)
    axes.margins(0.08)
    return figure


def orders(results: Results) -> Figure | None:
    if not _scored(results, "bits_per_char"):
        return None
    table = results.breakdown("part", "bits_per_char")
    figure = new_figure(2, marks := _marks(results))
    for axes, (first, last) in zip(figure.subplots(1, 2), ((1, 3), (3, len(table))), strict=True):
        for arm, mark in marks.items():
            axes.plot(range(first, last + 1), table[arm].iloc[first - 1 : last], **mark)
        axes.set(xlabel="n-gram order", xticks=range(first, last + 1))
    figure.axes[0].set_ylabel("Bits per character")
    return figure


def sizes(results: Results) -> Figure:
    metrics = _scored(results, results.ranked_by, "chars_per_token", COST, "embedding_share")
    figure = new_figure(3.1, marks := _marks(results))
    panels = figure.subplots(2, 2, sharex=True).ravel()
    for axes, metric in zip(panels[::-1], metrics[::-1], strict=False):
        points = results.overall[["vocab_size", metric]]
        for family in results.families:
            axes.plot(*points.loc[family].to_numpy().T, color="#aaaaaa")
        for arm, mark in marks.items():
            axes.plot(*points.loc[arm], clip_on=False, **mark)
        axes.set(title=_TITLES[metric], xlim=(0, 1.08 * points["vocab_size"].max()))
        _format(axes.xaxis, "vocab_size")
        _format(axes.yaxis, metric, 4)
    for axes in panels[2:]:
        axes.set_xlabel(_TITLES["vocab_size"])
    panels[0].set_visible(len(metrics) == len(panels))
    return figure


def sources(results: Results) -> Figure | None:
    names = list(results.breakdown("source", "chars_per_token").index)
    if len(names) < 2:
        return None
    bits = "bits_per_char" if results.ranked_by == "accuracy" else results.ranked_by
    metrics = _scored(results, bits, "chars_per_token", "lost_char_rate")
    row = min(max(0.2, 0.035 * len(results.arms)), 12 / len(names))
    figure = new_figure(len(metrics) * (0.5 + row * len(names)), marks := _marks(results))
    places, shifts = np.arange(len(names)), np.linspace(-0.45, 0.45, len(marks) + 2)[1:-1]
    for axes, metric in zip(figure.subplots(len(metrics)), metrics, strict=True):
        table = results.breakdown("source", metric).reindex(names)
        for (arm, mark), shift in zip(marks.items(), shifts, strict=True):
            axes.plot(table[arm], places + shift, linestyle="", clip_on=False, **mark)
        for place in places[::2]:
            axes.axhspan(place - 0.5, place + 0.5, color="#f4f4f4", zorder=0)
        if metric == "lost_char_rate":
            axes.set_xlim(0, max(axes.get_xlim()[1], 0.001))
        axes.set_title(_TITLES[metric])
        name_rows(axes, names)
        _format(axes.xaxis, metric, 4)
    return figure


def extension(results: Results) -> Figure:
    """A panel for each base, with its largest extension."""
    smaller = {arm for family in results.families for arm in family[:-1]}
    tables = {arm: table for arm, table in results.extensions.items() if arm not in smaller}
    names = list(next(iter(tables.values())).index)
    styles = styles_of([name for name in names if name != OVERALL] or names)
    figure = new_figure(2.1 * len(tables), styles)
    panels = figure.subplots(len(tables), squeeze=False)[:, 0]
    for axes, (arm, table) in zip(panels, tables.items(), strict=True):
        for source, style in styles.items():
            axes.plot(table.columns, table.loc[source], **style)
        axes.set(
            title=label(arm), xlabel="Entries added to the base", ylabel="Characters per token"
        )
        axes.set_ylim(bottom=0)
        _format(axes.xaxis, "vocab_size", 5)
    return figure


def nothing_to_show() -> Figure:
    """Stands in the file of a plot that the config asks for and the results cannot fill."""
    figure = new_figure(0.6)
    figure.suptitle("Too little text is held out to score this.")
    return figure


PLOTS: dict[str, Callable[[Results], Figure | None]] = {
    plot.__name__: plot for plot in (summary, tradeoff, orders, sizes, sources, extension)
}
