"""The rule that picks an arm, on made-up scores and on a real run."""

import numpy as np
import pytest

from zhtok.config.evaluation import Evaluation
from zhtok.lm.agreement import agreement, cheap_scores
from zhtok.lm.statistics import over_seeds
from zhtok.metrics.compare import differences_of, rows_of
from zhtok.metrics.findings import Comparison, Measured, Models, Row
from zhtok.metrics.scores import Score, interval
from zhtok.report.recommendation import rank
from zhtok.report.results import Results
from zhtok.report.verdict import Verdict


def scored(metric, by_arm, noise):
    """`by_arm` has a value, or a value for each source."""
    rng, arms = np.random.default_rng(0), {}
    for arm, values in by_arm.items():
        arms[arm] = {
            (source, metric): Score(
                metric, value, source, "", noise and rng.normal(value, noise, 999)
            )
            for source, value in (values if isinstance(values, dict) else {"all": values}).items()
        }
    rows = [row for arm, scores in arms.items() for row in rows_of(arm, scores.values())]
    return rows, list(differences_of(arms))


def verdict(bits, costs=(1, 1, 1), lost=(0, 0, 0), noise=0.001, characters=10**7, models=None):
    rows, differences = scored("bits_per_char", bits, noise)
    for source in {row.source for row in rows}:
        for metric, values in (("training_flops_per_char", costs), ("lost_char_rate", lost)):
            rows += [
                Row(arm, source, metric, "", x, x, x) for arm, x in zip(bits, values, strict=False)
            ]
    arms = [Measured(arm, "char", {}, {}, {}, [], [], []) for arm in bits]
    sample = {"train_characters": characters, "is_held_out": True}
    return Verdict(
        rank(
            Results(
                Comparison(arms, rows, differences, []),
                sample,
                Evaluation(),
                [{"train_characters": characters}],
                models,
            )
        )
    )


def order(found):
    assert [row["recommended"] for row in found.table[1:]] == ["false"] * (len(found.table) - 1)
    return "".join(row["arm"] for row in found.table)


def test_a_clear_lead_wins_and_names_the_runner_up():
    found = verdict({"a": 5.5, "b": 5.0, "c": 5.2})
    assert order(found) == "bca" and found.table[0]["runner_up"] == "c"
    assert "0.200 bits behind b" in found.table[1]["reason"] and "clear lead" in found.confidence


def test_cost_is_weighed():
    assert order(verdict({"a": 5.0, "b": 5.1}, costs=(2, 1))) == "ba"
    assert order(verdict({"a": 5.0, "b": 5.3}, costs=(2, 1))) == "ab"


@pytest.mark.parametrize(("bits", "noise"), [(5.02, 0.001), (5.2, 0.2)])
def test_the_cheapest_wins_a_tie(bits, noise):
    found = verdict({"a": 5.0, "b": bits}, costs=(1.01, 1), noise=noise)
    assert order(found) == "ba" and "cannot separate it from a" in found.table[0]["reason"]


def test_the_limit_on_loss_is_absolute():
    assert order(verdict({"a": 1, "b": 5}, lost=(0.006, 0.004))) == "ba"
    found = verdict({"a": 1, "b": 5}, lost=(1, 0.9))
    assert order(found) == "ba" and found.table[0]["recommended"] == "false"
    assert "Every arm loses" in found.confidence


@pytest.mark.parametrize("little", [{"noise": None}, {"characters": 5000}])
def test_a_small_corpus_cannot_tell(little):
    found = verdict({"a": 4, "b": 5}, costs=(1.1, 1), **little)
    assert order(found) == "ba" and " to tell: " in found.confidence


def test_a_source_names_its_own_best_only_where_that_is_clear():
    a, b = {"all": 5, "x": 5, "y": 5, "z": 5}, {"all": 5.2, "x": 5.6, "y": 4.99, "z": 4.5}
    ((source, arm, why),) = verdict({"a": a, "b": b}).exceptions
    assert (source, arm) == ("z", "b") and "there a is 0.500 bits behind b" in why


def test_a_source_whose_pick_only_ties_with_its_leader_says_so():
    bits = {"a": {"all": 5, "x": 5}, "b": {"all": 6, "x": 4.5}, "c": {"all": 6, "x": 4.51}}
    ((_, arm, why),) = verdict(bits, costs=(1, 1.01, 1)).exceptions
    assert arm == "c" and "behind b" in why and "c ties with b" in why


