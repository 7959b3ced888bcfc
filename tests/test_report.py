"""The page and the plots."""

import html
import json
import os
import re
import shutil
import subprocess
import warnings

import pandas as pd
import pytest

from conftest import ARM_NAMES, MARKUP
from zhtok.report.style import new_figure
from zhtok.report.verdict import language_model_sentence


def test_each_plot_is_a_png_and_a_pdf(compared):
    for name in ("summary", "tradeoff", "orders", "sizes", "sources", "extension"):
        assert compared.results("plots")[f"plots/{name}.png"].startswith(b"\x89PNG")
        assert compared.results("plots")[f"plots/{name}.pdf"].startswith(b"%PDF")


def test_chinese_labels_have_glyphs_and_dollars_are_text(tmp_path):
    figure = new_figure(2, 2)
    figure.suptitle("语料 語料 $x_$")
    with warnings.catch_warnings(action="error"):  # a missing glyph is a warning
        figure.savefig(tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size > 1000


def test_the_page_opens_with_the_leader(compared):
    page, bits = (
        (compared.folder / "results/report.html").read_text(),
        compared.summary("bits_per_char"),
    )
    best = min(bits, key=bits.get)
    assert f"<li>{best} has the lowest bits per character, {bits[best]:.3f}" in page
    assert "<script" not in page and not re.search(r'(src|href)="(?!data:)', page)


@pytest.mark.parametrize(
    ("bits", "expected"),
    [([5.0, 5.2, 5.1, 5.4], "names no winner"), ([5.0, 5.02, 5.3, 5.33], "does best with a")],
)
def test_no_winner_where_seeds_cover_the_difference(bits, expected):
    common = {
        "layers": 2,
        "width": 64,
        "other_parameters": 9,
        "budget": "text",
        "train_characters": 9,
    }
    assert expected in language_model_sentence(
        pd.DataFrame({"arm": list("aabb"), "bits_per_char": bits} | common)
    )


INSPECT = """<script>addEventListener("load", () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(details => details.open = true);
  document.title = JSON.stringify({
    ran: "ran" in frames[0], scripts: all("script").length, text: page.body.innerText,
    pictures: all("img").map(picture => picture.naturalWidth), lost: all(".cuts .lost").length,
    fonts: [...page.fonts].map(font => font.status),
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
})</script>"""


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_in_a_browser(compared, tmp_path, width):
    shutil.copy(compared.folder / "results/report.html", tmp_path)
    (tmp_path / "frame.html").write_text(
        f'{INSPECT}<iframe src="report.html" width="{width}"></iframe>'
    )
    options = [
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
        "--allow-file-access-from-files",
        f"--user-data-dir={tmp_path / 'profile'}",
        *["--no-sandbox"] * (os.geteuid() == 0),
    ]
    dumped = subprocess.run(
        ["chromium", *options, "--dump-dom", (tmp_path / "frame.html").as_uri()],
        capture_output=True,
        text=True,
        check=True,
    )
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", dumped.stdout, re.DOTALL)[1]))
    assert (seen["ran"], seen["scripts"], seen["overflow"], seen["fonts"]) == (
        False,
        0,
        0,
        ["loaded"],
    )
    assert len(seen["pictures"]) == 6 and min(seen["pictures"]) > 1000 and seen["lost"] > 0
    assert all(text in seen["text"] for text in [*MARKUP, *ARM_NAMES])
    assert "<script>window.ran␣=␣1</script>" in seen["text"]  # from the corpus
