"""WordPiece and unigram baselines on our kernels, against `tokenizers`."""

import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import decoders, models, normalizers, pre_tokenizers

from support import english, mixed_texts
from zhtok.arms.kinds import pretrained
from zhtok.arms.outside_words import OutsideWordEncoder
from zhtok.arms.tokenizer import Tokenizer
from zhtok.text.arrays import Texts

PARTS = [
    *"aabbAé中国𠮷한ᄀ\u1161\u0301\u200b\u200d\0\ufffd \u3000\r\n，.#▁Ａª½…㎡İ😀\U0001f3fb",
    *("ab", "##", "xy", "a" * 9),
]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), max_size=6)


def wordpiece(lowercase):
    entries = ["[UNK]", *"abeé中国，.#ᄀ", "ab", "xyz", "##a", "##b", "##ab", "##\u1161", "##e"]
    ids = {entry: id for id, entry in enumerate(entries)}
    library = tokenizers.Tokenizer(models.WordPiece(ids, max_input_chars_per_word=10))
    library.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    library.pre_tokenizer, library.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
    return library


def unigram():
    entries = ["<unk>", *"▁abé中国.,m2", "▁a", "ab", "aa", "xy", "▁中国", "...", "m2"]
    library = tokenizers.Tokenizer(
        models.Unigram([(entry, -1.0 - id % 3) for id, entry in enumerate(entries)], 0)
    )
    library.normalizer, library.decoder = normalizers.NFKC(), decoders.Metaspace()
    steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    library.pre_tokenizer = pre_tokenizers.Sequence(steps)
    return library


def on_kernels(source):
    vocabulary = pretrained.load_vocabulary(pretrained.Options(source=str(source)), "test")
    assert isinstance(pretrained.encoder(vocabulary), OutsideWordEncoder)
    return Tokenizer(vocabulary)


def check(ours, theirs, texts):
    expected = theirs.encode_batch(texts, add_special_tokens=False)
    assert list(map(ours.encode, texts)) == ours.encode_batch(texts) == [e.ids for e in expected]
    for text, encoding in zip(texts, expected, strict=True):
        assert ours.offsets(text) == encoding.offsets
        for ids in (encoding.ids, encoding.ids[1:] * 4):
            assert ours.decode(ids, keep_special=True) == theirs.decode(ids, False)


@pytest.fixture(scope="module", params=["cased", "uncased", "unigram"])
def pair(request, tmp_path_factory):
    library = unigram() if request.param == "unigram" else wordpiece(request.param == "uncased")
    library.save(str(path := tmp_path_factory.mktemp("outside") / "tokenizer.json"))
    return on_kernels(path), library


@settings(max_examples=150)
@given(TEXTS)
def test_ids_offsets_and_text_are_the_librarys(pair, texts):
    check(*pair, texts)


@given(TEXTS)
def test_spans_in_a_batch_are_those_of_each_document(pair, texts):
    ours, joined = pair[0], Texts.of(texts)
    tokens = ours._encoder.tokens(joined)
    assert np.column_stack([tokens.starts, tokens.ends]).tolist() == [
        [start + shift, end + shift]
        for text, shift in zip(texts, joined.bounds, strict=False)
        for start, end in ours.offsets(text)
    ]


@pytest.mark.hub
def test_xlm_roberta_with_its_own_normaliser():
    name, random = "FacebookAI/xlm-roberta-base", np.random.default_rng(0)
    odd = ["".join(PARTS[at] for at in row) for row in random.integers(len(PARTS), size=(500, 4))]
    theirs = tokenizers.Tokenizer.from_pretrained(name)
    check(on_kernels(name), theirs, [*mixed_texts(), *english()[:20], *odd])
