"""Cutting a corpus into pieces, jobs and splits, at any size."""

import gzip
import hashlib
import resource
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_files import as_parquet, read, read_by_workflow, table
from support import SMALL_ARMS, Project, jsonl, lines, news, trained
from zhtok.config.sources import Source
from zhtok.config.validate import validate_config
from zhtok.corpus import discover, packed_text, spans
from zhtok.corpus.formats.blocks import pieces_of
from zhtok.corpus.listing import read_listing
from zhtok.corpus.piece_arrays import load_rejected, load_texts
from zhtok.corpus.read import read_batch
from zhtok.files import read_json
from zhtok.jobs.job import Job
from zhtok.text.arrays import Texts
from zhtok.workflow.batches import list_sources
from zhtok.workflow.digests import DigestCache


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


def group_of(path, **source):
    source = Source(path=str(path), format="text", **source)
    return discover.group_files(0, source, discover.find_files(source)[0])[0]


@settings(max_examples=300)
@given(st.text("甲a\n\r\ufeff", max_size=60), st.integers(1, 12), st.integers(1, 30))
def test_the_spans_of_a_file_have_the_pieces_of_the_whole(tmp_path_factory, text, size, job_bytes):
    def pieces(groups):
        found = (piece for group in groups for piece in pieces_of(group, size))
        return [(name, [each.identity for each in blocks]) for name, blocks in found]

    (path := tmp_path_factory.getbasetemp() / "spans.txt").write_bytes(f"{text}末".encode())
    whole, (digest, marks) = group_of(path), spans.survey(path, size)
    assert digest == hashlib.sha256(path.read_bytes()).hexdigest()
    assert pieces(spans.split_group(whole, marks, job_bytes)) == pieces([whole])
    assert len(marks) == len(pieces([whole]))


def test_a_file_that_must_be_read_from_its_start_has_no_spans(project):
    def is_split(content, **source):
        group = group_of(project.write("a", content), **source)
        return spans.has_plain_lines(group.files[0], group.source)

    assert is_split("甲\n")
    assert not is_split(gzip.compress(b"a\n")) and not is_split("甲\n", document="paragraph")
    assert not is_split("甲\n".encode("gb18030"), encoding="gb18030")


def test_large_files_are_read_by_several_jobs_which_name_the_right_lines(project):
    texts = [f"第{number}篇" * 20 for number in range(80)]
    project.write("data/a.json", jsonl(texts[:40]) + "{\n")
    project.write("data/b.parquet", as_parquet(text=[*texts[40:], None]))
    config = validate_config({"corpus": {"path": "data", "skip_bad": True}})
    config, pieces = replace(config, piece_bytes=500, job_bytes=2000), []
    with chdir(project.folder):
        listed = list_sources(Path(), config.corpus, "corpus", config, DigestCache(Path("cache")))
        for path, content in listed.items():
            path.write_bytes(content)
        for batch in (batches := read_json(Path("batches.json"))):
            groups = read_listing(Path(f"{batch['name']}.json"))
            pieces += read_batch(Job("read", "", ""), groups, config.piece_bytes, 0, None)
        pieces.sort(key=lambda piece: piece["name"])
        assert [text for piece in pieces for text in load_texts(piece, "train").strings()] == texts
        rejected = [row[:2] for piece in pieces for row in load_rejected(piece)]
    assert rejected == [["a.json", 41], ["b.parquet", 41]]
    assert max(batch["text_size"] for batch in batches) <= config.job_bytes + 3


@given(
    st.lists(st.integers(0, 0x10FFFF) | st.integers(0xFFFE, 0x10000), max_size=400),
    st.integers(1, 70),
)
def test_packed_text_comes_back(code_points, repeats):
    chars = np.repeat(np.array(code_points, np.uint32), repeats)
    assert packed_text.unpack(packed_text.pack(chars)).tolist() == chars.tolist()
    counted = packed_text.count_characters(chars).tolist()
    assert counted == list(map(list, Counter(chars.tolist()).items()))


def test_chinese_is_packed_in_under_two_bytes_a_character():
    chars = Texts.of(news(3000)).chars
    assert sum(part.nbytes for part in packed_text.pack(chars)) < 1.8 * len(chars)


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
        assert (len(list(project.folder.glob("zhtok-work/logs/read/*"))) > 1) == bool(sizes)
        outcomes.append(
            (project.results("vocab"), project.ids("word"), project.ids("bpe", "heldout"))
        )
    assert outcomes[0] == outcomes[1]
