"""What every arm promises, through `zhtok.load`."""

import itertools
import pickle
import shutil
import subprocess
import sys
from functools import cache

import jieba
import numpy as np
import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

import zhtok
from conftest import ARM_NAMES
from support import ROOT, news, trained
from zhtok.errors import InputError

SPACED = ["1 2", "12", "1   2", "1\t2", "1\u30002", "你好12", "我[MASK]爱[PAD]"]
TEXTS = [*news(30, 4000), *SPACED, "", "𠮷𠮷 <s> é\r\n", ""]
KEEP_TEXT = [
    "char",
    "bpe",
    "bpe32k",
    "bytes",
    "inwords",
    "word",
    "unigram",
    "pinyin",
    "pretrained",
    "bytebpe",
    "extend",
]
load = cache(lambda project, arm: project.tokenizer(arm))


@cache
def exported(project, arm):
    path = project.folder / "results/vocab" / arm / "tokenizer.json"
    return tokenizers.Tokenizer.from_file(str(path))


@pytest.fixture(params=ARM_NAMES)
def arm(request):
    return request.param


def test_every_way_to_encode_agrees(compared, arm):
    tokenizer, vocab = load(compared, arm), compared.vocab(arm)
    rows = [tokenizer.encode(text) for text in TEXTS]
    assert tokenizer.encode_batch(TEXTS) == rows
    ids, bounds = tokenizer.encode_flat(iter(TEXTS))
    assert [row.tolist() for row in np.split(ids, bounds[1:-1])] == rows
    assert [[vocab[piece] for piece in tokenizer.pieces(text)] for text in TEXTS] == rows
    assert [len(tokenizer.offsets(text)) for text in TEXTS] == list(map(len, rows))
    assert (tokenizer.encode_batch([]), tokenizer.size) == ([], len(vocab))
    assert pickle.loads(pickle.dumps(tokenizer)).encode_batch(TEXTS) == rows


def test_shards_hold_the_same_ids_and_no_control_id(compared, arm):
    tokenizer = load(compared, arm)
    for split in ("train", "heldout"):
        texts, rows = compared.documents("bytes", split), compared.ids(arm, split)
        assert rows == tokenizer.encode_batch(texts)
        controls = {tokenizer.pad_id, tokenizer.cls_id, tokenizer.sep_id, tokenizer.mask_id}
        assert controls.isdisjoint(id for row in rows for id in row)


def test_the_exported_file_gives_the_same_ids_and_text(compared, arm):
    path, tokenizer = (
        compared.folder / "results/vocab" / arm / "tokenizer.json",
        load(compared, arm),
    )
    assert path.exists() == (tokenizer.kind not in ("word", "subchar") and arm != "inwords")
    if path.exists():
        theirs = exported(compared, arm)
        theirs.encode_special_tokens = arm in ("pretrained", "extend")
        for text in TEXTS:
            ids = theirs.encode(text).ids
            assert (ids, theirs.decode(ids)) == (tokenizer.encode(text), tokenizer.decode(ids))


@given(
    st.lists(
        st.sampled_from([*"哈𠮷龘[]中国人民的发展经济 1", "[MASK]", "<script>"]), max_size=20
    ).map("".join)
)
def test_the_unigram_kernel_cuts_as_tokenizers_does(compared, text):
    assert load(compared, "unigram").encode(text) == exported(compared, "unigram").encode(text).ids


def test_a_remembered_string_gives_a_list_of_its_own(compared):
    tokenizer = load(compared, "bpe")
    for _ in range(4):
        ids = tokenizer.encode("中国人民")
        assert [ids] == tokenizer.encode_batch(["中国人民"])
        ids.clear()


@pytest.mark.parametrize("arm", KEEP_TEXT)
def test_whitespace_is_kept(compared, arm):
    tokenizer = load(compared, arm)
    assert [tokenizer.decode(ids) for ids in tokenizer.encode_batch(SPACED)] == SPACED


@pytest.mark.parametrize("arm", ["bytes", "pretrained", "bytebpe", "extend"])
@settings(max_examples=50)
@given(text=st.text())
def test_byte_arms_round_trip_any_text(compared, arm, text):
    tokenizer = load(compared, arm)
    assert tokenizer.decode(tokenizer.encode(text)) == text


@pytest.mark.parametrize(
    "arm", ["char", "bpe", "inwords", "word", "word10", "digits", "unigram", "classic"]
)
def test_offsets_point_at_the_pieces(compared, arm):
    tokenizer = load(compared, arm)
    for text in TEXTS:
        spans = [text[start:end] for start, end in tokenizer.offsets(text)]
        assert "".join(spans) == ("".join(text.split()) if arm == "classic" else text)
        assert all(
            piece in (span, "[UNK]")
            for piece, span in zip(tokenizer.pieces(text), spans, strict=True)
        )


def test_word_ids_keep_the_tokens_of_a_word_together(compared, arm):
    tokenizer = load(compared, arm)
    for text in TEXTS:
        word_at = [place for place, word in enumerate(jieba.cut(text)) for _ in word]
        expected, reached = [], -1
        for start, end in tokenizer.offsets(text):
            expected.append(word_at[start] if word_at[start] > reached else expected[-1])
            reached = word_at[max(end - 1, start)]
        assert tokenizer.word_ids(text) == expected


