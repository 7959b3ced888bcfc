"""The segmenter against jieba itself."""

import io
import os
import subprocess
import sys

import jieba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import lines, news, reviews
from zhtok.text.arrays import Texts
from zhtok.words.counting import cuts_of
from zhtok.words.segmenter import Segmenter, shared_segmenter
from zhtok.words.user_dict import read_user_dict

FRAGMENTS = st.sampled_from(
    [
        *"的了是在不有和人中大为上个国我以要他时来用们生到作地",
        *"于出就分对成会龘鿕鿖㐀𠮷２，。 \t\r\n\u3000\0",
        *"aZ09.%+#&_-@",
        "中华人民共和国",
        "研究生命",
        "杭研",
        "云计算",
        "C++",
        "T恤",
        "3.14",
        "\r\n",
        "哈哈哈",
    ]
)
TEXTS = st.lists(st.lists(FRAGMENTS, max_size=25).map("".join), max_size=4)


def new_jieba():
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@pytest.fixture(scope="module")
def oracle():
    return new_jieba()


def words(strings, segmenter=None):
    texts = Texts.of(strings)
    return Texts(
        texts.chars, cuts_of((segmenter or shared_segmenter(())).word_ends(texts))
    ).strings()


@settings(max_examples=400)
@given(TEXTS)
def test_cuts_as_jieba_does(oracle, texts):
    assert words(texts) == [word for text in texts for word in oracle.cut(text)]


def test_cuts_real_text_as_jieba_does(oracle):
    texts = [*news(700), *reviews()[:700], "".join(news(300, 1000)), "哈" * 20_000]
    assert words(texts) == [word for text in texts for word in oracle.cut(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-01-02发布v1.2.3", "2024 - 01 - 02 发布 v1.2 . 3"),
        ("𠮷𠮷𠮷野家", "𠮷 𠮷 𠮷 野家"),
        ("２０２４年涨3.14%", "２ ０ ２ ４ 年涨 3.14%"),
    ],
)
def test_known_cuts(text, expected):
    assert words([text]) == expected.split()


def test_a_user_dictionary_acts_as_in_jieba(tmp_path, monkeypatch):
    monkeypatch.setattr(jieba.finalseg, "Force_Split_Words", set())
    entries = [
        "云计算 5",
        "杭研 0",
        "中国 0",
        "的了 nz",
        "了是在",
        "研究生命",
        "a0中",
        "Z9",
        "to be 7",
        "𠮷野",
        "是在 90000 v",
    ]
    entries += [
        text[start : start + 2 + start % 5]
        for text in news(40)
        for start in (3, 11)
        if len(text) > 20
    ]
    path = tmp_path / "words.txt"
    path.write_text("\ufeff" + "\r\n".join(entries), "utf-8")
    oracle = new_jieba()
    oracle.load_userdict(io.BytesIO(path.read_bytes()))
    segmenter = Segmenter(read_user_dict(path))

    @given(TEXTS)
    def check(texts):
        assert words(texts, segmenter) == [word for text in texts for word in oracle.cut(text)]

    check()
    real = [*news(200), "他来到了网易杭研大厦", *entries]
    assert (
        words(real, segmenter)
        == [word for text in real for word in oracle.cut(text)]
        != words(real)
    )


def test_jieba_and_its_cache_play_no_part(compared, tmp_path):
    (tmp_path / "jieba.cache").write_text("not a cache")
    program = lines(
        [
            "import sys, zhtok",
            "sys.modules['pkg_resources'] = sys.modules['setuptools'] = None",
            "print(zhtok.load('results/vocab/word').pieces('中国人民'), 'jieba' in sys.modules)",
        ]
    )
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", program],
        cwd=compared.folder,
        text=True,
        capture_output=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    )
    assert (done.stdout, done.stderr) == ("['中国', '人民'] False\n", "")


def test_a_tab_may_stand_before_a_frequency(tmp_path):
    (path := tmp_path / "words.txt").write_text("词语\t120\n云计算\t5\tn\n", "utf-8")
    assert read_user_dict(path) == (("词语", 120), ("云计算", 5))
