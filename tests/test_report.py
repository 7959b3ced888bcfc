"""The page and the plots."""

import html
import json
import os
import re
import shutil
import subprocess
import warnings

import pytest

from conftest import ARM_NAMES, MARKUP
from zhtok.report.style import new_figure


def test_each_plot_is_a_png_and_a_pdf(compared):
    for name in ("summary", "tradeoff", "orders", "sizes", "sources", "extension"):
        assert compared.results("plots")[f"plots/{name}.png"].startswith(b"\x89PNG")
        assert compared.results("plots")[f"plots/{name}.pdf"].startswith(b"%PDF")
        pdf = compared.results("plots")[f"plots/{name}.pdf"]
        assert b"/Type3" not in pdf and b"/MediaBox [ 0 0 244.8 " in pdf  # 3.4 inches


def test_chinese_labels_have_glyphs_and_dollars_are_text(tmp_path):
    figure = new_figure(2)
    figure.suptitle("语料 語料 $x_$")
    with warnings.catch_warnings(action="error"):  # a missing glyph is a warning
        figure.savefig(tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size > 1000


def test_the_page_stands_alone_and_has_what_a_paper_needs(compared):
    page = compared.results()["report.html"].decode()
    assert "<script" not in page and not re.search(r'(src|href)="(?!data:|#)', page)
    methods = html.unescape(page.partition('id="methods"')[2])
    assert all(f"{name} (" in methods for name in [*ARM_NAMES, *MARKUP])

    (pair,) = (
        row
        for row in compared.table("differences")
        if list(row.values())[:4] == ["bits_per_char", MARKUP[2], "char", "bpe"]
    )
    cell = (
        page.partition(f"<summary>{MARKUP[2]}<")[2]
        .partition("char − bpe<")[2]
        .partition("</td>")[0]
    )
    assert f"{float(pair['low']):+.3f} to {float(pair['high']):+.3f}" in cell

    losses = page.partition('id="losses"')[2].partition("<h2")[0].split('class="arm"')[1:]
    assert all("token lost" in each for each in losses)
    assert [re.search(">(.*?)<", each)[1] for each in losses] == [
        arm for arm, rate in compared.summary("lost_char_rate").items() if rate
    ]


INSPECT = """<script>addEventListener("load", () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(details => details.open = true);
  document.title = JSON.stringify({
    ran: "ran" in frames[0], scripts: all("script").length, text: page.body.innerText,
    pictures: all("img").map(picture => picture.naturalWidth), lost: all(".cuts .lost").length,
    fonts: [...page.fonts].map(font => font.status),
    hidden: all("td, th, img")
      .filter(each => each.getBoundingClientRect().right > frames[0].innerWidth).length,
    narrowest: Math.min(...all("img").map(picture => picture.width)),
    verdictEnd: all("#verdict")[0].getBoundingClientRect().bottom,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
})</script>"""


def chromium(tmp_path, *arguments):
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
    return subprocess.check_output(["chromium", *options, *arguments], text=True)


@pytest.mark.browser
def test_the_page_in_print(done, tmp_path):
    page = done.folder / "results/report.html"
    chromium(tmp_path, f"--print-to-pdf={tmp_path / 'a.pdf'}", page.as_uri())
    text = subprocess.check_output(["pdftotext", tmp_path / "a.pdf", "-"], text=True)
    # This row's table is folded on a screen.
    assert (
        text.count("char − bpe\n") == page.read_text().count("char − bpe<") > 0
        and "Methods" in text
    )


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_in_a_browser(compared, tmp_path, width):
    shutil.copy(compared.folder / "results/report.html", tmp_path)
    (tmp_path / "frame.html").write_text(
        f'{INSPECT}<iframe src="report.html" width="{width}"></iframe>'
    )
    dumped = chromium(tmp_path, "--dump-dom", (tmp_path / "frame.html").as_uri())
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", dumped, re.DOTALL)[1]))
    assert (seen["ran"], seen["scripts"], seen["overflow"], seen["fonts"]) == (
        False,
        0,
        0,
        ["loaded"],
    )
    assert seen["hidden"] == 0 and seen["verdictEnd"] < 700
    assert seen["narrowest"] / 3.4 * 8 / 72 > 10  # pixels, for a plot's text of 8 points
    assert len(seen["pictures"]) == 6 and min(seen["pictures"]) > 1000 and seen["lost"] > 0
    assert all(text in seen["text"] for text in [*MARKUP, *ARM_NAMES])
    assert "<script>window.ran␣=␣1</script>" in seen["text"]  # from the corpus
