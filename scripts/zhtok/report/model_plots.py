"""The plots of the trained models."""

import math
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from zhtok.config import OVERALL
from zhtok.metrics.findings import MODEL_BITS
from zhtok.report.style import name_rows, new_figure, styles_of

_SHORT_NAMES = {
    "bits_per_char": "headline",
    "chars_per_token": "chars a token",
    "vocab_size": "size",
    "renyi_efficiency": "Rényi",
    "shannon_efficiency": "Shannon",
    "rare_entry_rate": "rare entries",
    "homophone_changed_tokens": "homophones",
    "word_f1": "word F1",
    "crossing_rate": "crossing",
    "probe_bigram_accuracy": "bigram SVM",
    "probe_unigram_accuracy": "unigram SVM",
    "vocab_use": "entries used",
}


def learning_curves(curves: pd.DataFrame) -> Figure:
    figure = new_figure(3.6, styles := styles_of(list(curves["arm"].unique())))
    scales = {"characters": "Characters seen", "flops": "FLOP that your model would spend on them"}
    for axes, (column, label) in zip(figure.subplots(2), scales.items(), strict=True):
        for arm, runs in curves.groupby("arm", sort=False):
            points, style = runs.groupby("point"), styles[str(arm)]
            seen, bits = points[column].mean(), points["bits_per_char"]
            axes.fill_between(seen, bits.min(), bits.max(), color=style["color"], alpha=0.2, lw=0)
            axes.plot(seen, bits.mean(), **style | {"markersize": 3})
        axes.set(xlabel=label, ylabel="Bits per character")
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(5))
    return figure


def agreement(scores: pd.DataFrame, rows: list[dict[str, Any]], arms: list[str]) -> Figure:
    """Each cheap score across, and the models' bits per character up."""
    styles = {arm: style for arm, style in styles_of(arms).items() if arm in scores.index}
    figure = new_figure(0.95 * (height := math.ceil(len(rows) / 3)), styles)
    panels = figure.subplots(height, 3, sharey=True, squeeze=False).ravel()
    for axes, row in zip(panels, rows, strict=False):
        for arm, style in styles.items():
            axes.plot(
                scores[row["score"]][arm], scores[MODEL_BITS][arm], **style | {"markersize": 3}
            )
        name = _SHORT_NAMES.get(row["score"], row["score"])
        correlation = "–" if math.isnan(row["spearman"]) else f"{row['spearman']:z.2f}"
        axes.set(title=f"{name}\nρ = {correlation}", xticks=[])
        axes.margins(0.1)
    for axes in panels[len(rows) :]:
        axes.set_visible(False)
    figure.supylabel("Bits per character of the trained model", fontsize="medium")
    return figure


def tasks(rows: pd.DataFrame) -> Figure:
    arms = list(rows["arm"].unique())
    names = [name for name in rows["source"].unique() if name != OVERALL]
    marks: dict[str, dict[str, Any]] = {
        "pretrained": {"color": "#0072b2", "marker": "o", "markersize": 4},
        "homophones": {"color": "#d55e00", "marker": "x", "markersize": 4},
        "control": {"color": "#777777", "marker": "o", "markersize": 4, "fillstyle": "none"},
    }
    metrics = "accuracy", "homophone_accuracy", "control_accuracy"
    figure = new_figure(len(names) * (0.55 + 0.17 * len(arms)), marks)
    for axes, name in zip(figure.subplots(len(names), squeeze=False)[:, 0], names, strict=True):
        for metric, mark in zip(metrics, marks.values(), strict=True):
            own = rows[(rows["source"] == name) & (rows["metric"] == metric)]
            axes.plot(own["value"], range(len(arms)), linestyle="", **mark)
            if metric == "accuracy":
                axes.hlines(range(len(arms)), own["low"], own["high"], mark["color"], lw=1)
        axes.set_title(name, wrap=True)
        axes.xaxis.set(major_formatter=PercentFormatter(1), major_locator=MaxNLocator(4))
        name_rows(axes, arms)
    return figure
