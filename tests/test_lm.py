"""The language models. These need the extra `lm`."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from support import Project, lines, news
from zhtok.config.evaluation import Evaluation, LanguageModel
from zhtok.config.validate import validate_config
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.lm.budget import parameters, widened
from zhtok.lm.examples import Sequences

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


def random_model(settings, symbols=20):
    import torch

    from zhtok.lm.model import Transformer

    model, generator = Transformer(settings, torch.ones(symbols) / symbols), torch.Generator()
    for weight in (*model.parameters(), model.embeddings):
        torch.nn.init.normal_(weight, std=0.2, generator=generator.manual_seed(0))
    return model, torch.randint(symbols - 1, (42,), generator=generator)


@pytest.fixture
def without_bf16(monkeypatch):
    import torch

    from zhtok.lm.hardware import product_type

    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    product_type.cache_clear()
    yield
    product_type.cache_clear()


@pytest.mark.parametrize("context", [2, 7, 8])
def test_the_model_cannot_see_the_token_that_it_predicts(context, without_bf16, monkeypatch):
    from zhtok.lm import scoring

    settings = LanguageModel(context=context, width=14, layers=2, batch=30)
    model, stream = random_model(settings)
    bits = scoring.symbol_bits(model, settings, stream[:-1], stream[1:])
    assert len(bits) == 41 and bits.std() > 0.3
    monkeypatch.setitem(scoring._LOGITS, "cpu", 200)  # so that the softmax takes several chunks
    for place in (0, 1, 6, 7, 8, 23, 40):
        total = 0
        for symbol in range(20):
            changed = stream.clone()
            changed[place + 1] = symbol
            found = scoring.symbol_bits(model, settings, changed[:-1], changed[1:])
            assert found[:place] == pytest.approx(bits[:place], abs=1e-5)
            total += 2 ** -found[place]
        assert total == pytest.approx(1, abs=1e-5)  # only if no prediction depends on its answer


def test_the_bodys_update_is_that_of_pytorchs_muon():
    import torch

    from zhtok.lm.optimizer import Optimizer

    model, stream = random_model(LanguageModel(width=16, layers=2))
    ours, copies = Optimizer(model, 0.01), [each[1].detach().clone() for each in model.parameters()]
    before = [each.clone() for each in copies]
    theirs = torch.optim.Muon(copies, 0.01, 0, 0.9, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        (rows := model.rows(stream[:1])).sum().backward()
        for weight, copy in zip(model.parameters(), copies, strict=True):
            weight.grad = torch.randn(weight.shape, generator=torch.Generator().manual_seed(_))
            copy.grad = weight.grad[1].clone()
        ours.step(stream[:1], rows, 1)
        theirs.step()
    for weight, copy, start in zip(model.parameters(), copies, before, strict=True):
        assert (weight[1] - copy).norm() < 0.05 * (copy - start).norm()


def test_a_sampled_softmax_learns_the_full_distribution(without_bf16, tmp_path):
    """Of 1,500 symbols, each step sees under a tenth. Runs of odd and of even ones take turns."""
    import torch

    from zhtok.lm.scoring import symbol_bits
    from zhtok.lm.train import Training

    torch.set_num_threads(1)
    chances = 1 / np.arange(1, 751) / (1 / np.arange(1, 751)).sum()
    ids = 2 * np.random.default_rng(0).choice(750, 65_001, p=chances) + np.arange(65_001) // 500 % 2
    text = Sequences(ids[:-1], ids[1:], np.array([0, 60_000]), np.array([60_000]))
    settings = LanguageModel(layers=1, width=16, context=16, batch=8)
    training = Training(settings, text, 1500, 60_000, torch.device("cpu"))
    training.run(Job("train_lm", "test", code=""), tmp_path / "checkpoint", dict)
    held_out = torch.from_numpy(ids[60_000:])
    bits = symbol_bits(training.model, settings, held_out[:-1], held_out[1:]).mean()
    assert 0 < bits + np.log2(chances[ids[60_001:] // 2]).mean() < 0.2  # frequencies alone: 1


def test_without_a_compiler_training_is_not_compiled(tmp_path):
    program = "import torch, zhtok.lm.hardware as it; print(it.can_compile(torch.device('cpu')))"
    bare = os.environ | {"CXX": "no-such-compiler", "TORCHINDUCTOR_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=bare) == b"False\n"


def test_each_job_takes_its_own_device(tmp_path, monkeypatch):
    from zhtok.lm.hardware import take_free

    monkeypatch.chdir(tmp_path)
    assert [take_free(names) for names in (["a", "b", "c"], ["a", "b", "c"], ["b", "d"])] == [
        0,
        1,
        1,
    ]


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
    assert "model_bits_per_char" in output and "Recommended: char." in output
    assert "1 layer, width 32" in (tmp_path / "results/report.html").read_text()
    assert project.jobs_run() == set()

    # Another model to pay for changes the costs, trains nothing, and keeps the models' evidence.
    flops = int(scores(project)["char"]["flops"])
    project.config["evaluation"]["model_parameters"] = "3e9"
    assert not any(job.startswith(("train_lm", "lm_data")) for job in project.jobs_run())
    assert int(scores(project)["char"]["flops"]) == pytest.approx(10 * flops, rel=1e-3)
    assert project.table("recommendation")[0]["evidence"] == "model_bits_per_char"

    # An unfinished run on other text replaces one model, so the old tables no longer hold.
    text, (run,) = (tmp_path / "data/a.txt").read_text(), project.results("lm/char")
    project.write("data/a.txt", text + "123\n")
    project.snakemake(f"results/{run}")
    project.write("data/a.txt", text)
    assert "compare_lm" not in project.snakemake("--dry-run")


def test_a_weak_model_gains_nothing_by_hiding_real_text(project):
    arms = ["char", {"kind": "word", "size": 10}]
    project.config |= {"heldout": 0.1, "arms": arms, "lm": TINY}
    project.write("data/a.txt", lines(news(700)))
    char, word = scores(project.build("lm")).values()
    assert float(word["bits_per_char"]) > float(char["bits_per_char"])
    assert float(word["lost_text_bits_per_char"]) > 0.8 * float(word["bits_per_char"])


def test_equal_compute_is_that_of_the_users_model(tmp_path):
    project = chain_project(tmp_path, budget="compute", train_chars=20_000)
    project.config["arms"] = ["char", {"kind": "bpe", "size": 400, "byte_fallback": True}]
    project.config["evaluation"] = {"model_parameters": 1000, "embedding_width": 10}
    char, bpe = scores(project.build("lm")).values()
    for row in (char, bpe):
        size = project.tokenizer(row["arm"]).size
        assert int(row["flops"]) == 6 * (1000 + 10 * size) * int(row["train_tokens"])
        assert int(row["embedding_parameters"]) == (size + 1) * 32
    assert float(bpe["flops"]) == pytest.approx(float(char["flops"]), rel=1e-3)
    assert int(bpe["train_characters"]) < 0.7 * int(char["train_characters"]) == 14_000
    assert char["other_parameters"] == bpe["other_parameters"]


def test_equal_parameters_widen_the_body_of_a_small_vocabulary():
    settings = LanguageModel(budget="parameters")
    assert widened(settings, 32_000, 32_000) == settings
    model, _ = random_model(wide := widened(settings, 4000, 32_000), 4000)
    counted = model.embeddings.numel(), sum(each.numel() for each in model.parameters())
    assert counted == parameters(wide, 4000)
    assert sum(counted) == pytest.approx(sum(parameters(settings, 32_000)), rel=0.01)


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    from zhtok.lm import run, train

    project = chain_project(tmp_path, train_chars=10_000)
    project.config["arms"] = ["char"]
    (unbroken,) = project.build("lm").results("lm/char").values()
    steps, take_step = [], train.Training.take_step

    def dying(*arguments):
        steps.append(arguments[-1])
        if len(steps) == 14:
            raise KeyboardInterrupt
        take_step(*arguments)

    monkeypatch.setattr(train.Training, "take_step", dying)
    monkeypatch.setattr(train, "CHECKPOINT_SECONDS", 0)
    monkeypatch.chdir(tmp_path)
    (data,) = items_in([tmp_path / "zhtok-work/lm_data/char.list"])
    arguments = (
        Job("train_lm", "test", code=""),
        validate_config(project.config).lm,
        Evaluation(),
        data,
        [],
    )
    with pytest.raises(KeyboardInterrupt):
        run.train_run(*arguments)
    assert run.train_run(*arguments) == json.loads(unbroken)
    assert steps[12:16] == [12, 13, 13, 14]

    # Scores outlive a config that leaves them out, though the report no longer shows them.
    scores_before, project.config["lm"] = project.table("lm"), {}
    assert "language models' scores" in project.build("all").output
    assert project.table("lm") == scores_before and project.results("lm/char")
    assert "Language models" not in (tmp_path / "results/report.html").read_text()
