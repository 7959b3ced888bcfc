"""Snakemake's own features see the real files."""

import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, clean_results, lines, news, run_zhtok
from test_docs import blocks


def fixed_names(project):
    """The results, but for shards and hidden records."""
    files = (name for name, content in project.results().items() if content is not False)
    return {f"results/{name}" for name in files if not re.search(r"^\.|\.(bin|idx)$", name)}


def test_every_result_with_a_fixed_name_is_an_output(compared, tmp_path):
    copy = type(compared)(shutil.copytree(compared.folder, tmp_path / "copy"), **compared.config)
    rows = [line.split("\t") for line in copy.snakemake("--summary").splitlines()]
    outputs = {row[0]: row for row in rows if row[0].startswith("results/")}
    assert set(outputs) == fixed_names(copy)
    assert {row[-1] for row in outputs.values()} == {"no update"}


def test_one_file_is_a_target(done):
    done.config["arms"] = ["char", "bpe8k"]
    jobs = done.jobs_run("results/vocab/bpe8k/tokenizer.json")
    assert {job.partition("/")[0] for job in jobs} == {"learn_merges", "vocab", "tokenizer_json"}
    assert "vocab/bpe8k/tokenizer.json" in done.results()


def test_the_graph_and_the_reasons(done):
    graph = done.snakemake("--rulegraph")
    number = {name: node for node, name in re.findall(r'(\d+)\[label = "(\w+)"', graph)}
    for edge in ("read segment", "segment learn_merges", "vocab encode", "list_shards measure"):
        assert " -> ".join(map(number.get, edge.split())) in graph
    done.write("data/c.txt", lines(news(140, 1000)))
    reasons = done.snakemake("--dry-run")
    assert re.search("reason: Updated input files: .*zhtok-work/listings/corpus/0-1.json", reasons)


def test_touch_takes_the_results_as_they_are(done):
    before = done.results()
    done.write("data/c.txt", lines(news(140, 1000)))
    done.snakemake("results/vocab/char/arm.json", "--touch")
    assert done.jobs_run("results/vocab/char/arm.json") == set()
    assert done.results("vocab").items() < before.items()


def test_without_hooks_the_shards_are_current(done):
    done.write("data/c.txt", lines(news(140, 1000)))
    assert done.build("shards", "--no-hooks").results() == clean_results(done)


def test_a_report_and_deleting_all_output(done):
    done.snakemake("--report", "snakemake.html")
    assert "summary.png" in (done.folder / "snakemake.html").read_text()
    before = done.results()
    done.snakemake("--delete-all-output")
    assert fixed_names(done) == set()
    run_zhtok(done, "clean")
    assert done.results("shards") == {}
    assert done.build("all").results() == before


@pytest.mark.parametrize("renaming", [" as zhtok_*", ""])
def test_a_users_rule_reruns_exactly_when_the_shards_change(project, renaming):
    (snakefile,) = blocks("docs/module.md", "snakemake")
    snakefile = snakefile.replace("../zhtok", str(ROOT)).replace(" as zhtok_*", renaming)
    project.write("Snakefile", snakefile)
    project.write("train.py", "import sys; print('training'); open(sys.argv[-1], 'w')")
    project.write("data/a.txt", lines(news(40)))

    def trains(*arguments):
        command = [sys.executable, "-m", "snakemake", "--cores", "2", *arguments]
        done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return "training" in done.stdout

    assert trains()
    if renaming:
        shutil.rmtree(project.folder / "zhtok-work")  # the shards come out the same
        assert not trains()
    else:
        shutil.rmtree(project.folder / ".snakemake")
        assert not trains()
    project.write("data/a.txt", lines(news(41)))
    assert trains()
