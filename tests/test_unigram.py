"""Unigram training, and the kind `subchar` that is built on it."""

import json
import math
import re
from collections import Counter

import numpy as np
import pypinyin
import pytest
import pywubi
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from support import jsonl, news
from zhtok.arms.codes import numbered
from zhtok.text.arrays import Texts
from zhtok.text.sounds import pinyin_table
from zhtok.unigram.lattice import Lattice
from zhtok.unigram.learn import WeightedRuns, learn_pieces

NAMES = ["", "a", "b", "c"]
ODD = "Zhong1#Guo2# [Zhong1#] khk# 中国"
FOREIGN = "".join(map(chr, range(0xAC00, 0xAC00 + 400)))
TEXTS = [*news(300), *[ODD, FOREIGN] * 3]


def runs_of(words):
    texts = Texts.of(words)
    return Texts(texts.chars - np.uint32(ord("a") - 1), texts.bounds)


@given(st.dictionaries(st.text("abc", min_size=1, max_size=12), st.integers(1, 3)), st.randoms())
def test_the_lattice_finds_repeats_and_cuts_as_tokenizers_does(words, random):
    lattice = Lattice(runs_of(list(words)), np.array(list(words.values()), np.int64), 4, 3, 5)
    seen = Counter()
    for word, weight in words.items():
        for start in range(len(word)):
            for end in range(start + 2, min(start + 5, len(word)) + 1):
                seen[word[start:end]] += weight
    repeats = {
        string: count
        for string, count in seen.items()
        if count >= 3 and all(seen[string + char] < count for char in "abc")
    }
    found = dict(zip(lattice.spelled(NAMES)[4:], lattice.seen[4:].tolist(), strict=True))
    assert repeats.items() <= found.items() <= seen.items()

    lattice.keep(np.array([random.random() < 0.7 for _ in found], bool))
    names = lattice.spelled(NAMES)
    scores = lattice.pieces["score"] = [-random.randint(1, 2**20) for _ in names]
    score_of = dict(zip(names[1:], scores[1:], strict=True))

    def best(text, without=None):
        pieces = [each for each in score_of.items() if each[0] != without]
        return [token.value for token in tokenizers.models.Unigram(pieces).tokenize(text)]

    total = sum(weight * sum(map(score_of.get, best(word))) for word, weight in words.items())
    assert lattice.counts() @ scores == total
    assert lattice.margins().tolist() == [
        score_of[name] - sum(map(score_of.get, best(name, without=name))) for name in names[4:]
    ]


def test_training_finds_the_words_that_a_text_was_drawn_from():
    chances, random = {"abca": 0.5, "bb": 0.3, "cac": 0.2}, np.random.default_rng(0)
    texts = ["".join(row) for row in random.choice(list(chances), (3000, 3), p=[*chances.values()])]
    texts += random.choice(list(chances), 3000, p=[*chances.values()]).tolist()
    scores = learn_pieces(WeightedRuns(runs_of(texts), np.ones(6000, np.int64), 1, NAMES), 6)
    assert list(scores)[:3] == list(chances)
    assert [math.exp(scores[word]) for word in chances] == pytest.approx(
        list(chances.values()), abs=0.02
    )


def test_readings_are_those_of_pypinyin():
    chars = list("中的女了嗯〇行𠮷")
    expected = pypinyin.lazy_pinyin(
        chars, pypinyin.Style.TONE3, errors=lambda _: [""], neutral_tone_with_five=True
    )
    assert [pinyin_table().get(char, "") for char in chars] == expected


@pytest.fixture(scope="session")
def coded(once):
    def prepare(project):
        project.write("data/a.jsonl", jsonl(TEXTS))
        project.build("metrics")

    pinyin = {"kind": "subchar", "code": "pinyin", "size": 1500, "min_count": 1}
    arms = [
        pinyin | {"name": "pinyin"},
        pinyin | {"name": "wubi", "code": "wubi", "size": 600},
        pinyin | {"name": "sounds", "homophone_numbers": False},
    ]
    project = once("subchar", {"arms": arms, "heldout": 0, "shards": []}, prepare)
    project.loaded = {arm["name"]: project.tokenizer(arm["name"]) for arm in arms}
    return project


