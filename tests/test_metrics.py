"""Each metric against a plain computation of it."""

import math
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
import tokenization_scorer

from conftest import ARM_NAMES, MARKUP
from support import gold_sentences, lines, trained
from zhtok.errors import InputError
from zhtok.metrics.distribution import efficiency
from zhtok.metrics.homophones import misspelled
from zhtok.metrics.scores import Documents, interval
from zhtok.text.arrays import Texts


def test_efficiency():
    counts = np.array([3, 0, 2, 1, 1])
    found = [efficiency(counts, alpha) for alpha in (2.5, 3, 1)]
    assert found == pytest.approx([0.8265064834, 0.8031528501, 0.9211854966], abs=1e-10)


def by_source(project, table, arm, source):
    rows = project.table(table)
    return {
        (row["metric"], row["part"]): float(row["value"])
        for row in rows
        if (row["arm"], row["source"]) == (arm, source)
    }


@pytest.mark.parametrize("arm", ["char", "bpe", "word10", "charfold", "classic", "pretrained"])
def test_scores_are_those_of_the_held_out_shards(compared, arm):
    other = len(
        (compared.folder / "other.txt").read_text().splitlines()
    )  # evaluation-only, and last
    texts, rows = (
        compared.documents("bytes", "heldout")[:-other],
        compared.ids(arm, "heldout")[:-other],
    )
    tokenizer, lengths = compared.tokenizer(arm), list(map(len, rows))
    characters, spaced = sum(map(len, texts)), " ".join(str(id) for row in rows for id in row)
    kept = characters
    if arm != "pretrained":
        pieces = (
            (piece, text[a:b])
            for text in texts
            for piece, (a, b) in zip(tokenizer.pieces(text), tokenizer.offsets(text), strict=True)
        )
        kept = sum(len(span) for piece, span in pieces if piece == span)
    counts = Counter(id for row in compared.ids(arm) for id in row)
    entries = set(range(tokenizer.size)) - {
        tokenizer.pad_id,
        tokenizer.unk_id,
        tokenizer.cls_id,
        tokenizer.sep_id,
        tokenizer.mask_id,
    }
    expected = {
        "chars_per_token": characters / sum(lengths),
        "bytes_per_token": len("".join(texts).encode()) / sum(lengths),
        "lost_char_rate": 1 - kept / characters,
        "round_trip_rate": np.mean(
            [tokenizer.decode(row) == text for row, text in zip(rows, texts, strict=True)]
        ),
        "tokens_p90": np.percentile(lengths, 90),
        "chars_in_512_tokens": 512 * characters / sum(lengths),
        "entropy": tokenization_scorer.score(spaced, metric="shannon_entropy"),
        "shannon_efficiency": tokenization_scorer.score(spaced, metric="shannon_efficiency"),
        "renyi_efficiency": tokenization_scorer.score(spaced, metric="renyi", power=2.5),
        "rare_entry_rate": np.mean([counts[id] < 100 for id in entries]),
        "unused_entries": len(entries - set(counts)),
        "embedding_parameters": tokenizer.size * 1024,
        "embedding_share": tokenizer.size * 1024 / (3e8 + tokenizer.size * 1024),
        "inference_flops_per_char": 2 * (3e8 + tokenizer.size * 1024) * sum(lengths) / characters,
    }
    assert {metric: compared.summary(metric)[arm] for metric in expected} == pytest.approx(expected)
    assert {
        int(row["id"]): int(row["train_count"])
        for row in compared.table(f"vocabulary/{arm}")
        if row["train_count"] != "0"
    } == counts


def test_every_metric_gives_a_number_for_every_arm(compared):
    from zhtok.metrics.measure import METRICS

    for table in METRICS:
        rows = compared.table(table)
        assert {row["arm"] for row in rows} == (
            {"extend"} if table == "extension" else set(ARM_NAMES)
        )
        assert all(math.isfinite(float(row["value"])) for row in rows)


def test_character_classes(tmp_path):
    project = trained(tmp_path, ["中国 1234 ab。"] * 5, "word50k", "charfold", target="metrics")
    word, fold = (
        by_source(project, "character_classes", arm, "all") for arm in ("word50k", "charfold")
    )
    classes = ("han", "digit", "latin", "whitespace", "punctuation")
    assert [word["chars_per_token", name] for name in classes] == [2, 4, 2, 1, 1]
    assert [fold["lost_char_rate", name] for name in classes] == [0, 1, 1, 0, 0]


def test_identical_arms_show_no_clear_difference(compared):
    def verdicts(*pair):
        return {
            row["metric"]: row["verdict"]
            for row in compared.table("differences")
            if (row["arm"], row["other"], row["source"]) == (*pair, "all")
        }

    twins = verdicts("bpe", "bpe-twin")
    assert {"bits_per_char", "chars_per_token", "word_f1", "probe_bigram_accuracy"} <= set(twins)
    assert set(twins.values()) == {"no clear difference"}
    assert (
        verdicts("char", "bpe")["chars_per_token"]
        == verdicts("char", "word10")["bits_per_char"]
        == "lower"
    )


