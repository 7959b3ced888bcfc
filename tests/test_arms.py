"""Each arm against its definition."""

import collections
import json
import re

import jieba
import numpy as np
import pytest
import tokenizers
import yaml
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, pre_tokenizers, trainers

from support import ROOT, lines, news, reviews, trained
from zhtok.arms import word_counts
from zhtok.arms.training import TrainingCorpus
from zhtok.arms.vocabulary import CONTROL_TOKENS
from zhtok.corpus.pieces import pieces_in
from zhtok.errors import InputError
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.shards import megatron
from zhtok.text.arrays import Texts
from zhtok.words.counting import WordCounter

TEXTS = news(500) + reviews()[:300]
BPE = {"name": "bpe", "kind": "bpe", "size": 3000}


def numbered(*groups):
    tokens = dict.fromkeys(token for group in groups for token in group)
    return {token: id for id, token in enumerate(tokens)}


def library_bpe(texts, size, pre_tokenizer, alphabet):
    tokenizer = tokenizers.Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizer
    options = {"special_tokens": CONTROL_TOKENS, "initial_alphabet": alphabet, "min_frequency": 2}
    tokenizer.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=size, show_progress=False, **options)
    )
    return tokenizer


def frequent(texts, times=3):
    return [
        char for char, count in collections.Counter("".join(texts)).most_common() if count >= times
    ]


def test_the_classic_config_gives_what_jieba_and_tokenizers_give(tmp_path):
    texts = [*TEXTS, "a b  c\u20031 2"]
    config = yaml.safe_load((ROOT / "config/classic.yaml").read_text())
    project = trained(tmp_path, texts, **config, piece_bytes=50_000)
    alphabet, cuts = frequent(texts), [jieba.lcut(text) for text in texts]
    words = [word for word, _ in collections.Counter(w for cut in cuts for w in cut).most_common()]
    for arm, vocab, units in [
        ("char", numbered(CONTROL_TOKENS, alphabet), texts),
        ("word50k", numbered(CONTROL_TOKENS, words), cuts),
        ("wordfb", numbered(CONTROL_TOKENS, words, alphabet), cuts),
    ]:
        assert project.vocab(arm) == vocab
        assert project.ids(arm) == [[vocab.get(unit, 1) for unit in row] for row in units]
    splitting = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Digits(True)]
    )
    for arm, size in [("bpe8k", 8000), ("bpe32k", 32000)]:
        oracle = library_bpe(texts, size, splitting, alphabet)
        assert project.vocab(arm) == oracle.get_vocab()
        assert project.ids(arm) == [oracle.encode(text).ids for text in texts]


def test_bpe_has_the_alphabet_of_char_and_keeps_whitespace_and_digits_apart(tmp_path):
    project, alphabet = trained(tmp_path, TEXTS, BPE), frequent(TEXTS)
    runs = re.findall(f"[{re.escape(''.join(alphabet))}]+", "\n".join(TEXTS))
    splitting = pre_tokenizers.Split(tokenizers.Regex(r"\s|\p{N}"), "isolated")
    assert project.vocab("bpe") == library_bpe(runs, 3000, splitting, alphabet).get_vocab()


def test_words_beyond_the_size_are_unknown_or_spelled(tmp_path, monkeypatch):
    arms = [
        {"name": name, "kind": "word", "size": 4000, "fallback": name == "spelled"}
        for name in ("plain", "spelled")
    ]
    project, cuts = (
        trained(tmp_path, TEXTS, *arms, piece_bytes=40_000),
        list(map(jieba.lcut, TEXTS)),
    )
    ranked = collections.Counter(word for cut in cuts for word in cut).most_common()
    assert ranked[3999][1] == ranked[4000][1], "the cut-off falls inside a tie"
    plain = numbered(CONTROL_TOKENS, [word for word, _ in ranked[:4000]])
    spelled = numbered(plain, frequent(TEXTS))
    assert (project.vocab("plain"), project.vocab("spelled")) == (plain, spelled)
    assert project.ids("plain") == [[plain.get(word, 1) for word in cut] for cut in cuts]
    units = [
        [unit for word in cut for unit in ([word] if word in spelled else word)] for cut in cuts
    ]
    assert project.ids("spelled") == [[spelled.get(unit, 1) for unit in row] for row in units]

    monkeypatch.setattr(word_counts, "_ENTRIES_IN_MEMORY", 3000)  # several parts on disk
    monkeypatch.chdir(tmp_path)
    pieces = pieces_in(list(tmp_path.glob("zhtok-work/pieces/*")))
    words = dict(items_in(tmp_path.glob("zhtok-work/words/*/*")))
    corpus = TrainingCorpus(Job("vocab", "test", code=""), pieces, words)
    assert word_counts.most_frequent_words(corpus, 4000, None) == list(plain)[5:]


