"""Corpus files as people have them."""

import bz2
import csv
import gzip
import io
import lzma
import resource
import shutil
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from xopen import xopen

from support import SMALL_ARMS, Project, jsonl, lines, news, trained
from zhtok.corpus import discover
from zhtok.errors import InputError

TEXTS = ["你好，世界", ' 他说"好", 然后;走了 ', "=1+1", "NA", "007"]
CLEAN = lines(TEXTS).encode()
EVERY_CHARACTER = {"name": "char", "min_count": 1}


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), content := io.BytesIO(), row_group_size=2)
    return content.getvalue()


def read(project, name, content, **source):
    project.write(f"data/{name}", content)
    project.config |= {
        "corpus": [{"path": "data", **source}],
        "heldout": 0,
        "arms": [EVERY_CHARACTER],
    }
    return project.build().documents()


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
    ("a.jsonl", jsonl(["甲", None, "丙"]), r"line 2: 'text' is null.*\['text'\]"),
    ("a.jsonl", jsonl(["甲", ["乙"], "丙"]), r"line 2: 'text' is a list.*\['text'\]"),
    ("a.jsonl", jsonl(["甲"]) + '["乙"]\n' + jsonl(["丙"]), "line 2: not a JSON object"),
    ("a.txt", "甲\n".encode() + b"\xe4\xb9\n" + "丙\n".encode(), "line 2: not valid utf-8"),
    ("a.csv", "id,text\n1,甲\n2,乙,丁\n3,丙\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "text,tag\n甲,\n乙,丁,\n丙,\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "id,text,\n1,甲\n2,乙,丁\n3,丙\n", "line 3: 3 cells under 2 columns"),
    ("a.csv", "id,text\n1,甲\n2\n3,丙\n", "line 3: 1 cells under 2 columns"),
    ("a.tsv", 'id\ttext\n1\t甲\n2\t"乙"丁\n3\t丙\n', "line 3: bad quoting.*quoting: false"),
    ("a.parquet", as_parquet(text=["甲", None, "丙"]), "row 2: not text"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"), BAD_RECORDS, ids=[case[2] for case in BAD_RECORDS]
)
def test_a_bad_record_stops_the_run_or_is_listed(project, name, content, message):
    with pytest.raises(InputError, match=f"data/{name}, {message}"):
        read(project, name, content)
    assert read(project, name, content, skip_bad=True) == ["甲", "丙"]
    (rejected,), (account,) = project.table("rejected"), project.table("corpus")
    assert (rejected["file"], rejected["line"]) == (name, message.split(":")[0].split()[1])
    assert (account["records"], account["kept"], account["rejected"]) == ("3", "2", "1")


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
    project.config["corpus"] = shutil.make_archive(
        project.folder / "a", form, project.folder / "data"
    )
    with pytest.raises(InputError, match="Unpack it"):
        project.build()


def test_labelled_text_needs_a_format_with_fields(project):
    project.write("data/a.txt", CLEAN)
    project.config["labelled"] = "data/a.txt"
    with pytest.raises(InputError, match=r"cannot be text.*`format:` of jsonl, csv, tsv"):
        project.plan()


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


def test_each_file_is_read_once_and_shards_sort_in_corpus_order(project):
    names = [
        "a/x.txt",
        "a b/x.txt",
        "a+x.txt",
        "a.txt",
        "a.txt.txt",
        "b/x.txt",
        "{x}$(id).txt",
        "语料 (2).txt",
        "语料.txt",
        *("长" * 80 + f"{number}.txt" for number in range(5)),
    ]
    for name in names:
        project.write(f"data/{name}", name)
    (project.folder / "data/link").symlink_to("a")
    project.write("data/README.md", "not read")
    project.write("data/gold.conllu", "not read")
    assert read(project, ".hidden.txt", "not read") == names
    assert project.unread == ["data/.hidden.txt", "data/README.md", "data/gold.conllu", "data/link"]
    sizes = [
        path.stat().st_size // 2
        for path in sorted(project.folder.glob("results/shards/char/train/*.bin"))
    ]
    assert sizes == list(map(len, names))


def test_globs_and_a_corpus_that_holds_the_results(project):
    for name in ("x/a.txt", "x/y/b.txt", "c.jsonl"):
        project.write(name, jsonl([name]) if "json" in name else name)
    project.config |= {"corpus": "**/*.txt", "heldout": 0, "arms": [EVERY_CHARACTER]}
    assert project.build().documents() == ["x/a.txt", "x/y/b.txt"]
    for pattern in (".", "**/*"):
        project.config["corpus"] = pattern
        assert project.build().documents() == ["c.jsonl", "x/a.txt", "x/y/b.txt"]
        assert not [name for name in project.unread if name.startswith("x")]


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ("data/*.jsonl", "no file matches"),
        ("absent", "no file matches"),
        ("data", "is empty"),
        ("docs", "a.pdf"),
        ("docs/a.conllu", "cannot be conllu"),
        ("results/a.txt", "runs write to this folder"),
    ],
)
def test_nothing_to_read_is_refused_before_any_job(project, corpus, message):
    project.write("data/a.txt", "\ufeff\n \n")
    project.write("docs/a.pdf", "%PDF")
    project.write("docs/a.conllu", "# text")
    project.config["corpus"] = corpus
    with pytest.raises(InputError, match=message):
        project.plan()


