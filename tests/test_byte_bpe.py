"""Byte-level training and encoding against `tokenizers` and tiktoken."""

import contextlib
import json
import random
import re

import jieba
import numpy as np
import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers

from corpus_files import read_pieces
from support import Project, code_files, english, jsonl, news, ranks_of
from zhtok.arms import tokenizer_json
from zhtok.arms.kinds import bpe, bytebpe
from zhtok.arms.outside_bytes import byte_encoder
from zhtok.arms.pretrained_files import from_ranks
from zhtok.arms.training import TrainingCorpus
from zhtok.arms.vocabulary import Vocabulary
from zhtok.bpe.byte_names import BYTE_NAMES, bytes_of
from zhtok.jobs.job import Job
from zhtok.splits.patterns import SPLITS
from zhtok.text.arrays import Texts
from zhtok.words.segment import segment_pieces

# These share first, middle and last bytes, so merges cut into characters all the time.
CHARACTERS = "一丁七伀企，。😀😁éÀ a!1\n"
TEXTS = st.lists(
    st.text(CHARACTERS, max_size=30) | st.text("一丁", max_size=70), min_size=1, max_size=10
)
NO_GUARDS = {"count_long_runs_once": False, "max_han_length": None, "special_tokens": ()}


def library(texts, size, split="qwen", min_count=2):
    tokenizer = Tokenizer(models.BPE())
    splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in SPLITS[split]]
    to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*splits, to_bytes])
    options = {"initial_alphabet": BYTE_NAMES, "min_frequency": min_count, "show_progress": False}
    tokenizer.train_from_iterator(texts, trainers.BpeTrainer(vocab_size=size, **options))
    return json.loads(tokenizer.to_str())


def ours(definition, strings):
    ids = definition["model"]["vocab"]
    vocabulary = Vocabulary("pretrained", sorted(ids, key=ids.get), {"definition": definition}, {})
    tokens = byte_encoder(vocabulary).tokens(texts := Texts.of(strings))
    shift = np.repeat(texts.bounds[:-1], tokens.lengths)
    columns = tokens.ids, np.column_stack([tokens.starts - shift, tokens.ends - shift])
    return ([row.tolist() for row in np.split(each, tokens.bounds[1:-1])] for each in columns)


def learned(folder, texts, kind=bytebpe, **options):
    pieces = read_pieces(Project(folder), "a.jsonl", jsonl(texts))
    corpus, options = TrainingCorpus(Job("test", "test", code=""), pieces), kind.Options(**options)
    with contextlib.chdir(folder):
        if options.learn_within_words:
            corpus.words = dict(segment_pieces(corpus.job, pieces, ()))
        return kind.learn_merges(options, corpus)


@settings(max_examples=120)
@given(
    TEXTS,
    TEXTS,
    st.integers(256, 330),
    st.randoms(use_true_random=True),
    st.booleans(),
    st.booleans(),
)
def test_ids_and_spans_with_merges_in_any_order(training, others, size, rng, shuffles, takes_whole):
    definition = library(training, size, min_count=1)
    definition["model"]["ignore_merges"] = takes_whole
    if shuffles:  # which also leaves entries that no merge reaches
        rng.shuffle(definition["model"]["merges"])
    strings = [*training, *others, "", "".join(training) * 3]
    expected = Tokenizer.from_str(json.dumps(definition)).encode_batch(strings)
    ids, spans = ours(definition, strings)
    assert ids == [each.ids for each in expected]
    assert spans == [list(map(list, each.offsets)) for each in expected]


@settings(max_examples=25)
@given(TEXTS, st.lists(st.text(CHARACTERS + "\x04\U00040000", max_size=20), min_size=1))
def test_a_missing_byte_is_dropped_as_the_library_drops_it(training, strings):
    definition = library(training, 300, min_count=1)
    for name in ("Ą", "ñ"):
        definition["model"]["vocab"][f"<{name}>"] = definition["model"]["vocab"].pop(name)
    expected = Tokenizer.from_str(json.dumps(definition)).encode_batch(strings)
    assert next(ours(definition, strings)) == [each.ids for each in expected]


