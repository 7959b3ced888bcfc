"""The config's checks, and what a run says on the terminal."""

import dataclasses
import fcntl
import re

import pytest
import yaml

from support import ROOT, lines, news
from zhtok import config as model
from zhtok.arms.kinds import KINDS, kind_module
from zhtok.config.validate import validate_arms, validate_config
from zhtok.errors import InputError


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
        (
            "arms: [{name: x, kind: bp}]",
            "unknown kind.*bpe, bytebpe, char, extend, pretrained, subchar, unigram, word",
        ),
        ("arms: [{name: ../x, kind: char}]", "name: String should match"),
        ("arms: [char, {name: Char, kind: char}]", "two arms are named"),
        ("arms: [openai-community/gpt2]", "kind: pretrained, source: openai-community/gpt2"),
        ("arms: [{kind: bytebpe, size: 300, split: qwen2}]", "one of qwen, llama3"),
        ("arms: [{kind: bytebpe, size: 300, split: {regex: '(a'}}]", "no valid regex"),
        ("arms: [{kind: bytebpe, size: 300, reserved: 50}]", "256 bytes and 53 special"),
        ("arms: [{kind: bytebpe, size: 300, bos_token: <s>}]", "list it under special_tokens"),
        ("arms: [{kind: pretrained, source: a.tiktoken}]", "add `split: qwen`"),
        ("shards: [bpe]", "shards: no arm 'bpe'"),
        ("{shards: [], exports: [{format: blend, arms: [char]}]}", "no shards for the arm 'char'"),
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
    text = path.read_text()
    shown = yaml.safe_load(re.sub(r"(?m)^( *)# ( *- .*|[a-z_]+:( .*)?)$", r"\1\2", text))
    assert (shown != yaml.safe_load(text)) == bool(re.search(r"(?m)^ *# [a-z_]+: ", text))
    shown.pop("vocab_from", None)
    for config in (yaml.safe_load(text), shown):
        assert arms_of(config)


def documented_keys():
    """By heading, the keys in the config page's tables. An arm's option goes with its kinds."""
    found = {}
    for part in (ROOT / "config/README.md").read_text().split("\n## ")[1:]:
        heading, rows = part.partition("\n")[0], re.findall(r"(?m)^\| (.*?) \| (.*?) \|", part)
        for first, second in rows:
            for name in first.split(", ") if heading == "Arms" else [heading]:
                keys = re.findall(r"`(\w+)`", second if heading == "Arms" else first)
                found.setdefault(name, set()).update(keys)
    return found


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        ("Top level", model.Config),
        ("Sources", model.LabelledSource),
        ("`evaluation`", model.Evaluation),
        ("`exports`", model.Export),
        ("`lm`", model.LanguageModel),
        ("`records`", model.Records),
        *((kind, kind_module(kind).Options) for kind in KINDS),
    ],
)
def test_the_config_page_has_every_key_and_no_other(heading, section):
    assert documented_keys()[heading] == {field.name for field in dataclasses.fields(section)}


def test_a_wrong_config_stops_before_any_job(project):
    project.config["arms"] = ["chr"]
    output = project.snakemake(fails=True)
    assert "zhtok: config.arms.chr: unknown arm" in output and "Traceback" not in output
    assert not (project.folder / "results").exists()


def test_a_target_of_no_arm_is_refused(project):
    project.write("data/a.txt", "你好")
    output = project.snakemake("results/vocab/nope/vocab.json", fails=True)
    assert (
        "No rule to produce results/vocab/nope/vocab.json" in output and "Traceback" not in output
    )


def test_bad_input_is_one_message_on_the_terminal(project):
    project.write("data/a.jsonl", '{"text": "好"}\n{"body": "坏"}\n')
    project.write("data/notes.docx", "")
    output = project.snakemake("shards", fails=True)
    assert output.count("data/a.jsonl, line 2: no field 'text'") == 1 and "Traceback" not in output
    assert "data/notes.docx" in output and "Error" not in output
    assert output.splitlines()[-1].startswith("zhtok: data/a.jsonl, line 2")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            {"exports": {"format": "parquet", "window": 8, "arms": ["charfold"]}},
            r"charfold has no \[CLS\]",
        ),
        ({"labelled": {"path": "labels.csv", "label_field": "class"}}, "no field 'class'"),
        ({"exports": {"format": "blend", "arms": ["charfold"]}}, "charfold has no .* end token"),
        ({"exports": {"format": "gguf", "arms": ["bpe8k"]}}, "bpe8k is not plain byte-level"),
        ({"labelled": "labels.jsonl"}, "no field 'label'"),
    ],
)
def test_what_the_config_reveals_stops_before_any_job(project, config, message):
    project.write("data/a.txt", "你好")
    project.write("labels.csv", "text,label\n好,1\n")
    project.write("labels.jsonl", '{"text": "好"}')
    project.config |= config
    with pytest.raises(InputError, match=message):
        project.build("all")
    assert not (project.folder / "zhtok-work/logs").exists()


def test_a_run_ends_with_the_summary(project):
    project.write("data/a.txt", lines(news(100)))
    project.config |= {"arms": ["char"], "heldout": 0.2}
    output = project.snakemake()
    assert len(output.splitlines()) < 30 and "jobid" not in output
    assert "jobid" in max(project.folder.glob(".snakemake/log/*")).read_text()
    assert re.search(rf"char +{project.tokenizer('char').size:,} +1.000", output)
    assert str(project.folder / "results/report.html") in output


def test_two_runs_do_not_share_a_folder(project):
    project.write("data/a.txt", "你好")
    with project.write("zhtok-work/lock", "").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another run is at work" in project.snakemake("shards", fails=True)
