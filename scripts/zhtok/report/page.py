"""The job that draws the plots and writes the one offline page."""

import base64
import io
import pickle
from pathlib import Path

import jinja2
import pandas as pd
from fontTools import subset
from fontTools.ttLib import TTFont

from zhtok import layout
from zhtok.cleanup import remove_unclaimed
from zhtok.config import Evaluation
from zhtok.files import read_json, write_bytes
from zhtok.job import Job
from zhtok.metrics.findings import MARGINS
from zhtok.plotting import CHINESE_FONT, SIMPLIFIED_FACE, save
from zhtok.report.plots import PLOTS
from zhtok.report.results import Results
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


def write_report(
    job: Job,
    template: str,
    settings: Evaluation,
    comparison: str,
    sample: str,
    manifest: None,
    language_models: dict[str, list[dict[str, object]]] | None = None,
) -> None:
    results = Results(
        comparison=pickle.loads(Path(comparison).read_bytes()),
        sample=read_json(Path(sample, "sample.json")),
        settings=settings,
        models=pd.DataFrame(language_models["scores"]) if language_models else None,
        curves=pd.DataFrame(language_models["curves"]) if language_models else None,
    )
    plots = {}
    for plot in PLOTS:
        if figure := plot(results):
            picture = save(figure, plot.__name__, job.result)
            plots[plot.__name__] = _embedded(picture.read_bytes(), "image/png")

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
    write_bytes(job.result(layout.REPORT), page.replace(_FONT_PLACE, _font_for(page), 1).encode())
    remove_unclaimed(job)
