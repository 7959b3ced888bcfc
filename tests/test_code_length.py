"""Bits per character: the n-gram model, lost text and repeats."""

import math
from collections import Counter, defaultdict
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import lines, news, trained
from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.lost_text import lost_text_bits
from zhtok.metrics.ngram import kneser_ney
from zhtok.metrics.scored_text import find_repeats
from zhtok.text.arrays import Texts

_encoder = cache(lambda folder: encoder_for(read_vocabulary(folder)))
END = 4
DOCUMENTS = st.lists(st.lists(st.integers(0, END - 1), max_size=40), max_size=12)


def stream(documents, end=END):
    return np.array([symbol for document in documents for symbol in [*document, end]], np.uint32)


def plain_kneser_ney(train, scored, order, end):
    def ngrams(documents, length):
        for document in documents:
            padded = ["start", *document, end]
            yield from (
                tuple(padded[max(at - length + 1, 0) : at + 1]) for at in range(1, len(padded))
            )

    levels = {}
    for n in range(1, order + 1):
        counts = Counter(gram for gram in ngrams(train, n) if len(gram) == n)
        if n < order:
            before = Counter(gram[1:] for gram in set(ngrams(train, n + 1)) if len(gram) == n + 1)
            counts = {
                gram: count if gram[0] == "start" else before[gram]
                for gram, count in counts.items()
            }
        seen, discounts = Counter(counts.values()), [0, 0.5, 1, 1.5]
        if all(seen[k] for k in (1, 2, 3, 4)):
            y = seen[1] / (seen[1] + 2 * seen[2])
            estimated = [k - (k + 1) * y * seen[k + 1] / seen[k] for k in (1, 2, 3)]
            discounts = [0, *estimated] if min(estimated) > 0 else discounts
        contexts = defaultdict(dict)
        for gram, count in counts.items():
            contexts[gram[:-1]][gram[-1]] = count
        levels[n] = contexts, discounts

    def probability(gram):
        if not gram:
            return 1 / (end + 1)
        contexts, discounts = levels[len(gram)]
        if not (following := contexts[gram[:-1]]):
            return probability(gram[1:])
        count, freed = (
            following.get(gram[-1], 0),
            sum(discounts[min(c, 3)] for c in following.values()),
        )
        return (count - discounts[min(count, 3)] + freed * probability(gram[1:])) / sum(
            following.values()
        )

    return list(map(probability, ngrams(scored, order)))


@settings(max_examples=60)
@given(DOCUMENTS, DOCUMENTS)
def test_the_ngram_model_agrees_with_a_plain_one(train, scored):
    scored = [*scored, *train[:2]]
    for order, found in enumerate(
        kneser_ney(stream(train), stream(scored), END, 1 / (END + 1), 6), 1
    ):
        assert found == pytest.approx(plain_kneser_ney(train, scored, order, END))


def test_bits_per_char_are_those_of_the_plain_model(project):
    project.write("data/a.txt", lines(news(120)))
    project.config |= {
        "heldout": 0.1,
        "arms": [{"kind": "bpe", "size": 2200, "byte_fallback": True}],
    }
    project.build("metrics")
    assert project.summary("repeated_documents")["bpe"] == 0
    size = project.tokenizer("bpe").size
    texts = project.ids("bpe"), project.ids("bpe", "heldout")
    bits = np.mean([-np.log2(plain_kneser_ney(*texts, order, size)).sum() for order in (2, 3)])
    characters = sum(map(len, project.documents("bpe", "heldout")))
    assert project.summary("bits_per_char")["bpe"] == pytest.approx(bits / characters, abs=0.001)


@given(DOCUMENTS, st.lists(st.integers(0, END - 1), max_size=7))
def test_the_ngram_model_sums_to_one(train, context):
    scored = [[*context, symbol] for symbol in range(END)] + [context]
    places = np.arange(END + 1) * (len(context) + 2) + len(context)
    for probabilities in kneser_ney(stream(train), stream(scored), END, 1 / (END + 1), 6):
        assert probabilities[places].sum() == pytest.approx(1)


def test_hiding_text_never_wins(compared):
    bits = compared.summary("bits_per_char")
    assert compared.summary("lost_char_rate")["word10"] > 0.7
    assert bits["word10"] > max(bits[arm] for arm in ("char", "bpe", "word")) + 0.3
    assert bits["word10"] - compared.summary("lost_text_bits_per_char")["word10"] < 2
    by_order = {
        (row["arm"], row["part"]): float(row["value"])
        for row in compared.table("code_length")
        if row["source"] == "all" and row["part"]
    }
    assert all(
        by_order["word10", f"order {n}"] > by_order["char", f"order {n}"] for n in range(1, 7)
    )


def test_lost_text_costs_its_entropy(tmp_path):
    """Folded random digits must cost log2(10) bits each, and dropped spaces their own entropy."""
    rng = np.random.default_rng(0)
    digits = ["".join(rng.choice(list("0123456789"), 50)) for _ in range(3000)]
    spaced = ["".join(rng.choice(["1", " 1"], 50)) for _ in range(600)]
    trained(tmp_path, ["1" * 9], "charfold", {"name": "bpe8k", "drop_whitespace": True})
    for arm, texts, entropy in (("charfold", digits, math.log2(10)), ("bpe8k", spaced, 1)):
        encoder = _encoder(tmp_path / "results/vocab" / arm)
        bits = lost_text_bits(
            *(Encoded(encoder, Texts.of(part)) for part in (texts[100:], texts[:100])), 3
        )[-1]
        assert entropy - 0.01 < bits.sum() / 5000 < entropy + 0.05


@given(st.lists(st.text("中é𠮷a1 \t[]", max_size=12), max_size=4))
def test_lost_characters(compared, texts):
    known = compared.vocab("classic")
    for arm, is_lost in {
        "classic": lambda char: char.isspace() or char not in known,
        "bytes": lambda char: False,
        "pretrained": lambda char: False,
    }.items():
        found = Encoded(_encoder(compared.folder / "results/vocab" / arm), Texts.of(texts)).is_lost
        assert found.tolist() == list(map(is_lost, "".join(texts)))


def test_repeats_of_training_text_are_found():
    seen, fresh = "".join(news(20)), "".join(news(20, 900))
    scored = [
        seen[5:65],
        seen[:31] + fresh[:30],
        seen[:30] + fresh[:31],
        seen[40:55],
        seen[55:70],
        fresh,
    ]
    assert find_repeats(Texts.of([seen]), Texts.of(scored)).tolist() == [
        True,
        True,
        False,
        False,
        False,
        False,
    ]
