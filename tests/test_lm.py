"""The language models. These need the extra `lm`."""

import json
import math

import numpy as np
import pytest

from support import Project, lines, news
from zhtok.config.evaluation import LanguageModel
from zhtok.config.validate import validate_config
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in

pytestmark = pytest.mark.lm
TINY = {"train_chars": 60_000, "seeds": [1], "layers": 1, "width": 32, "context": 32, "batch": 8}


def chain_project(folder, **lm):
    """Each of eight digits is followed by one of two others: one bit a character."""
    rng = np.random.default_rng(0)
    walks = np.cumsum(rng.choice([1, 3], (400, 200)), axis=1) % 8
    project = Project(folder, heldout=0.1, arms=["char", "charfold"], lm=TINY | lm)
    project.write("data/a.txt", lines("".join(map(str, walk)) for walk in walks))
    return project


def scores(project):
    return {row["arm"]: row for row in project.table("lm")}


def random_model(settings):
    import torch

    from zhtok.lm.model import Transformer

    model = Transformer(settings, 20)
    model.initialize(0, torch.ones(20))
    return model, torch.randint(19, (41,), generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("context", [2, 7, 8])
def test_the_model_cannot_see_the_token_that_it_predicts(context):
    from zhtok.lm.scoring import symbol_bits

    settings = LanguageModel(context=context, width=16, batch=3)
    model, stream = random_model(settings)
    bits = symbol_bits(model, settings, stream, 19)
    assert len(bits) == len(stream)
    for place in (0, 1, 6, 7, 8, 23, 40):
        total = 0
        for symbol in range(20):
            changed = stream.clone()
            changed[place] = symbol
            found = symbol_bits(model, settings, changed, 19)
            assert found[:place].tolist() == pytest.approx(bits[:place].tolist(), abs=1e-6)
            total += 2 ** -found[place].item()
        assert total == pytest.approx(1, abs=1e-5)  # only if no prediction depends on its answer


def test_known_entropy_is_reached_and_hiding_text_gains_nothing(tmp_path):
    project = chain_project(tmp_path)
    project.config["evaluation"] = {"train_chars": TINY["train_chars"]}  # the same repeats
    output = project.snakemake("lm")
    # Beside the walk's bit: the first digit, and an end that a short context cannot foresee.
    entropy = 1 + math.log2(200 * math.e) / 200
    bits = {arm: float(row["bits_per_char"]) for arm, row in scores(project).items()}
    assert 1 < bits["char"] < entropy + 0.08 < bits["charfold"]
    # Its ids alone are all but free.
    assert bits["charfold"] - float(scores(project)["charfold"]["lost_text_bits_per_char"]) < 0.1

    kept = len(project.ids("char", "heldout")) - int(project.summary("repeated_documents")["char"])
    assert kept > 20 and int(scores(project)["char"]["scored_tokens"]) == kept * 201
    assert {row["train_characters"] for row in project.table("lm")} == {"60000"}
    assert "lm.csv" in output
    page = (tmp_path / "results/report.html").read_text()
    assert "names no winner" in page and "1 layers, width 32" in page
    assert project.jobs_run() == set()


def test_a_weak_model_gains_nothing_by_hiding_real_text(project):
    arms = ["char", {"kind": "word", "size": 10}]
    project.config |= {"heldout": 0.1, "arms": arms, "lm": TINY}
    project.write("data/a.txt", lines(news(700)))
    char, word = scores(project.build("lm")).values()
    assert float(word["bits_per_char"]) > float(char["bits_per_char"])
    assert float(word["lost_text_bits_per_char"]) > 0.8 * float(word["bits_per_char"])


def test_equal_compute_counts_the_output_layer(tmp_path):
    project = chain_project(tmp_path, budget="compute", train_chars=20_000)
    project.config["arms"] = ["char", {"kind": "bpe", "size": 400, "byte_fallback": True}]
    char, bpe = scores(project.build("lm")).values()
    assert float(bpe["flops"]) == pytest.approx(float(char["flops"]), rel=1e-3)
    assert int(bpe["train_characters"]) < 0.7 * int(char["train_characters"]) == 14_000
    assert char["other_parameters"] == bpe["other_parameters"]
    assert int(bpe["embedding_parameters"]) == (project.tokenizer("bpe").size + 1) * 33


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    from zhtok.lm import train

    project = chain_project(tmp_path, train_chars=10_000)
    project.config["arms"] = ["char"]
    (unbroken,) = project.build("lm").results("lm/char").values()
    steps, take_step = [], train._take_step

    def dying(*arguments):
        steps.append(arguments[-1])
        if len(steps) == 14:
            raise KeyboardInterrupt
        take_step(*arguments)

    monkeypatch.setattr(train, "_take_step", dying)
    monkeypatch.setattr(train, "CHECKPOINT_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    (data,) = items_in([tmp_path / "zhtok-work/lm_data/char.list"])
    arguments = Job("train_lm", "test", code=""), validate_config(project.config).lm, data, []
    with pytest.raises(KeyboardInterrupt):
        train.train_run(*arguments)
    assert train.train_run(*arguments) == json.loads(unbroken)
    assert steps[12:16] == [12, 13, 13, 14]

    # Scores outlive a config that leaves them out, though the report no longer shows them.
    scores_before, project.config["lm"] = project.table("lm"), {}
    assert "language models' scores" in project.build("all").output
    assert project.table("lm") == scores_before and project.results("lm/char")
    assert "Language models" not in (tmp_path / "results/report.html").read_text()