@settings(max_examples=40)
@given(TEXTS, st.lists(st.text(), max_size=5), st.integers(0, 5))
def test_ranks_in_any_order_give_tiktokens_ids(tmp_path_factory, training, others, seed):
    definition = library(training, 320, min_count=1)
    names = list(definition["model"]["vocab"])
    if seed:
        names[256:] = random.Random(seed).sample(names[256:], len(names) - 256)
    definition["model"]["vocab"] = {name: id for id, name in enumerate(names)}
    (path := tmp_path_factory.mktemp("ranks") / "a").write_text(ranks_of(json.dumps(definition)))
    ranks = {bytes_of(name): id for id, name in enumerate(names)}
    theirs = tiktoken.Encoding(
        "", pat_str=SPLITS["qwen"][0], mergeable_ranks=ranks, special_tokens={}
    )
    strings = training + others
    assert next(ours(from_ranks(path, SPLITS["qwen"], ()), strings)) == theirs.encode_batch(strings)


def test_a_full_cache_and_one_huge_piece():
    rng = random.Random(0)
    words = " ".join("".join(rng.choices("abcdefgh", k=7)) for _ in range(150_000))
    strings = [words, "", "一" * 30_000, words[:900]]
    definition = library([words[:9000], "一" * 40], 500)
    expected = Tokenizer.from_str(json.dumps(definition)).encode_batch_fast(strings)
    assert next(ours(definition, strings)) == [each.ids for each in expected]


@settings(max_examples=60)
@given(TEXTS, st.sampled_from(list(SPLITS)), st.integers(256, 330), st.integers(1, 3))
def test_merges_are_those_of_tokenizers(tmp_path_factory, texts, split, size, min_count):
    texts = [*filter(str.strip, texts), "末"]
    options = {"size": size, "split": split, "min_pair_count": min_count, **NO_GUARDS}
    expected = library(texts, size, split, min_count)["model"]["merges"]
    assert learned(tmp_path_factory.mktemp("bpe"), texts, **options) == list(map(tuple, expected))


def test_merges_on_real_text(tmp_path):
    texts = [*news(500), *english(), *(path.read_text() for path in code_files())]
    expected = library(texts, 9000)["model"]["merges"]
    assert learned(tmp_path, texts, size=9000, **NO_GUARDS) == list(map(tuple, expected))


def test_the_guards(tmp_path):
    notice = "本文版权归原作者所有未经许可不得转载"
    texts = [f"{prefix}{notice}" for prefix in ("", "，", "abc", "。") for _ in range(20)]

    def longest(**options):
        entries = (
            bytes_of(a + b).decode(errors="ignore")
            for a, b in learned(tmp_path, texts, size=999, **options)
        )
        return max(len(re.findall("[一-龥]", entry)) for entry in entries)

    assert longest(**NO_GUARDS) == len(notice)
    assert longest(count_long_runs_once=False, max_han_length=5) == 5
    assert longest() <= 1
    texts = [f"{notice}{number}" for number in "甲乙丙丁"]  # no run repeats
    assert 8 <= longest() <= 12


@pytest.mark.parametrize("kind", [bytebpe, bpe])
def test_han_merges_are_learned_inside_words(tmp_path, kind):
    texts = [*news(200), *["foo_bar(x)"] * 50]
    pairs = learned(tmp_path, texts, kind, size=4000, learn_within_words=True)
    entries = [a + b if kind is bpe else bytes_of(a + b).decode(errors="ignore") for a, b in pairs]
    words = "\n".join({word for text in texts for word in jieba.cut(text)})
    with_han = [entry for entry in entries if re.search("[一-龥]", entry)]
    assert len(with_han) > 1000 and all(entry in words for entry in with_han)
    assert any("_bar" in entry for entry in entries)


def test_other_tokenizers_stay_off_the_kernels():
    definition = library(["a"], 256)
    assert tokenizer_json.byte_level_patterns(definition) == SPLITS["qwen"]
    assert (
        tokenizer_json.byte_level_patterns(definition | {"normalizer": {"type": "Lowercase"}})
        is None
    )
    definition["pre_tokenizer"]["pretokenizers"][-1]["add_prefix_space"] = True
    assert tokenizer_json.byte_level_patterns(definition) is None
