"""The splits' kernels against the regex engine of `tokenizers`."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Regex, pre_tokenizers

from support import mixed_texts
from zhtok.splits.patterns import SPLITS
from zhtok.splits.splitter import machine_for, piece_ends
from zhtok.splits.syntax import categories
from zhtok.text.arrays import Texts
from zhtok.text.characters import WHITESPACE

COMPILED = [*SPLITS.values(), [r"\p{N}", r"[a-s]{2,3}(?!\s)|(?:'|/s)\S*"]]
NOT_COMPILED = [[r"\w+"], [r"\p{Han}+|a++"], [r"a*"], [r"(?i:ss)|.$"], [r"\p{N}", r"[^\S\n]+?"]]
TRICKY = st.sampled_from("aAsSlLvVeſ''   \n\r\t\u3000中あ\u03011２/!。\x1f\x85ǅʰ\U000e0080")
UNICODE = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000)


@cache
def library(*patterns):
    splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in patterns]
    return pre_tokenizers.Sequence(splits)


def check(patterns, strings):
    texts = Texts.of(strings)
    cuts = np.append(0, np.flatnonzero(piece_ends(patterns, texts)) + 1)
    expected = [piece for text in strings for piece, _ in library(*patterns).pre_tokenize_str(text)]
    assert Texts(texts.chars, cuts).strings() == expected


@pytest.mark.parametrize("patterns", COMPILED + NOT_COMPILED)
@given(st.lists(st.text(TRICKY, max_size=14) | st.text(max_size=8), max_size=8))
def test_pieces(patterns, strings):
    check(patterns, strings)


@pytest.mark.parametrize("patterns", COMPILED)
def test_long_text_and_runs_that_outlast_a_guess(patterns):
    assert all(map(machine_for, patterns))
    runs = "x" + "1" * 3001 + " " * 2500 + "\n" + " " * 700 + "中A" * 900
    edges = {
        code + shift
        for ranges in categories().values()
        for code in np.ravel(ranges)
        for shift in (-1, 0)
    }
    check(
        patterns,
        [
            *mixed_texts(),
            runs,
            "a".join(chr(code) for code in sorted(edges) if not 0xD800 <= code < 0xE000),
        ],
    )


def test_classes_are_the_librarys_on_all_of_unicode():
    members = {
        rf"\p{{{name}}}": "".join(chr(code) for each in ranges for code in range(*each))
        for name, ranges in categories().items()
    }
    for pattern, ours in (
        members | {r"\s": WHITESPACE, "(?i:s)": "Ssſ", "(?i:k)": "Kk\u212a"}
    ).items():
        others = pre_tokenizers.Split(Regex(f"{pattern}+"), "removed", invert=True)
        assert "".join(piece for piece, _ in others.pre_tokenize_str(UNICODE)) == ours


@pytest.mark.heavy
@pytest.mark.parametrize("name", SPLITS)
def test_every_character_in_context(name):
    check(SPLITS[name], [f"a{char} {char}{char}'{char}A{char}1" for char in UNICODE])
