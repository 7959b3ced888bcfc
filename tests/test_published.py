"""Corpora in the shapes that they are published in, and files that are not what they seem."""

import bz2
import gzip
import json
import lzma
import re
import resource
import subprocess

import pyarrow as pa
import pytest

from corpus_files import as_arrow, as_parquet, read
from support import ZHTOK, jsonl, lines, news, run_zhtok
from zhtok.config.validate import validate_config
from zhtok.corpus.discover import find_files, group_files
from zhtok.errors import InputError
from zhtok.metrics.references import write_references

CHAT = {
    "messages": [
        {"role": "user", "content": "甲"},
        {"role": "tool", "content": None},
        {"role": "assistant", "content": "乙"},
    ]
}
POEM = {"title": "静夜思", "paragraphs": ["床前明月光", "疑是地上霜"]}
WIKI = '<doc id="1" url="u" title="甲">\n甲\n\n乙。\n</doc>\n'
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 9\n"


@pytest.mark.parametrize(
    ("name", "content", "source", "documents"),
    [
        (
            "a.json",
            json.dumps([POEM] * 2),
            {"text_field": "paragraphs"},
            ["床前明月光\n疑是地上霜"] * 2,
        ),
        (
            "a.json",
            json.dumps(POEM, indent=2),
            {"text_field": list(POEM)},
            ["静夜思\n床前明月光\n疑是地上霜"],
        ),
        ("a.jsonl", json.dumps(CHAT), {"text_field": "messages.content"}, ["甲\n乙"]),
        ("a.jsonl", '{"段落": [{"内容": "甲"}]}', {"text_field": "段落.内容"}, ["甲"]),
        ("a.jsonl", '{"a.b": "甲", "a": {"b": "乙"}}', {"text_field": "a.b"}, ["甲"]),
        (
            "a.parquet",
            as_parquet(段落=[[{"内容": "甲"}, {"内容": "乙"}]]),
            {"text_field": "段落.内容"},
            ["甲\n乙"],
        ),
        ("a.csv", "body,title\n乙,甲\n丙,\n", {"text_field": ["title", "body"]}, ["甲\n乙", "丙"]),
        ("a.csv", "作者,某\nid,text\n1,甲\n", {"header_line": 2}, ["甲"]),
        ("wiki_00", WIKI * 2, {"format": "wikiextractor"}, ["甲\n\n乙。"] * 2),
        ("wiki_00", jsonl(["甲\n\n乙。"]), {"format": "wikiextractor"}, ["甲\n\n乙。"]),
        (
            "a.txt",
            "\r\n　　甲\r\n乙\r\n \r\n\r\n丙",
            {"document": "paragraph"},
            ["　　甲\n乙", "丙"],
        ),
        ("a.txt", jsonl(["甲"]), {"format": "text"}, ['{"text": "甲"}']),
        ("a.txt", "\ue000甲", {"checks": False}, ["\ue000甲"]),
        ("a.txt", '["不是JSON"，他说]\n{甲}', {}, ['["不是JSON"，他说]', "{甲}"]),
    ],
    ids=range(14),
)
def test_shapes(project, name, content, source, documents):
    assert read(project, name, content, **source) == documents


def damaged(compress):
    second = bytearray(compress("乙\n".encode()))
    second[1] ^= 1
    return compress("甲\n".encode()) + second


