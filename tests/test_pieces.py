"""Cutting a corpus into pieces, jobs and splits, at any size."""

import gzip
import resource
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_files import as_parquet, read, read_by_workflow, table
from support import SMALL_ARMS, Project, jsonl, lines, news, trained
from zhtok.corpus import discover


def test_jobs_follow_size_and_not_the_number_of_files(project):
    texts = [f"第{number}篇" for number in range(2000)]
    for number, text in enumerate(texts):
        project.write(f"data/{number:04}.txt", text)
    assert read_by_workflow(project, "0000.txt", texts[0]) == texts
    assert [
        len(list(project.folder.glob(f"zhtok-work/logs/{rule}/*"))) for rule in ("read", "encode")
    ] == [1, 1]
    assert (
        len(list(project.folder.glob("results/shards/char/train/*.bin")))
        < discover.FILES_BEFORE_SHARING + 20
    )


def test_one_compressed_file_spreads_over_jobs(project):
    project.config |= {"piece_bytes": 10_000, "job_bytes": 50_000}
    assert read_by_workflow(project, "a.txt.gz", gzip.compress(lines(news(400)).encode())) == news(
        400
    )
    assert len(list(project.folder.glob("zhtok-work/logs/encode/*"))) > 2


@pytest.mark.parametrize("unit", ["哈", "中华人民共和国研究生命的起源他说"])
def test_one_huge_line(tmp_path, unit):
    text = unit * (2_000_000 // len(unit))  # quadratic work would never end
    project = trained(tmp_path, [text], {"kind": "bpe", "size": 30}, "wordfb")
    assert project.documents("bpe") == project.documents("wordfb") == [text]


def test_a_document_over_the_limit_is_refused_under_a_memory_cap(project):
    project.write(
        "data/a.txt.gz", gzip.compress(b"ok\n") + gzip.compress(b"a" * 2**24) * 512
    )  # 8 GiB
    program = "import corpus_files, support; corpus_files.read(support.Project('.'), 'b.txt', 'b')"
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=project.folder,
        capture_output=True,
        text=True,
        env={"PYTHONPATH": str(project.root / "tests"), "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)),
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
            "csv": table([["id", "text"], *enumerate(texts)], lineterminator="\n"),
        }
        content = saved[form].replace("\n", line_end).encode(encoding)
    expected = lines(texts).split("\n") if form == "txt" else texts
    project = Project(tmp_path_factory.mktemp("pieces"))
    assert read(project, f"a.{form}", content, encoding=encoding, piece_bytes=size) == [
        text for text in expected if text.strip()
    ]


def test_other_piece_sizes_give_the_same_vocabularies(tmp_path_factory):
    outcomes = []
    for sizes in ({}, {"piece_bytes": 7001, "job_bytes": 60_000}):
        arms = [*SMALL_ARMS, {"name": "sampled", "kind": "bpe", "size": 2000, "sample_chars": 9000}]
        project = Project(tmp_path_factory.mktemp("sizes"), arms=arms, heldout=0.1, **sizes)
        project.write("data/a.txt", lines(news(250)))
        project.build()
        outcomes.append(
            (project.results("vocab"), project.ids("word"), project.ids("bpe", "heldout"))
        )
    assert outcomes[0] == outcomes[1]
