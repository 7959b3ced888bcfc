"""The style of every plot, and the font that has Chinese."""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

from zhtok import layout
from zhtok.files import replacing

CHINESE_FONT = Path(str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"))
SIMPLIFIED_FACE = 2
_COLOURS = (
    "#0072b2", "#e69f00", "#d55e00", "#009e73", "#56b4e9", "#cc79a7", "#5d3a9b", "#8c6d31",
    "#333333", "#b5bd00", "#882255", "#44aa99", "#999999", "#f4978e", "#1b5e20", "#a6a0ff",
)  # fmt: skip
_MARKERS = "osD^vPX"
_WITHOUT_DATES = {"png": {"Software": None}, "pdf": {"CreationDate": None}}


@cache
def _set_style() -> None:
    font_manager.fontManager.addfont(CHINESE_FONT)
    matplotlib.rcdefaults()
    matplotlib.rcParams.update({
        "font.family": ["DejaVu Sans", "Noto Sans CJK SC"], "font.size": 9,
        "text.parse_math": False,  # a name such as $x_$ is text
        "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True,
        "axes.axisbelow": True, "axes.titlesize": 9.5, "grid.color": "#e6e6e6",
        "axes.formatter.useoffset": False, "legend.frameon": False, "savefig.dpi": 160,
        "figure.constrained_layout.wspace": 0.05,
    })  # fmt: skip


def styles_of(arms: list[str]) -> dict[str, dict[str, Any]]:
    return {
        arm: {"color": colour, "marker": marker, "markersize": 6}
        for arm, colour, marker in zip(arms, cycle(_COLOURS), cycle(_MARKERS))
    }


def new_figure(width: float, height: float) -> Figure:
    _set_style()
    return Figure((width, height), layout="constrained")


def save(figure: Figure, name: str, announce: Callable[[Path], Path]) -> Path:
    """As PNG and PDF. Returns the PNG."""
    for form, metadata in _WITHOUT_DATES.items():
        with replacing(announce(layout.PLOTS / f"{name}.{form}")) as partial:
            figure.savefig(partial, format=form, metadata=metadata)
        figure.set_layout_engine("none")  # the layout is found; a second search is slow
    return layout.PLOTS / f"{name}.png"