@pytest.mark.parametrize(
    ("name", "content", "source", "message"),
    [
        ("a.txt.bz2", damaged(bz2.compress), {}, "damaged"),
        ("a.txt.xz", damaged(lzma.compress), {}, "damaged"),
        ("a.txt.gz", damaged(gzip.compress), {}, "damaged"),
        (
            "a.csv",
            "id,content,type\n1,春眠不觉晓,text\n2,处处闻啼鸟,text",
            {},
            r"found \['id', 'content', 'type'\]",
        ),
        ("a.txt", POINTER, {}, "never downloaded"),
        ("a.parquet", POINTER, {}, "never downloaded"),
        ("a.txt", '{"id": "1", "text": "甲"}\n' * 2, {}, "`format: jsonl`"),
        ("wiki_00", '{"id": "1", "text": "甲"}\n', {"path": "data/wiki_00"}, "`format: jsonl`"),
        ("a.txt", json.dumps([POEM], indent=1), {}, "`format: json`"),
        ("a.txt", WIKI, {}, "`format: wikiextractor`"),
        ("wiki_00", WIKI, {}, "`format: wikiextractor`"),
        ("wiki_00", WIKI[:-7], {"format": "wikiextractor"}, "line 1: this <doc> is never closed"),
        ("a.txt", "<!DOCTYPE html>\n<p>甲", {}, "HTML or XML"),
        (
            "a.txt",
            "我們今天去公園散步，天氣很好。".encode("big5"),
            {"encoding": "gb18030"},
            "private-use",
        ),
        ("a.txt", "你好".encode("big5"), {}, "cp950.*big5hkscs"),
        ("a.json", '[{"text": "你好"}]'.encode("gbk"), {}, "`encoding: gb18030`"),
        ("a.json", '[{"text": "甲"},\n{"text": "乙', {"skip_bad": True}, "not valid JSON"),
        (
            "a.jsonl",
            jsonl("甲") + jsonl("乙丙", "body"),
            {"skip_bad": True},
            "2 of the 3 records of a.jsonl",
        ),
        ("a.jsonl", json.dumps(CHAT), {}, r"found \['messages.role', 'messages.content'\]"),
        ("a.parquet", as_parquet(段落=[[{"内容": "甲"}]]), {}, r"found \['段落.内容'\]"),
    ],
    ids=range(20),
)
def test_what_stops(project, name, content, source, message):
    with pytest.raises(InputError, match=message):
        read(project, name, content, **source)


def test_half_an_emoji_is_a_bad_record_in_an_array_too(project):
    """The long one puts the end of a window inside an escape, and inside a pair."""
    good = ["\\ud83d", "甲", "😀甲\\😀a" * 100_000, "乙"]
    content = json.dumps([*good, "丙\ud83d", "\ude00丁", "\ud83d戊"])
    assert read(project, "a.json", content, skip_bad=True) == good
    with pytest.raises(InputError, match="record 5"):
        read(project, "a.json", content)


def test_skip_bad_may_drop_one_whole_file_document_but_not_most(project):
    project.write("data/bad.txt", b"\xff")
    options = {"document": "file", "skip_bad": True}
    assert read(project, "a.txt", "甲", **options) == ["甲"]
    with pytest.raises(InputError, match="2 of the 3 records"):
        read(project, "worse.txt", b"\xff", **options)


@pytest.mark.parametrize("name", ["{}/data-00000-of-00001.arrow", "data/{}-00000-of-00001.arrow"])
def test_saved_hub_data_sets(project, name):
    for about in ("README.md", "dataset_dict.json", "train/state.json", "train/dataset_info.json"):
        project.write(f"data/{about}", "{}")
    train, test = (as_arrow(pa.ipc.new_stream, text=[text]) for text in "甲乙")
    assert read(project, name.format("train"), train) == ["甲"]
    with pytest.raises(InputError, match="has the splits test, train") as raised:
        read(project, name.format("test"), test)
    suggested = re.search("`path: (.*?)`", str(raised.value))[1]
    assert read(project, name.format("test"), test, path=suggested) == ["甲"]


