"""The one offline page, with the plots in it."""

import base64
import io
from pathlib import Path

import jinja2
import pandas as pd
from fontTools import subset
from fontTools.ttLib import TTFont

from zhtok.jobs.job import Job
from zhtok.metrics.findings import MARGINS
from zhtok.report.plots import PLOTS, nothing_to_show
from zhtok.report.results import Results
from zhtok.report.style import CHINESE_FONT, SIMPLIFIED_FACE, save
from zhtok.report.verdict import sentences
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


def draw_plots(job: Job, results: Results, names: list[str]) -> list[Path]:
    """Returns the pictures that have something to show."""
    pictures = []
    for name in names:
        figure = PLOTS[name](results)
        picture = save(figure or nothing_to_show(), name, job.result)
        pictures += [picture] if figure else []
    return pictures


def render_page(template: str, results: Results, pictures: list[Path]) -> bytes:
    plots = {path.stem: _embedded(path.read_bytes(), "image/png") for path in pictures}
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(number=_number, visible=lambda text: text.translate(_VISIBLE))
    page = environment.from_string(template).render(
        results=results,
        sentences=sentences(results),
        plots=plots,
        margins=MARGINS,
        version=__version__,
    )
    return page.replace(_FONT_PLACE, _font_for(page), 1).encode()
