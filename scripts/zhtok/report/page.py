"""The one offline page, with the plots in it."""

import base64
import io
from pathlib import Path

import jinja2
import pandas as pd
from fontTools import subset
from fontTools.ttLib import TTFont

from zhtok.jobs.job import Job
from zhtok.metrics import findings
from zhtok.report import recommendation
from zhtok.report.plots import PLOTS, nothing_to_show
from zhtok.report.results import Results
from zhtok.report.style import CHINESE_FONT, SIMPLIFIED_FACE, save
from zhtok.report.verdict import Verdict
from zhtok.version import __version__

_FONT_PLACE = "/* font */"
_VISIBLE = str.maketrans({" ": "␣", "\u3000": "□", "\n": "↵", "\t": "⇥", "\r": "␍"})


def _embedded(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _font_for(page: str) -> str:
    """The page's own Chinese characters, for a machine that has no such font."""
    font = TTFont(
        CHINESE_FONT,
        fontNumber=SIMPLIFIED_FACE,
        lazy=True,
        recalcTimestamp=False,
        recalcBBoxes=False,
    )
    dropped = ["GSUB", "GPOS", "BASE", "VORG", "vhea", "vmtx", "DSIG"]
    subsetter = subset.Subsetter(
        subset.Options(drop_tables=dropped, hinting=False, desubroutinize=True)
    )
    subsetter.populate(text="".join(char for char in set(page) if not char.isascii()))
    subsetter.subset(font)
    font.save(content := io.BytesIO())
    source = _embedded(content.getvalue(), "font/otf")
    return f'@font-face {{ font-family: "Noto subset"; src: url({source}); }}'


def _number(value: float, form: str) -> str:
    return "–" if pd.isna(value) else format(value, form)


def _counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def _short(value: float) -> str:
    """Such as 1.5B, as the sizes of models are written."""
    scale, unit = next(((s, u) for s, u in ((1e9, "B"), (1e6, "M")) if value >= s), (1, ""))
    return f"{value / scale:,.3g}{unit}" if unit else f"{value:,.0f}"


def draw_plots(job: Job, results: Results, names: list[str]) -> list[Path]:
    """Returns the pictures that have something to show."""
    pictures = []
    for name in names:
        figure = PLOTS[name](results)
        picture = save(figure or nothing_to_show(), name, job.result)
        pictures += [picture] if figure else []
    return pictures


def render_page(templates: Path, verdict: Verdict, pictures: list[Path]) -> bytes:
    plots = {path.stem: _embedded(path.read_bytes(), "image/png") for path in pictures}
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=_number,
        counted=_counted,
        short=_short,
        visible=lambda text: text.translate(_VISIBLE),
    )
    environment.globals.update(
        results=verdict.ranking.results,
        verdict=verdict,
        plots=plots,
        findings=findings,
        rule=recommendation,
        version=__version__,
    )
    page = environment.get_template("page.html.j2").render()
    return page.replace(_FONT_PLACE, _font_for(page), 1).encode()