@pytest.mark.parametrize("unit", [b"[", b"0,", b"a"], ids=["levels", "values", "bytes"])
def test_a_record_beyond_the_limits_is_refused_under_a_memory_cap(project, unit):
    start = b'[{"text": ' + (b'"' if unit == b"a" else b"[")
    project.write("a.json.gz", gzip.compress(start) + gzip.compress(unit * 2**23) * 1024)
    done = subprocess.run(
        [ZHTOK, "peek", "a.json.gz"],
        cwd=project.folder,
        capture_output=True,
        text=True,
        env={"OPENBLAS_NUM_THREADS": "1", "LC_ALL": "C.UTF-8"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
    )
    assert "a record is over the limit" in done.stdout


def references(project, role, source):
    (source,) = getattr(
        validate_config({role: source | {"path": str(project.folder / role)}}), role
    )
    groups = {"gold": [], "labelled": [], role: group_files(0, source, find_files(source, role)[0])}
    write_references(path := project.folder / "references.json", **groups, normalize=None)
    return json.loads(path.read_bytes())[role][role]


@pytest.mark.parametrize(
    ("form", "content"),
    [
        ("tagged", "[小猫/n 睡觉/v]nt\n1/2/m [/w\n"),
        ("bmes", "小\tB\n猫\tE\n睡 B-v\n觉 I-v\n\n1\tB\n/\tM\n2\tE\n[\tS\n"),
    ],
)
def test_tagged_gold(project, form, content):
    project.write("gold/a.txt", content)
    with pytest.raises(InputError, match=f"`format: {form}`"):
        references(project, "gold", {})
    assert references(project, "gold", {"format": form}) == [["小猫", "睡觉"], ["1/2", "["]]


def test_classes_from_folders(project):
    expected = [[f"{label}\n第{n:02}篇", label] for label in ("体育", "财经") for n in range(20)]
    for number, (text, label) in enumerate(expected):
        project.write(f"labelled/{label}/{number:02}.txt", text)
    with pytest.raises(InputError, match="`label_from: folder`"):
        references(project, "labelled", {})
    assert references(project, "labelled", {"document": "file", "label_from": "folder"}) == expected


def test_peek(project):
    project.write("chat.json", json.dumps([CHAT]))
    assert (
        "'messages.content'"
        in subprocess.run(
            [ZHTOK, "peek", "chat.json"], cwd=project.folder, capture_output=True, text=True
        ).stdout
    )
    assert '"甲\\n乙"' in run_zhtok(
        project, "peek", "chat.json", "--text-field", "messages.content"
    )
    project.write("a.txt", lines(news(9)))
    project.write("b.csv", "label,text\n好,甲\n")
    project.write("zhtok.yaml", "{corpus: a.txt, labelled: b.csv}")
    shown = run_zhtok(project, "peek")
    assert "of text" in shown and news(9)[2][:20] in shown and news(9)[3][:20] not in shown
    assert 'fields text, label\n    "甲"  label: "好"' in shown


def test_peek_names_every_format_that_would_stop_a_run(project):
    project.write("data/a.jsonl", '{"body": "甲"}')
    project.write("data/b.txt", "乙")
    project.write("data/c.txt", "中国人民".encode("gbk"))
    shown = subprocess.run([ZHTOK, "peek", "data"], cwd=project.folder, capture_output=True)
    stops = re.findall(r"stops: (\S+),", shown.stdout.decode())
    assert (stops, shown.returncode) == (["data/a.jsonl", "data/c.txt"], 1)
    project.write("zhtok.yaml", "heldout: 0")
    assert "has no `corpus`" in run_zhtok(project, "peek", fails=True)
    assert "--encoding needs a file" in run_zhtok(project, "peek", "--encoding=big5", fails=True)


def test_the_report_shows_what_each_source_holds(project):
    project.write("data/a.txt", lines(["中国ab"] * 3 + ["人民12"]))
    project.config |= {"arms": ["char"], "heldout": 0}
    page = project.build("all").results()["report.html"].decode()
    row = re.search("<tr><th>corpus</th>(.*?)</tr>", page, re.DOTALL)[1]
    assert re.findall("<td[^>]*>(.*?)</td>", row)[:5] == ["4", "50.0%", "50.0%", "37.5%", "12.5%"]