def test_word_ids_of_characters_and_added_tokens(compared):
    assert load(compared, "char").word_ids("我爱北京", True) == [None, 0, 1, 2, 2, None]


def test_a_large_batch_keeps_its_order(compared):
    texts, tokenizer = news(7000), load(compared, "word")
    assert tokenizer.encode_batch(texts, add_special=True) == [
        tokenizer.encode(text, True) for text in texts
    ]


def test_special_ids_padding_and_truncation(compared):
    tokenizer = load(compared, "char")
    one, two = tokenizer.encode("12")
    assert (
        tokenizer.pad_id,
        tokenizer.unk_id,
        tokenizer.cls_id,
        tokenizer.sep_id,
        tokenizer.mask_id,
    ) == (0, 1, 2, 3, 4)
    assert tokenizer.encode_batch(["", "1", ""], add_special=True) == [[2, 3], [2, one, 3], [2, 3]]
    ids, mask = tokenizer.encode_padded(["1", "", "1212"], length=4, add_special=True)
    assert ids.tolist() == [[2, one, 3, 0], [2, 3, 0, 0], [2, one, two, 3]]
    assert mask.tolist() == [[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 1, 1]]
    assert tokenizer.encode_padded(["1", "12"]).input_ids.tolist() == [[one, 0], [one, two]]
    assert (tokenizer.decode(ids[0]), tokenizer.decode(ids[0], keep_special=True)) == (
        "1",
        "[CLS]1[SEP][PAD]",
    )


def test_misuse_is_named(compared):
    with pytest.raises(InputError, match="Id -100"):
        load(compared, "char").decode([5, -100])
    for arm, count in itertools.product(("char", "bytebpe"), (1, 40)):
        for wrong in (-load(compared, arm).size - 1, load(compared, arm).size, 2**40):
            with pytest.raises(InputError, match=f"Id {wrong} "):
                load(compared, arm).decode([5] * count + [wrong])
    with pytest.raises(InputError, match=r"no \[CLS\]"):
        load(compared, "charfold").encode("你", add_special=True)
    assert load(compared, "char").decode(map(int, "56")) == load(compared, "char").decode([5, 6])
    with pytest.raises(TypeError, match="one flat sequence"):
        load(compared, "char").decode([[5, 6]])
    with pytest.raises(TypeError, match="iterable, not int"):
        load(compared, "char").decode(np.int64(5))
    with pytest.raises(TypeError, match="encode_batch"):
        load(compared, "char").encode(["你好"])
    with pytest.raises(TypeError, match="list of strings"):
        load(compared, "char").encode_batch("你好")


def test_a_copy_loads_and_a_changed_one_is_refused(compared, tmp_path):
    copy = shutil.copytree(compared.folder / "results/vocab/bpe", tmp_path / "copy")
    assert zhtok.load(copy).encode_batch(TEXTS) == load(compared, "bpe").encode_batch(TEXTS)
    (copy / "vocab.json").write_bytes(
        (copy / "vocab.json").read_bytes().replace(b"[MASK]", b"[HIDE]")
    )
    with pytest.raises(InputError, match="was changed"):
        zhtok.load(copy)
    with pytest.raises(InputError, match="not a whole vocabulary folder"):
        zhtok.load(tmp_path)


def test_normalisation_goes_with_the_vocabulary(tmp_path):
    project = trained(tmp_path, ["２０２４年"] * 3, "bpe8k", normalize="NFKC")
    assert project.documents("bpe8k") == ["2024年"] * 3
    assert (
        project.tokenizer("bpe8k").encode("２０２４年")
        == exported(project, "bpe8k").encode("２０２４年").ids
        == project.ids("bpe8k")[0]
    )


def test_shards_are_a_sequence_tied_to_their_vocabulary(compared):
    folder = compared.folder / "results/shards/bpe/train"
    shards, rows = zhtok.open_shards(folder, load(compared, "bpe")), compared.ids("bpe")
    assert (len(shards), shards.tokens) == (len(rows), sum(map(len, rows)))
    assert pickle.loads(pickle.dumps(shards))[-1].tolist() == rows[-1]
    with pytest.raises(IndexError):
        shards[len(rows)]
    with pytest.raises(InputError, match="was made with vocabulary"):
        zhtok.open_shards(folder, load(compared, "char"))


def test_loading_is_light(compared):
    program = (
        "import sys, zhtok\n"
        "for arm in ('char', 'bpe', 'word', 'pretrained'):\n"
        "    zhtok.load('results/vocab/' + arm).encode('你')\n"
        "print({'snakemake', 'pandas', 'matplotlib', 'pydantic'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=compared.folder, text=True)
        == "set()\n"
    )


@pytest.mark.parametrize("arm", ["char", "charfold", "bpe", "word", "unigram"])
def test_format_1_still_opens(arm):
    """The folder was written by the first release. It must never be written again."""
    folder = ROOT / "tests/format1"
    tokenizer = zhtok.load(folder / "vocab" / arm)
    rows = [row.tolist() for row in zhtok.open_shards(folder / "shards" / arm / "train", tokenizer)]
    assert rows == tokenizer.encode_batch((folder / "corpus.txt").read_text("utf-8").splitlines())