def test_jobs_follow_size_and_not_the_number_of_files(project):
    texts = [f"第{number}篇" for number in range(2000)]
    for number, text in enumerate(texts):
        project.write(f"data/{number:04}.txt", text)
    assert read(project, "0000.txt", texts[0]) == texts
    assert [name for rule, name in project.plan().jobs if rule in ("read", "encode")] == [
        "text0",
        "char.text0.0",
    ]
    assert (
        len(list(project.folder.glob("results/shards/char/train/*.bin")))
        < discover.FILES_BEFORE_SHARING + 20
    )


def test_one_compressed_file_spreads_over_jobs(project):
    project.config |= {"piece_bytes": 10_000, "job_bytes": 50_000}
    assert read(project, "a.txt.gz", gzip.compress(lines(news(400)).encode())) == news(400)
    assert sum(rule == "encode" for rule, _ in project.plan().jobs) > 2


@pytest.mark.parametrize("unit", ["哈", "中华人民共和国研究生命的起源他说"])
def test_one_huge_line(tmp_path, unit):
    text = unit * (2_000_000 // len(unit))  # quadratic work would never end
    project = trained(tmp_path, [text], {"kind": "bpe", "size": 30}, "wordfb")
    assert project.documents("bpe") == project.documents("wordfb") == [text]


def test_a_document_over_the_limit_is_refused_under_a_memory_cap(project):
    project.write(
        "data/a.txt.gz", gzip.compress(b"ok\n") + gzip.compress(b"a" * 2**24) * 512
    )  # 8 GiB
    program = "import support; support.Project('.', arms=['char']).build()"
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=project.folder,
        capture_output=True,
        text=True,
        env={"PYTHONPATH": str(project.root / "tests"), "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )
    assert "a.txt.gz, line 2: a document is over the limit of 256 MiB" in done.stderr


def test_equal_documents_fall_on_one_side_and_can_be_dropped(project):
    texts = news(200)
    project.write("data/a.txt", lines([*texts[:150], "", *texts[:20]]))
    project.write("data/b.jsonl", jsonl(texts[100:]))
    project.config |= {"heldout": 0.3, "piece_bytes": 20_000, "job_bytes": 60_000}
    project.config["arms"] = [{"name": "char", "kind": "bpe", "size": 3000, "byte_fallback": True}]
    train, heldout = project.build().documents(), project.documents(split="heldout")
    assert set(train).isdisjoint(heldout) and 0.2 < len(set(heldout)) / len(texts) < 0.4
    project.config["deduplicate"] = True
    assert project.build().documents() == list(dict.fromkeys(train))
    assert project.documents(split="heldout") == list(dict.fromkeys(heldout))
    (account,) = project.table("corpus")
    assert [int(account[name]) for name in ("kept", "blank", "duplicate", "rejected")] == [
        len(texts),
        1,
        70,
        0,
    ]
    assert int(account["records"]) == len(texts) + 71


@settings(max_examples=60)
@given(
    st.lists(st.text('甲乙𠮷a ",;\t\n\u2028\x0b', max_size=12), max_size=12).map(
        lambda texts: [*texts, "末"]
    ),
    st.sampled_from(["txt", "jsonl", "csv", "parquet"]),
    st.sampled_from(["utf-8", "gb18030", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 60),
)
def test_any_piece_size_gives_the_same_documents(
    tmp_path_factory, texts, form, encoding, line_end, size
):
    if form == "parquet":
        content = as_parquet(text=texts)
    else:
        saved = {
            "txt": lines(texts),
            "jsonl": jsonl(texts),
            "csv": table([ROWS[0], *enumerate(texts)], lineterminator="\n"),
        }
        content = saved[form].replace("\n", line_end).encode(encoding)
    expected = lines(texts).split("\n") if form == "txt" else texts
    project = Project(tmp_path_factory.mktemp("pieces"), piece_bytes=size)
    assert read(project, f"a.{form}", content, encoding=encoding) == [
        text for text in expected if text.strip()
    ]


@settings(max_examples=4)
@given(st.integers(2000, 60_000), st.integers(10_000, 90_000), st.integers(1, 3))
def test_any_piece_size_gives_the_same_vocabularies(
    tmp_path_factory, piece_bytes, job_bytes, threads
):
    outcomes = []
    for sizes in ({}, {"piece_bytes": piece_bytes, "job_bytes": job_bytes}):
        arms = [*SMALL_ARMS, {"name": "sampled", "kind": "bpe", "size": 2000, "sample_chars": 9000}]
        project = Project(tmp_path_factory.mktemp("sizes"), arms=arms, heldout=0.1, **sizes)
        project.write("data/a.txt", lines(news(250)))
        project.build(threads=threads if sizes else 1)
        outcomes.append(
            (project.results("vocab"), project.ids("word"), project.ids("bpe", "heldout"))
        )
    assert outcomes[0] == outcomes[1]
