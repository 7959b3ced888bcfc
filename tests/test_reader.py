"""Corpus files as people have them."""

import bz2
import csv
import gzip
import json
import lzma
import shutil

import pyarrow as pa
import pytest
from xopen import xopen

from corpus_files import as_arrow, as_parquet, read, read_pieces, table
from support import Project, jsonl, lines, news
from zhtok.corpus.piece_arrays import load_rejected
from zhtok.errors import InputError

TEXTS = ["你好，世界", ' 他说"好", 然后;走了 ', "=1+1", "NA", "007"]
CLEAN = lines(TEXTS).encode()


ROWS = [["id", "text"], *enumerate(TEXTS)]
SAME_DOCUMENTS = {
    "bom.txt": b"\xef\xbb\xbf" + CLEAN,
    "crlf.txt": CLEAN.replace(b"\n", b"\r\n"),
    "cr.txt": CLEAN.replace(b"\n", b"\r"),
    "unended.txt": CLEAN[:-1],
    "blank.txt": b"\n" + CLEAN.replace(b"\n", "\n \t\u3000\n\n".encode()),
    "UPPER.TXT": CLEAN,
    "a.txt.gz": gzip.compress(CLEAN[:20]) + gzip.compress(CLEAN[20:]),
    "a.TXT.GZ": gzip.compress(CLEAN),
    "a.txt.xz": lzma.compress(CLEAN),
    "a.txt.bz2": bz2.compress(CLEAN),
    "a.jsonl": "\ufeff" + jsonl(TEXTS).replace("\n", "\r\n\r\n"),
    "nan.json": jsonl(TEXTS).replace("{", '{"score": NaN, "id": 123456789012345678901234567890, '),
    "a.md": CLEAN,
    "padded.txt.xz": lzma.compress(CLEAN[:20]) + bytes(4) + lzma.compress(CLEAN[20:]) + bytes(8),
    "two.txt.bz2": bz2.compress(CLEAN[:20]) + bz2.compress(CLEAN[20:]),
    "array.json": json.dumps([{"text": text} for text in TEXTS]),
    "indented.json.gz": gzip.compress(
        ("\ufeff" + json.dumps([{"text": [text]} for text in TEXTS], indent=2)).encode()
    ),
    "strings.json": json.dumps(TEXTS),
    "objects.json": lines(json.dumps({"text": text}, indent=1) for text in TEXTS),
    "half-emoji.jsonl": jsonl(TEXTS).replace("{", '{"url": "\\ud83d", '),
    "short-rows.csv": table([[*ROWS[0], "label"], *ROWS[1:]]),
    "binary.parquet": as_parquet(text=[text.encode() for text in TEXTS]),
    "a.arrow": as_arrow(pa.ipc.new_stream, text=TEXTS),
    "a.feather": as_arrow(pa.ipc.new_file, text=TEXTS),
    "a.csv": table(ROWS),
    "excel.csv": "\ufeffsep=;\r\n" + table([["ID", " Text "], *ROWS[1:], ["", ""]], delimiter=";"),
    "titled.csv": table([["语料 2024", ""], [], ROWS[0], [], *ROWS[1:]], quoting=csv.QUOTE_ALL),
    "one-column.csv": lines(["text", *TEXTS]),
    "a.tsv": table(ROWS, delimiter="\t"),
    "all-quoted.tsv": table(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "wrapped.csv": table([["id", "text", "备\n注"], *([*row, "x"] for row in ROWS[1:])]),
    "spaced.csv": "id, text\n" + table(ROWS[1:], quoting=csv.QUOTE_NONNUMERIC).replace(',"', ', "'),
    "trailing.csv": table([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "notes.csv": table([[*ROWS[0], ""], *([*row, "note"] for row in ROWS[1:])]),
    "a.parquet": as_parquet(id=range(5), text=TEXTS),
    "large.parquet": as_parquet(text=pa.array(TEXTS, pa.large_string()).dictionary_encode()),
}


@pytest.mark.parametrize("name", SAME_DOCUMENTS)
def test_the_same_documents_as_a_clean_file(project, name):
    assert read(project, name, SAME_DOCUMENTS[name]) == TEXTS


@pytest.mark.parametrize("suffix", ["gz", "xz", "bz2", "zst"])
def test_a_truncated_file_is_never_a_shorter_corpus(project, tmp_path, suffix):
    with xopen(tmp_path / f"a.{suffix}", "wb", threads=0) as file:
        file.write(lines(news(100)).encode())
    whole = (tmp_path / f"a.{suffix}").read_bytes()
    assert read(project, f"a.txt.{suffix}", whole) == news(100)
    for kept in (len(whole) // 2, len(whole) - 2):
        with pytest.raises(InputError, match=rf"a.txt.{suffix}.* truncated"):
            read(project, f"a.txt.{suffix}", whole[:kept], skip_bad=True)


@pytest.mark.parametrize(
    ("saved_as", "named", "line"),
    [
        ("gbk", "gb18030", 2),
        ("big5", "big5", 2),
        ("utf-16", "utf-16", 1),
        ("utf-16-le", "utf-16-le", 1),
    ],
)
@pytest.mark.parametrize("form", ["txt", "jsonl", "csv"])
def test_other_encodings_must_be_named(project, form, saved_as, named, line):
    texts = ["text", "你好", "中文"]
    content = (jsonl(texts) if form == "jsonl" else lines(texts)).encode(saved_as)
    with pytest.raises(
        InputError, match=rf"a.{form}, line {line}: .*`encoding: {named.removesuffix('-le')}"
    ):
        read(project, f"a.{form}", content)
    assert read(project, f"a.{form}", content, encoding=named) == texts[form == "csv" :]


BAD_RECORDS = [
    ("a.jsonl", jsonl(["甲"]) + '{"text": "乙\n' + jsonl(["丙"]), "line 2: not valid JSON"),
    (
        "a.jsonl",
        jsonl(["甲"]) + jsonl(["乙"], "body") + jsonl(["丙"]),
        r"line 2: no field 'text'; found \['body'\]",
    ),
    ("a.jsonl", jsonl(["甲", None, "丙"]), r"line 2: 'text' is null"),
    ("a.jsonl", jsonl(["甲", {"zh": "乙"}, "丙"]), r"line 2: 'text' is a dict.*\['text.zh'\]"),
    ("a.jsonl", jsonl(["甲"]) + '{"text": "\\ud83d"}\n' + jsonl(["丙"]), "line 2: not valid JSON"),
    ("a.json", '[{"text": "甲"},\n{"body": "乙"}, {"text": "丙"}]', "record 2: no field 'text'"),
    (
        "a.csv",
        "id,text,label\n1,甲\n2,很好\n吃,pos\n3,丙,neg",
        "line 3: one row is cut over 2 lines",
    ),
    (
        "a.csv",
        "id,text,label\n1,甲,\n2,很\n\n好\n吃,pos\n3,丙",
        "line 3: one row is cut over 4 lines",
    ),
    ("a.jsonl", jsonl(["甲"]) + '["乙"]\n' + jsonl(["丙"]), "line 2: not a JSON object"),
    ("a.txt", "甲\n".encode() + b"\xe4\xb9\n" + "丙\n".encode(), "line 2: not valid utf-8"),
    ("a.csv", "id,text\n1,甲\n2,乙,丁\n3,丙\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "text,tag\n甲,\n乙,丁,\n丙,\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "id,text,\n1,甲\n2,乙,丁\n3,丙\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "id,text\n1,甲\n2\n3,丙\n", "line 3: 1 cells under 2 columns"),
    ("a.tsv", 'id\ttext\n1\t甲\n2\t"乙"丁\n3\t丙\n', "line 3: bad quoting.*quoting: false"),
    ("a.parquet", as_parquet(text=["甲", None, "丙"]), "row 2: 'text' is null"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), BAD_RECORDS, ids=[case[2] for case in BAD_RECORDS]
)
def test_a_bad_record_stops_the_run_or_is_listed(project, name, content, message):
    with pytest.raises(InputError, match=f"data/{name}, {message}"):
        read(project, name, content)
    assert read(project, name, content, skip_bad=True) == ["甲", "丙"]
    (piece,) = read_pieces(project, name, content, skip_bad=True)
    ((file, line, _),) = load_rejected(piece)
    assert (file, str(line)) == (name, message.split(":")[0].split()[1])
    assert piece["records"] == {"kept": 2, "rejected": 1, "blank": 0, "duplicate": 0}


def test_a_run_lists_the_records_that_it_skips(project):
    project.write("data/a.jsonl", jsonl(["甲"]) + "{\n" + jsonl(["丙"]))
    project.config |= {"corpus": {"path": "data", "skip_bad": True}, "arms": ["char"]}
    (rejected,), (account,) = project.build().table("rejected"), project.table("corpus")
    assert (rejected["file"], rejected["line"]) == ("a.jsonl", "2")
    assert (account["records"], account["kept"], account["rejected"]) == ("3", "2", "1")
    assert "Rejected records (1)" in project.output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "label,review\n1,好\n", r"no field 'text'; found \['label', 'review'\]"),
        ("a.csv", 'text,id\n"甲,1\n乙,2\n', "line 2: bad quoting"),
        ("a.tsv", 'id\ttext\n1\t"甲\n\n2\t乙5"\n', "line 2: quotes may be text"),
        ("a.tsv", 'id\ttext\n1\t甲\n2\t"乙"\n', "line 3: quotes may be text"),
        ("a.csv", "text,text\n甲,乙\n", "exactly one column"),
        ("a.parquet", as_parquet(body=["甲"]), r"no field 'text'; found \['body'\]"),
        ("a.parquet", as_parquet(text=TEXTS)[:-9], "cannot be read as Parquet"),
    ],
    ids=range(7),
)
def test_what_cannot_be_skipped(project, name, content, message):
    with pytest.raises(InputError, match=message):
        read(project, name, content, skip_bad=True)


@pytest.mark.parametrize("form", ["tar", "gztar", "zip"])
def test_an_archive_is_not_text(project, form):
    project.write("data/a.txt", CLEAN)
    archive = shutil.make_archive(project.folder / "a", form, project.folder / "data")
    with pytest.raises(InputError, match="Unpack it"):
        read(project, "a.txt", CLEAN, path=archive)


def test_source_settings(tmp_path):
    assert read(Project(tmp_path / "q"), "a.tsv", 'id\ttext\n1\t"甲"\n', quoting=True) == ["甲"]
    assert read(Project(tmp_path / "a"), "a.txt", "甲\r\n\r\n乙\r\n", document="file") == [
        "甲\n\n乙"
    ]
    assert read(
        Project(tmp_path / "b"), "wiki_00", jsonl(["甲"], "正文"), format="jsonl", text_field="正文"
    ) == ["甲"]
    assert read(
        Project(tmp_path / "c"), "a.tsv", '"甲"乙\t0\n', columns=["text", "label"], quoting=False
    ) == ['"甲"乙']