@given(st.lists(st.text("ab\0\U0010ffff", min_size=1, max_size=6), max_size=200))
def test_counting_words(words):
    counter = WordCounter().add(Texts.of(words[:9])).add(Texts.of(words[9:]))
    expected = collections.Counter(words)
    assert list(zip(counter.words.strings(), counter.counts, strict=True)) == list(expected.items())
    assert counter.firsts.tolist() == list(map(words.index, expected))


def test_a_user_dictionary_travels_with_the_vocabulary(project):
    project.write("data/a.txt", lines(["他来到了杭研大厦"] * 3))
    dictionary = project.write("words.txt", "杭研大厦\n")
    project.config |= {
        "heldout": 0,
        "arms": ["wordfb", {"name": "word50k", "user_dict": "words.txt"}],
    }
    project.build()
    dictionary.unlink()
    assert project.tokenizer("word50k").pieces("来到了杭研大厦") == ["来到", "了", "杭研大厦"]
    assert project.tokenizer("wordfb").pieces("来到了杭研大厦") == ["来到", "了", "杭研", "大厦"]


def test_options_shape_the_entries(compared):
    def merged(arm):
        return [
            token
            for token in list(compared.vocab(arm))[5:]
            if len(token) > 1 and not token.startswith("<0x")
        ]

    assert any("，" in token for token in merged("bpe32k"))
    assert not any(set(token) & set("，。+<") for token in merged("bytes"))
    assert max(map(len, merged("inwords"))) == 3
    for text in news(50, 3000):
        ends = {end for _, end in compared.tokenizer("inwords").offsets(text)}
        assert {end for _, _, end in jieba.tokenize(text)} <= ends
    assert not any(char.isdigit() for token in merged("digits") for char in token)
    assert compared.tokenizer("digits").pieces("你好12")[-2:] == ["1", "2"]
    assert compared.tokenizer("bytes").pieces("𠮷") == ["<0xF0>", "<0xA0>", "<0xAE>", "<0xB7>"]


def test_no_learned_token_takes_a_control_tokens_name(tmp_path):
    texts = ["[MASK]", "[PAD]", "我[MASK]爱[PAD]"] * 20
    arms = [BPE, {"name": "unigram", "kind": "unigram", "size": 100}, "wordfb"]
    project = trained(tmp_path, texts, *arms)
    for arm in ("bpe", "unigram", "wordfb"):
        assert list(project.vocab(arm).values()) == list(range(project.tokenizer(arm).size))
        assert min(map(min, project.ids(arm))) >= 5
        assert project.documents(arm) == texts
    assert any("MASK" in token for token in list(project.vocab("bpe"))[5:])


def test_unicode_line_ends_stay_inside_a_document(tmp_path):
    texts = ["甲\u2028乙\u0085丙\n丁"] * 5
    project = trained(tmp_path, texts, "char", "charfold", "bpe8k", "wordfb")
    for arm in ("char", "charfold", "bpe8k", "wordfb"):
        assert project.documents(arm) == texts
        assert project.ids(arm) == project.tokenizer(arm).encode_batch(texts)


def test_charfold(project):
    project.write("data/a.txt", lines(["3３①aＡ"] * 5 + ["少"] * 4))
    project.config |= {"heldout": 0, "arms": ["charfold"]}
    tokenizer = project.build("metrics").tokenizer("charfold")
    assert tokenizer.encode("3３①aＡ少٣") == [2, 2, 4, 3, 5, 1, 2]
    assert project.summary("lost_char_rate")["charfold"] == pytest.approx((3 * 5 + 4) / 29)
    padded = tokenizer.encode_padded(["①Ａ"], 8).input_ids[0]
    assert (padded.tolist(), tokenizer.decode(padded)) == ([4, 5, 0, 0, 0, 0, 0, 0], "①Ａ")


def test_a_size_with_no_room_for_the_alphabet_or_for_bytes_is_refused(tmp_path):
    texts = ["".join(map(chr, range(0x4E00, 0x4E00 + 300)))] * 3
    with pytest.raises(InputError, match=r"size 100 .* 300 characters.*Raise `size`"):
        trained(tmp_path, texts, {"kind": "bpe", "size": 100})


