"""The style of every plot, and the font that has Chinese."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from zhtok import layout
from zhtok.files import replacing

CHINESE_FONT = Path(str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"))
SIMPLIFIED_FACE = 2
_COLOURS = (
    "#0072b2", "#e69f00", "#d55e00", "#009e73", "#56b4e9", "#cc79a7", "#5d3a9b", "#8c6d31",
    "#333333", "#b5bd00", "#882255", "#44aa99", "#999999", "#f4978e", "#1b5e20", "#a6a0ff",
)  # fmt: skip
WIDTH = 3.4  # inches: a paper's column, and about a phone's screen
_LONGEST_LABEL = 18
_LEGEND_ROW, _LEGEND_CHARACTERS = 0.17, 52  # inches; and what fits across
_MARKERS = "osD^vPX"
_WITHOUT_DATES = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


@cache
def _set_style() -> None:
    font_manager.fontManager.addfont(CHINESE_FONT)
    matplotlib.rcdefaults()
    matplotlib.rcParams.update({
        "font.family": ["DejaVu Sans", "Noto Sans CJK SC"], "font.size": 8,
        "pdf.fonttype": 42,  # publishers refuse Type 3
        "text.parse_math": False,  # a name such as $x_$ is text
        "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True,
        "axes.axisbelow": True, "axes.titlesize": 8, "grid.color": "#e6e6e6",
        "axes.formatter.useoffset": False, "legend.frameon": False, "savefig.dpi": 300,
        "figure.constrained_layout.wspace": 0.04, "lines.linewidth": 1.1,
    })  # fmt: skip


def styles_of(arms: list[str]) -> dict[str, dict[str, Any]]:
    return {
        arm: {"color": colour, "marker": marker, "markersize": 4.5}
        for arm, colour, marker in zip(arms, cycle(_COLOURS), cycle(_MARKERS))
    }


def label(name: str) -> str:
    """Names often differ only at their ends, so a long one loses its middle."""
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def new_figure(
    height: float, legend: dict[str, dict[str, Any]] | None = None, width: float = WIDTH
) -> Figure:
    """`legend` has a style for each name. It goes below, and adds to the height."""
    _set_style()
    if not legend:
        return Figure((width, height), layout="constrained")
    names = list(map(label, legend))
    widest = max(len(name.encode("gb18030", "replace")) for name in names)  # Han is twice as wide
    columns = max(_LEGEND_CHARACTERS // (widest + 5), 1)
    height += _LEGEND_ROW * -(-len(names) // columns) + 0.1
    figure = Figure((width, height), layout="constrained")
    handles = [Line2D([], [], linestyle="", **style) for style in legend.values()]
    spacing = {"handlelength": 1, "handletextpad": 0.3, "columnspacing": 1}
    figure.legend(handles, names, loc="outside lower center", ncols=columns, **spacing)
    return figure


def name_rows(axes: Axes, names: list[str]) -> None:
    """The first at the top."""
    axes.set_yticks(range(len(names)), list(map(label, names)))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)


def save(figure: Figure, name: str, announce: Callable[[Path], Path]) -> Path:
    """As PNG and PDF. Returns the PNG."""
    for form, metadata in _WITHOUT_DATES.items():
        with replacing(announce(layout.PLOTS / f"{name}.{form}")) as partial:
            figure.savefig(partial, format=form, metadata=metadata)
        figure.set_layout_engine("none")  # the layout is found; a second search is slow
    return layout.PLOTS / f"{name}.png"
