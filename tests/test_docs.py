"""The docs' examples."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import (
    ROOT,
    Project,
    blocks,
    code_files,
    copy_of_checkout,
    english,
    example,
    jsonl,
    lines,
    news,
)
from test_other_readers import run_with
from zhtok.config.validate import validate_arms, validate_config

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]


def shell(project, page):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", "".join(blocks(f"docs/{page}.md", "sh"))]
    environment = os.environ | {"PATH": path}
    return subprocess.check_output(
        command, cwd=project.folder, env=environment, text=True, timeout=300
    )


@pytest.fixture(scope="session")
def built(once):
    def prepare(project):
        project.write("data/a.txt", lines(news(300)))
        project.build()

    return once("docs", {"exports": ["tiktoken"]}, prepare)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_configs_are_valid_and_links_lead_somewhere(page):
    for block in blocks(page, "yaml"):
        assert validate_arms(validate_config(yaml.safe_load(block)))
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub("[`,.]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_tokenizers_and_the_command_line(built):
    program = example("using", "encode_padded")
    subprocess.run([sys.executable, "-c", program], cwd=built.folder, check=True)
    assert "\n中国经济\n" in shell(built, "using")
    program = example("exports", "tiktoken") + "print(encoding.encode('中国经济'))"
    found = subprocess.check_output([sys.executable, "-c", program], cwd=built.folder)
    assert json.loads(found) == built.tokenizer("byte32k").encode("中国经济")


def test_freezing(built, tmp_path):
    project = Project(shutil.copytree(built.folder, tmp_path / "copy"))
    project.write("zhtok.yaml", "corpus: data/\narms: [char]\n")
    project.write("data/b.txt", lines(news(50, 1000)))
    shell(project, "updating")
    assert project.vocab("char") == built.vocab("char")
    assert project.ids("char")[: len(built.ids("char"))] == built.ids("char") != project.ids("char")


def test_a_new_kind_is_one_module_and_a_new_metric_one_function(project, tmp_path):
    project.root = copy_of_checkout(tmp_path / "checkout")
    package = project.root / "scripts/zhtok"
    (package / "arms/kinds/first.py").write_text(example("architecture", "class Options"))
    with (package / "metrics/compression.py").open("a") as file:
        file.write(example("architecture", "@metric"))
    project.write("data/a.txt", lines(news(50)))
    project.config["arms"] = [{"kind": "first", "size": 100}]
    project.snakemake("results/metrics/summary.csv")
    assert project.summary("vocab_size") == {"first": 105}
    assert project.summary("tokens_per_char") == {"first": 1}


@pytest.mark.lm
def test_a_data_loader(built):
    program = example("using", "DataLoader") + "print(len(documents) > 0)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=built.folder) == b"True\n"


@pytest.mark.install
def test_transformers(built):
    program = example("using", "mask_token_id") + "found = len(tok)"
    assert run_with(["transformers==5.27.1"], built, program) == built.tokenizer("bpe32k").size


@pytest.mark.lm
def test_from_a_mixed_corpus_to_a_training_step(project):
    project.write("data/chinese/a.txt", lines(news(200)))
    project.write("data/english/a.jsonl", jsonl(english()))
    for path in code_files():
        project.write(f"data/code/{path.name}", path.read_text())
    project.write("zhtok.yaml", blocks("docs/training.md", "yaml")[0])
    shell(project, "training")
    program = example("training", "backward") + "found = loss.item()"
    loss = run_with(["transformers==5.27.1"], project, program, with_torch=True)
    assert loss == pytest.approx(math.log(project.tokenizer("llm").size), rel=0.05)


@pytest.mark.heavy
def test_from_a_click_log_to_tensorflow(project):
    shell(project, "click-logs")
    program = example("click-logs", "parse_example") + 'found = float(batch["y"][0])'
    assert run_with(["tensorflow-cpu==2.22.1"], project, program) == 1