def test_the_alphabet_takes_at_most_three_quarters(tmp_path):
    """Rare characters go in pairs here, so the larger BPE arm's merges do not serve the smaller."""
    rare = "".join(map(chr, range(0x20000, 0x20000 + 14_000)))
    texts = [*news(150), *[rare] * 3]
    arms = ["bpe8k", "bpe32k", {"kind": "unigram", "size": 8000}]
    project = trained(tmp_path, texts, *arms, target="all")
    alphabet = frequent(texts)
    for arm in ("bpe8k", "unigram"):
        assert {token for token in project.vocab(arm) if len(token) == 1} == set(alphabet[:6000])
        assert project.documents(arm) == texts
        theirs = tokenizers.Tokenizer.from_file(f"{tmp_path}/results/vocab/{arm}/tokenizer.json")
        for text in [*texts[:30], rare, "a<0xE4>𠮷<"]:
            assert theirs.encode(text).ids == project.tokenizer(arm).encode(text)
    assert project.tokenizer("bpe8k").size == 8000 and "<0x00>" not in project.vocab("bpe32k")
    page = (tmp_path / "results/report.html").read_text()
    assert f"bpe8k spells its {len(alphabet) - 6000:,} rarest characters in bytes" in page


def test_a_capped_alphabet_shares_its_merges_exactly(tmp_path):
    project = trained(tmp_path, TEXTS, BPE | {"size": [1600, 9000]})
    kept = frequent(TEXTS)[:1200]
    runs = re.findall(f"[{re.escape(''.join(kept))}]+", "\n".join(TEXTS))
    splitting = pre_tokenizers.Split(tokenizers.Regex(r"\s|\p{N}"), "isolated")
    oracle = library_bpe(runs, 1600 - 256, splitting, kept).get_vocab()
    assert list(project.vocab("bpe-1600"))[261:] == sorted(oracle, key=oracle.get)[5:]


@pytest.mark.parametrize(("size", "dtype"), [(65_499, "<u2"), (65_500, "<i4"), (70_000, "<i4")])
def test_large_vocabularies_do_not_wrap(tmp_path, size, dtype):
    text = "".join(map(chr, range(0x20000, 0x20000 + size - 5)))
    project = trained(tmp_path, [text], {"name": "char", "min_count": 1})
    (shard,) = project.folder.glob("results/shards/char/train/*.bin")
    assert np.memmap(shard, dtype, "r").tolist() == list(range(5, size))


def test_bpe_beyond_16_bits(tmp_path):
    rare = "".join(map(chr, range(0x20000, 0x20000 + 66_000)))
    project = trained(
        tmp_path, [rare, rare[-3:], rare[-3:]], {"kind": "bpe", "size": 90_000, "min_count": 1}
    )
    assert project.ids("bpe")[1:] == [[66_006], [66_006]]


def test_index_offsets_pass_32_bits(tmp_path, monkeypatch):
    monkeypatch.setattr(megatron, "_AT_A_TIME", 2)
    megatron.write_index(
        tmp_path / "a.idx", [np.array([2**30]), np.array([2**30, 1])], np.dtype("<u2")
    )
    header, body = (content := (tmp_path / "a.idx").read_bytes())[:34], content[34:]
    assert (
        header
        == b"MMIDIDX\0\0" + (1).to_bytes(8, "little") + b"\x08" + np.array([3, 4], "<u8").tobytes()
    )
    assert np.frombuffer(body[12:], "<i8").tolist() == [0, 2**31, 2**32, 0, 1, 2, 3]


def test_bpe_samples_above_its_cap_from_all_sources(project):
    project.write("a.txt", lines(f"甲乙丙丁{number}" for number in range(2000)))
    project.write("b.txt", lines(f"子丑寅卯{number}" for number in range(2000)))
    project.config |= {
        "corpus": ["a.txt", "b.txt"],
        "arms": [BPE | {"sample_chars": 500, "min_pair_count": 10}],
    }
    vocab = project.build().vocab("bpe")
    about = json.loads((project.folder / "results/vocab/bpe/arm.json").read_bytes())["about"]
    assert {"甲乙丙丁", "子丑寅卯"} <= set(vocab)
    assert about["sampled_characters"] == 500 < about["corpus_characters"]
    project.config["arms"][0]["min_pair_count"] = 100  # only the whole corpus has so many
    assert "甲乙" not in project.build().vocab("bpe")


def test_sizes_share_one_training_and_one_segmentation(project):
    project.write("data/a.txt", "你好")
    project.config["arms"] = [BPE | {"size": [3000, 4000]}, "bpe8k", "word50k", "wordfb"]
    jobs = collections.Counter(
        rule for rule, _, _ in (job.partition("/") for job in project.jobs_run("-n"))
    )
    assert (jobs["learn_merges"], jobs["segment"], jobs["vocab"]) == (1, 1, 5)
