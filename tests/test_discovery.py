"""Which files a source names, and in what order."""

import re

import pytest

from corpus_files import EVERY_CHARACTER, read_by_workflow
from support import jsonl
from zhtok.errors import InputError


def test_labelled_text_needs_a_format_with_fields(project):
    project.write("data/a.txt", "你好")
    project.config["labelled"] = "data/a.txt"
    with pytest.raises(InputError, match=r"cannot be text.*`format:` of jsonl, json, csv"):
        project.build("all", "--dry-run")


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
    assert read_by_workflow(project, ".hidden.txt", "not read") == names
    assert ": data/.hidden.txt, data/README.md, data/gold.conllu, data/link. " in project.output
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
        assert not re.search(r"not read.*[:,] x", project.output)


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
        project.build("all", "--dry-run")