def test_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        hashes = rng.integers(2**63, size=150, dtype=np.uint64)
        score = next(
            Documents(["a"], ["a"], np.zeros(150, int), hashes, 500).ratio(
                "x", rng.normal(3, 1, 150), np.ones(150)
            )
        )
        low, high = interval(score.resampled)
        covered += low < 3 < high
    assert 180 <= covered <= 197


def test_sources_are_scored_apart_and_names_stay_text(compared):
    sources = {row["source"] for row in compared.table("compression")}
    assert sources == {"all", MARKUP[0], "'" + MARKUP[1], MARKUP[2]}
    assert by_source(compared, "code_length", "char", "'" + MARKUP[1])["repeated_documents", ""] > 0
    assert compared.table("corpus")[2]["train_documents"] == "0"
    assert "'=" in {row["token"] for row in compared.table("vocabulary/char")}


def test_gold_words_as_spaced_text_and_conllu(project):
    sentences = [["北京", "大学", "的", "Li", "Ming"], ["我", "来到", "北京"]]
    project.write("data/a.txt", lines(["北京大学的Li Ming我来到北京"] * 3))
    rows = ["# text = x", "1-2\t北京大学" + "\t_" * 8]
    for words in sentences:
        rows += [
            f"{n}\t{word}" + "\t_" * 7 + "\t" + ("_" if word == "Li" else "SpaceAfter=No")
            for n, word in enumerate(words, 1)
        ] + [""]
    project.write("a.conllu", lines(rows))
    project.write("b.txt", lines(map("  ".join, sentences)))
    project.config |= {"heldout": 0, "arms": ["word50k"], "gold": ["a.conllu", "b.txt"]}
    project.build("metrics")
    # jieba joins 北京大学, and without the space also LiMing.
    for source, right, cut, crossing in (("a", 6, 7, 1), ("b", 4, 6, 2)):
        found = by_source(project, "segmentation", "word50k", source)
        assert list(found.values()) == pytest.approx(
            [right / cut, right / 8, 2 * right / (cut + 8), crossing / cut]
        )
    project.write("a.conllu", "1\t北京\n")
    with pytest.raises(InputError, match=r"a\.conllu, line 1: 2 tab-separated columns"):
        project.build("metrics")


def test_the_probe_sees_order_only_with_bigrams(project):
    rng = np.random.default_rng(0)
    noise = sorted({char for words in gold_sentences()[:3] for char in "".join(words)})
    rows = [
        f"{label},{''.join(rng.choice(noise, 5))}{cue}"
        for label, cue in enumerate(["甲乙", "乙甲"])
        for _ in range(200)
    ]
    project.write("data/a.txt", lines(row[2:] for row in rows))
    project.write("labelled.csv", lines(["label,review", *rows]))
    project.config |= {
        "arms": ["char"],
        "labelled": {"path": "labelled.csv", "text_field": "review"},
    }
    project.build("metrics")
    assert (
        project.summary("probe_unigram_accuracy")["char"]
        < 0.65
        < 0.95
        < project.summary("probe_bigram_accuracy")["char"]
    )
    assert 0 < project.summary("probe_homophone_drop")["char"] < 0.1  # a tenth lose their cue


def test_homophones_are_swapped_by_frequency():
    texts = Texts.of(["他她她她它，猫a" * 4000])
    (swapped,) = misspelled(texts, 0.2).strings()
    changes = Counter(
        (old, new) for old, new in zip(*texts.strings(), swapped, strict=True) if old != new
    )
    assert set(changes) == set(permutations("他她它", 2))
    assert changes.total() == pytest.approx(0.2 * 5 * 4000, rel=0.05)
    assert changes["他", "她"] / changes["他", "它"] == pytest.approx(3, rel=0.2)
    assert misspelled(Texts.of(["abc", ""]), 1).strings() == ["abc", ""]


def test_a_homophone_changes_more_of_longer_tokens(compared):
    changed, han = (
        compared.summary("homophone_changed_tokens"),
        by_source(compared, "character_classes", "char", "all"),
    )
    assert changed["char"] == pytest.approx(0.05 * han["share_of_text", "han"], rel=0.2)
    assert changed["bpe32k"] > 1.3 * changed["char"]
    added = compared.summary("homophone_added_tokens")
    assert added["char"] == 0 < added["bpe32k"]


def test_a_tiny_corpus_gets_a_report_that_says_why(project):
    project.write("data/a.txt", "你好")
    page = (project.build("all").folder / "results/report.html").read_text()
    assert project.summary("vocab_size")["bpe32k"] == 5
    assert (
        "bpe32k has 5 entries where its size is\n32,000, because no further pair is seen 2 times"
        in page
    )
    assert "too small to tell" in page and "No text was held out" in page
    assert "by a hash" not in page and "1 source:" in page
