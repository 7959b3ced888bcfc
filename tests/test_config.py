"""The config's checks, and what a run says on the terminal."""

import dataclasses
import fcntl
import re

import pytest
import yaml

from support import ROOT, lines, news
from zhtok import config as model
from zhtok.arms.kinds import KINDS, kind_module
from zhtok.errors import InputError
from zhtok.workflow.validate import validate_arms, validate_config


def arms_of(config):
    return validate_arms(validate_config(config))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "arms: [chr]",
            "unknown arm. Did you mean char.*char, bpe8k, bpe32k, word50k, wordfb, charfold",
        ),
        (
            "arms: [{name: x, kind: bpe, sise: 9}]",
            "arms.x.sise: unknown key. Did you mean size.*byte_fallback",
        ),
        ("arms: [{name: x, kind: bp}]", "unknown kind.*bpe, char, pretrained, unigram, word"),
        ("arms: [{name: ../x, kind: char}]", "name: String should match"),
        ("arms: [char, {name: Char, kind: char}]", "two arms are named"),
        ("arms: [openai-community/gpt2]", "kind: pretrained, source: openai-community/gpt2"),
        ("arms: []", "is empty"),
        ("corpos: data", "config.corpos: unknown key. Did you mean corpus"),
        (
            "corpus: [{path: a, encodng: gbk}]",
            r"corpus\[0\].encodng: unknown key. Did you mean encoding",
        ),
        ("corpus: {path: a, encoding: ansi}", "unknown encoding 'ansi'"),
        ("corpus: [{path: a, name: x}, {path: b, name: x}]", "the name 'x' is taken"),
        ("heldout: 2", "heldout: Input should be less than 1"),
        ("lm: {layer: 2}", "lm.layer: unknown key. Did you mean layers"),
        ("exports: [{format: parquet, arms: [bpe]}]", "no arm 'bpe'"),
        ("vocab_from: results/vocab", "Copy it"),
        (
            "records: {labels: [y], unweighted: [{field: 109_14, ids: a, default: 1}]}",
            "Put it in quotes.*10914",
        ),
    ],
)
def test_a_wrong_config_is_refused_with_the_valid_choices(text, message):
    with pytest.raises(InputError, match=message):
        arms_of(yaml.safe_load(text))


def test_shorthands():
    assert [arm.name for arm in arms_of({"arms": "char,bpe8k"})] == ["char", "bpe8k"]
    swept = arms_of({"arms": [{"kind": "bpe", "size": ["4000", "9000"]}]})
    assert [(arm.name, arm.size) for arm in swept] == [("bpe-4000", 4000), ("bpe-9000", 9000)]
    sources = validate_config({"corpus": ["a/news/*.txt", "b/news/*.txt", "law/*.txt"]}).corpus
    assert [source.name for source in sources] == ["a/news/*.txt", "b/news/*.txt", "law"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_are_valid_with_their_examples_too(path):
    examples = re.sub(r"(?m)^( *)# ( *- .*|[a-z_]+:( .*)?)$", r"\1\2", path.read_text())
    for text in (path.read_text(), re.sub("vocab_from: .*", "", examples)):
        assert arms_of(yaml.safe_load(text))


def test_every_key_is_documented():
    sections = [
        each
        for each in vars(model).values()
        if isinstance(each, type) and issubclass(each, model.Section)
    ]
    keys = {
        field.name
        for each in sections + [kind_module(kind).Options for kind in KINDS]
        for field in dataclasses.fields(each)
    }
    assert keys - set(re.findall(r"`(\w+)`", (ROOT / "config/README.md").read_text())) == set()


def test_a_wrong_config_stops_before_any_job(project):
    project.config["arms"] = ["chr"]
    output = project.snakemake(fails=True)
    assert "zhtok: config.arms.chr: unknown arm" in output and "Traceback" not in output
    assert not (project.folder / "results").exists()


def test_a_target_of_no_arm_is_refused(project):
    project.write("data/a.txt", "你好")
    output = project.snakemake("results/vocab/nope/vocab.json", fails=True)
    assert "no job 'nope'" in output and "Traceback" not in output


def test_bad_input_is_one_message_on_the_terminal(project):
    project.write("data/a.jsonl", '{"text": "好"}\n{"body": "坏"}\n')
    project.write("data/notes.docx", "")
    output = project.snakemake("shards", fails=True)
    assert output.count("data/a.jsonl, line 2: no field 'text'") == 1 and "Traceback" not in output
    assert "data/notes.docx" in output


def test_a_run_ends_with_the_summary(project):
    project.write("data/a.txt", lines(news(100)))
    project.config |= {"arms": ["char"], "heldout": 0.2}
    project.build("metrics")
    output = project.snakemake()
    assert re.search(rf"char +{project.tokenizer('char').size:,} +1.000", output)
    assert str(project.folder / "results/report.html") in output


def test_two_runs_do_not_share_a_folder(project):
    project.write("data/a.txt", "你好")
    with project.write("zhtok-work/lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is at work" in project.snakemake("shards", fails=True)