def test_a_source_with_too_few_scored_documents_is_named():
    found = verdict({"a": {"all": 5, "news": 5}, "b": {"all": 6, "news": 6}})
    assert "Too few" not in found.confidence
    sources = [{"source": name, "train_characters": 10**6} for name in ("news", "code")]
    found.ranking.results.corpus = sources
    assert "rank the arms on code;" in found.confidence


@pytest.mark.parametrize(
    ("metric", "run", "values", "expected"),
    [
        ("model_bits_per_char", {"objective": "causal", "budget": "text"}, (5.5, 5.0), "ba"),
        ("model_bits_per_char", {"objective": "causal", "budget": "text"}, (5.1, 5.0), "ab"),
        ("model_bits_per_char", {"objective": "causal", "budget": "compute"}, (5.1, 5.0), "ba"),
        ("accuracy", {"objective": "masked", "budget": "text"}, (0.80, 0.82), "ba"),
        ("accuracy", {"objective": "masked", "budget": "text"}, (0.80, 0.803), "ab"),
    ],
)
def test_models_overrule_the_headline(metric, run, values, expected):
    runs = [run | {"train_characters": 10**7, "seed": 1}]
    models = Models(runs, *scored(metric, dict(zip("ab", values, strict=True)), 0.001), [])
    assert order(verdict({"a": 4, "b": 6}, costs=(1, 2), models=models)) == expected


def test_models_without_an_interval_leave_the_ranking_to_the_headline():
    run = {"objective": "causal", "budget": "text", "train_characters": 10**7, "seed": 1}
    models = Models([run], *scored("model_bits_per_char", {"a": 4, "b": 6}, None), [])
    found = verdict({"a": 4, "b": 6}, costs=(1.1, 1), models=models)
    assert order(found) == "ab" and "too few documents" in found.confidence


def test_the_runner_up_of_a_tie_has_the_best_score():
    assert order(verdict({"a": 5.025, "b": 5.028, "c": 5.0}, costs=(1, 1.001, 1.002))) == "acb"


def test_two_seeds_give_an_interval_that_covers_the_truth():
    covered = 0
    for arms in np.random.default_rng(0).normal(size=(400, 2, 2)):
        a, b = over_seeds(
            [[Score("x", x, resampled=np.full(2000, x)) for x in arm] for arm in arms]
        )
        low, high = interval(a.resampled - b.resampled)
        covered += low < 0 < high
    assert 370 <= covered <= 392


def test_agreement_is_signed_and_leaves_lossy_arms_out():
    columns = {
        ("model_bits_per_char", ""): [1, 2, 3, 4, 0],
        ("bits_per_char", "order 2"): [1, 2, 4, 3, 9],
        ("renyi_efficiency", ""): [1, 2, 3, 4, 9],
        ("vocab_size", ""): [9, 9, 9, 5, 9],
        ("lost_char_rate", ""): [0, 0, 0, 0, 0.5],
    }
    rows = [
        Row(arm, "all", *key, value, 0, 0)
        for key, values in columns.items()
        for arm, value in zip("abcde", values, strict=True)
    ]
    found = {row.pop("score"): list(row.values()) for row in agreement(cheap_scores(rows))}
    assert found["order 2"] == pytest.approx([4, 0.8, 3, 1])
    assert found["renyi_efficiency"] == pytest.approx([4, -1, 3, -1])


def test_a_ten_word_arm_wins_nothing_and_identical_arms_tie(compared):
    rows = {row["arm"]: row for row in compared.table("recommendation")}
    assert list(rows)[-1] == "word10" and rows["word10"]["reason"].startswith("It loses")
    assert [row["recommended"] for row in rows.values()].count("true") == 1
    assert rows["bpe"]["score"] == rows["bpe-twin"]["score"]
    page = compared.results()["report.html"].decode()
    shown = page.split('id="verdict"')[1].split("</section>")[0]
    assert f"Recommended: {next(iter(rows))}<" in shown and "word10" not in shown

    twins = verdict({"a": 5, "b": 5})
    assert "A tie" in twins.confidence and "no clear difference" in twins.table[1]["reason"]