@pytest.mark.parametrize("arm", ["pinyin", "wubi"])
def test_known_and_unseen_characters_come_back(coded, arm):
    unseen = [char for char in pinyin_table() if arm == "pinyin" or pywubi.lookup(char)]
    tokenizer, texts = coded.loaded[arm], [*TEXTS, "".join(unseen)]
    assert list(map(tokenizer.decode, tokenizer.encode_batch(texts))) == texts
    assert coded.summary("lost_char_rate")[arm] == 0
    assert tokenizer.size == {"pinyin": 1500, "wubi": 600}[arm]


def test_pieces_are_codes_and_latin_stays_latin(coded):
    pinyin, wubi = coded.loaded["pinyin"], coded.loaded["wubi"]
    assert (pinyin.pieces("中国"), pinyin.readable_pieces("中国")) == (["[Zhong1#Guo2#]"], ["中国"])
    assert "".join(pinyin.pieces("[Zhong1#]")) == "[Zhong1#]" != pinyin.pieces("[Zhong1#]")[0]
    letters = re.sub(r"[][#_\d]", "", "".join(wubi.pieces("中国龘")))
    assert letters.lower() == "".join(pywubi.wubi("中国龘"))


@pytest.mark.parametrize("arm", ["pinyin", "wubi", "sounds"])
def test_ids_are_those_of_tokenizers_on_the_codes(coded, arm):
    model = json.loads((coded.folder / "results/vocab" / arm / "model.json").read_bytes())
    apart = {code: 0xF0000 + code for code in range(128)}  # from Latin text
    codes = numbered(model["codes"], model["homophone_numbers"])
    written = {ord(char): code.translate(apart) for code in codes for char in codes[code]}
    names = [
        name[1:-1].translate(apart) if id > 4 and name[0] == "[" != name else name
        for id, name in enumerate(coded.vocab(arm))
    ]
    library = tokenizers.models.Unigram(list(zip(names, model["scores"], strict=True)), 1)
    for text in [*news(100, 5000), ODD, FOREIGN, "龘\U0001f600\U0001f600"]:
        expected = [token.id for token in library.tokenize(text.translate(written))]
        assert coded.loaded[arm].encode(text) == expected


@given(st.data())
def test_any_ids_decode_by_their_letters(coded, data):
    tokenizer, vocab = coded.loaded["pinyin"], coded.vocab("pinyin")
    model = json.loads((coded.folder / "results/vocab/pinyin/model.json").read_bytes())
    names = ["[Z]", "[A]", "[a]", "[n]", "[1]", "[_]", "[2]", "[#]", "[Zhong1#Guo2#]", "，"]
    rows = st.sampled_from([["[A]", "[n]", "[1]"], *([name] for name in names)])
    chosen = [name for row in data.draw(st.lists(rows, max_size=12)) for name in row]

    def character(match):
        code, _, number = match[0].lower().removesuffix("#").partition("_")
        is_whole = re.fullmatch(r"[A-Z][a-z]*\d(_[2-9]\d*)?#", match[0])
        chars = model["codes"].get(code, "") if is_whole else ""
        return (chars and chars[int(number or 1) - 1 :][:1]) or "\ufffd"

    letters = "".join(name.strip("[]") for name in chosen)
    expected = re.sub(r"[A-Z][a-z\d_]*#?|[a-z\d_]+#?|#", character, letters)
    assert tokenizer.decode([vocab[name] for name in chosen]) == expected


def test_without_numbers_homophones_are_one_and_the_arm_is_charged(coded):
    tokenizer = coded.loaded["sounds"]
    assert tokenizer.encode("钟国") == tokenizer.encode("中国")
    assert tokenizer.decode(tokenizer.encode("钟国")) == "中国"
    lost = 0
    for text in TEXTS:
        back = tokenizer.decode(tokenizer.encode(text))
        spans = set(tokenizer.offsets(text))
        lost += sum(end - start for start, end in spans if text[start:end] != back[start:end])
    assert coded.summary("lost_char_rate")["sounds"] == pytest.approx(lost / len("".join(TEXTS)))
    assert lost > 0.1 * len("".join(TEXTS))
