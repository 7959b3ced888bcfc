"""The BPE kernels against `tokenizers`."""

import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, trainers

from support import news, reviews
from zhtok.arms.encoder import NO_WORD_ENDS, symbol_table
from zhtok.bpe import apply, training_text
from zhtok.bpe import learn as bpe_train
from zhtok.bpe.merge_table import character_merge_table
from zhtok.text.arrays import Texts, document_ends

# Few letters make for ties and overlapping pairs, and runs beyond the short path's length.
TEXTS = st.lists(
    st.one_of(
        st.text("ab", max_size=80),
        st.text("abc哈𠮷", max_size=30),
        st.integers(1, 90).map("哈".__mul__),
    ),
    min_size=1,
    max_size=12,
)


def library(texts, size, **options):
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=["[PAD]", "[UNK]"], show_progress=False, **options
    )
    tokenizer.train_from_iterator(texts, trainer)
    model = json.loads(tokenizer.to_str())["model"]
    ids = model["vocab"]
    return tokenizer, sorted(ids, key=ids.get), [(ids[a], ids[b]) for a, b in model["merges"]]


def learn(strings, size, min_count=2, max_length=None, weights=(1,)):
    """The strings take turns at the weights."""
    tokens = ["[PAD]", "[UNK]", *sorted(set("".join(strings)))]
    runs = training_text.Runs(1, symbol_table(tokens), size)  # so that its room must grow
    for turn, weight in enumerate(weights):
        texts = Texts.of(strings[turn :: len(weights)])
        runs.add(texts.chars, document_ends(texts), weight)
    rules = bpe_train.character_rules(tokens, [], max_length)
    pairs = bpe_train.learn_merges(runs.finished(), rules, size, min_count)
    ids = {token: id for id, token in enumerate(tokens + [left + right for left, right in pairs])}
    return [(ids[left], ids[right]) for left, right in pairs]


def encode(strings, tokens, merges):
    texts, table = Texts.of(strings), character_merge_table(merges, len(tokens))
    ids, bounds, _ = apply.encode(
        texts.chars, texts.bounds, NO_WORD_ENDS, symbol_table(tokens), *table
    )
    return [row.tolist() for row in np.split(ids, bounds[1:-1])]


@settings(max_examples=200)
@given(TEXTS, TEXTS, st.integers(1, 80), st.integers(1, 4))
def test_merges_and_ids_are_those_of_tokenizers(training, others, size, min_count):
    oracle, tokens, merges = library(training, size, min_frequency=min_count)
    assert learn(training, size, min_count=min_count) == merges
    texts = [*training, *others, "".join(training) + "?"]
    assert encode(texts, tokens, merges) == [oracle.encode(text).ids for text in texts]


@given(TEXTS, st.lists(st.integers(1, 5), min_size=1, max_size=3))
def test_a_weight_counts_as_so_many_copies(texts, weights):
    copies = [text for n, text in enumerate(texts) for _ in range(weights[n % len(weights)])]
    assert learn(texts, 40, weights=weights) == library(copies, 40, min_frequency=2)[2]


@given(TEXTS, st.integers(2, 6))
def test_a_longest_token(texts, longest):
    # `tokenizers` takes its limit as exclusive.
    assert (
        learn(texts, 60, max_length=longest)
        == library(texts, 60, min_frequency=2, max_token_length=longest + 1)[2]
    )


def test_real_text():
    training, others = news(900) + reviews()[:600], news(200, 2000)
    oracle, tokens, merges = library(training, 9000, min_frequency=2)
    assert len(merges) > 5000
    assert learn(training, 9000) == merges
    assert encode(others, tokens, merges) == [oracle.encode(text).ids for text in others]


@pytest.mark.parametrize("cause", ["a floor that is too high", "no room", "few positions"])
def test_indexing_again_changes_nothing(monkeypatch, cause):
    rng = random.Random(0)
    texts = ["".join(rng.choices("abcdefgh", k=12)) for _ in range(300)]
    if cause == "no room":
        new_index = bpe_train.new_index
        monkeypatch.setattr(
            bpe_train,
            "new_index",
            lambda floor, found, positions, room: new_index(
                floor, found, positions, len(found) + 2 * 100 + 30
            ),
        )
    elif cause == "few positions":
        monkeypatch.setattr(bpe_train, "_SPARE_POSITIONS", 0)
        texts += texts[:150] + texts[:70]
    else:
        texts += ["xy"] * 150_000
    passes, index = [], bpe_train.positions_by_token
    monkeypatch.setattr(
        bpe_train, "positions_by_token", lambda *args: passes.append(1) or index(*args)
    )
    assert learn(texts, 100) == library(texts, 100, min_frequency=2)[2]
    assert len(passes) > 1
