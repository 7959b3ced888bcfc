"""Byte-level and outside arms, weights and `shards`, through the workflow."""

import json
import re
from collections import Counter

import pytest
import tokenizers

from support import code_files, lines, mixed_texts, news, run_zhtok, trained
from zhtok.arms import outside, outside_words
from zhtok.arms.kinds import pretrained
from zhtok.arms.tokenizer import Tokenizer
from zhtok.bpe.byte_names import BYTE_NAMES
from zhtok.errors import InputError
from zhtok.splits.patterns import SPLITS


@pytest.mark.parametrize("arm", [*SPLITS, "own", "ranks", "base", "more-1200"])
def test_the_saved_file_gives_our_ids(byte_level, arm):
    theirs = tokenizers.Tokenizer.from_file(
        f"{byte_level.folder}/results/vocab/{arm}/tokenizer.json"
    )
    ours, texts = byte_level.tokenizer(arm), mixed_texts()
    assert ours.encode_batch(texts) == [each.ids for each in theirs.encode_batch(texts)]
    marked = "甲".join(ours.special_tokens)
    assert ours.encode(marked, allowed_special="all") == theirs.encode(marked).ids
    assert set(ours.encode(marked)).isdisjoint(ours.special_tokens.values())
    assert ours.size == theirs.get_vocab_size()


def test_bytes_then_merges_then_special_tokens(byte_level):
    plain, own = byte_level.tokenizer("qwen"), byte_level.tokenizer("own")
    assert list(byte_level.vocab("qwen"))[:256] == BYTE_NAMES
    assert plain.special_tokens == {"<|endoftext|>": 1997, "<|im_start|>": 1998, "<|im_end|>": 1999}
    assert (plain.eos_id, plain.pad_id, plain.bos_id) == (1997, 1997, None)
    assert (own.pad_id, own.bos_id, own.eos_id, own.special_tokens["<|reserved_3|>"]) == (
        1993,
        1994,
        1995,
        1999,
    )
    (a,) = own.encode("a")
    assert own.encode_batch(["a", ""], add_special=True) == [[1994, a, 1995], [1994, 1995]]
    assert plain.encode_padded(["a", ""], add_special=True).input_ids.tolist() == [
        [a, 1997],
        [1997, 1997],
    ]
    ids = own.encode("<go>a<end>", allowed_special={"<end>"})
    assert (ids[-1], own.decode(ids), own.decode(ids, keep_special=True)) == (
        1995,
        "<go>a",
        "<go>a<end>",
    )
    with pytest.raises(InputError, match="'<x>' is not a special token"):
        own.encode("a", allowed_special={"<x>"})


def test_byte_tokens_are_shown_as_text(byte_level):
    shown = run_zhtok(byte_level, "cut", "中国𠮷", "--vocab", "results/vocab/qwen").split()
    assert shown[2:] == ["中国", "<0xF0>", "<0xA0>", "<0xAE>", "<0xB7>"]
    assert {"中国", "<0xE4>"} <= {row["token"] for row in byte_level.table("vocabulary/qwen")}
    (shared,) = (
        row for row in byte_level.table("overlap") if (row["arm"], row["other"]) == ("char", "qwen")
    )
    ours = {row["token"] for row in byte_level.table("vocabulary/qwen")}
    assert int(shared["shared_entries"]) == len(
        ours & {row["token"] for row in byte_level.table("vocabulary/char")}
    )


def test_only_the_named_arms_have_shards(byte_level):
    assert {path.name for path in byte_level.folder.glob("results/shards/*")} == {
        "qwen",
        "more-1200",
    }
    counted = byte_level.summary("counted_share_of_train")
    assert counted["qwen"] == 1 and 0.1 < counted["llama3"] < 0.5
    assert re.search(
        "come from a sample.*llama3", byte_level.results()["report.html"].decode(), re.DOTALL
    )


def test_a_folder_of_code_is_a_source_with_its_share(byte_level):
    documents = byte_level.documents("qwen") + byte_level.documents("qwen", "heldout")
    assert all(path.read_text().rstrip("\n") in documents for path in code_files())
    sizes = [int(row["train_characters"]) for row in byte_level.table("corpus")]
    share = 2.5 * sizes[2] / (sum(sizes) + 1.5 * sizes[2])
    assert float(byte_level.table("corpus")[2]["weighted_share"]) == pytest.approx(share)
    assert f'after weights">{share:.1%}</td>' in byte_level.results()["report.html"].decode()


def test_weights_count_in_every_kind(project):
    arms = ["char", "bpe8k", "word50k", "byte32k", {"kind": "unigram", "size": 30}]
    project.write("a.txt", lines(["北京"] * 4 + ["上海"] * 10))
    project.write("b.txt", lines(["天津"] * 3))
    project.write("c.txt", lines(["重庆"] * 12 + ["广州"] * 3))
    corpus = ["a.txt", {"path": "b.txt", "weight": 4}, {"path": "c.txt", "weight": 0.5}]
    project.config |= {"corpus": corpus, "arms": arms, "heldout": 0, "shards": []}
    project.build()
    order = ["天津", "上海", "重庆", "北京"]
    assert "".join(list(project.vocab("char"))[5:]) == "".join(order)
    for arm in ("bpe8k", "word50k", "byte32k"):
        ids = [project.tokenizer(arm).encode(word) for word in order]
        assert ids == sorted(ids) and {len(each) for each in ids} == {1}
    assert len(project.tokenizer("byte32k").encode("广州")) > 1  # seen 1.5 times
    scores = json.loads(project.results()["vocab/unigram/model.json"])["scores"]
    chances = [
        sum(scores[id] for id in project.tokenizer("unigram").encode(word)) for word in order
    ]
    assert chances == sorted(chances, reverse=True)


def test_a_pretrained_folder_keeps_its_end_token_and_template(byte_level):
    config = json.loads(byte_level.results()["vocab/base/tokenizer_config.json"])
    assert (config["eos_token"], config["chat_template"]) == (
        "</s>",
        "{{ messages[0].content }}</s>",
    )
    assert byte_level.tokenizer("ranks").eos_id == 1300


def loaded(path):
    return Tokenizer(pretrained.load_vocabulary(pretrained.Options(source=str(path)), "test"))


def test_berts_word_list_and_long_documents(tmp_path, monkeypatch):
    common = [char for char, _ in Counter("".join(news(50))).most_common(500)]
    (tmp_path / "vocab.txt").write_text(
        lines(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "ab", "##ab", *common])
    )
    bert = loaded(tmp_path)
    assert (bert.encode("ABab的"), bert.eos_id) == ([4, 5, 6 + common.index("的")], 3)
    texts = ["ab", "".join(news(60)) + "ab" * 3000 + " abab" * 3000, "", "的"]
    whole = bert.encode_batch(texts), bert.offsets(texts[1])
    monkeypatch.setattr(outside_words, "word_encoder", lambda vocabulary: None)
    bert = loaded(tmp_path)  # in the library
    monkeypatch.setattr(outside, "_BATCH", 1000)
    monkeypatch.setattr(outside, "_OVERLAP", 200)
    assert (bert.encode_batch(texts), bert.offsets(texts[1])) == whole


def test_control_tokens_among_a_unigram_models_pieces_stay_text(tmp_path):
    end = "<｜end▁of▁sentence｜>"
    pieces = [
        ("<unk>", 0),
        ("<pad>", 0),
        (end, 0),
        *((char, -5) for char in sorted(set(f"ab<pad>{end}"))),
    ]
    library = tokenizers.Tokenizer(tokenizers.models.Unigram(pieces, 0))
    library.add_special_tokens(["<unk>", "<pad>", end])
    library.save(str(tmp_path / "tokenizer.json"))
    tokenizer = loaded(tmp_path)
    assert tokenizer.pieces(f"a{end}b<pad>") == list(f"a{end}b<pad>") and tokenizer.eos_id == 2


def test_tokens_that_share_a_character_are_one_unit_against_gold(tmp_path):
    (tmp_path / "gold.txt").write_text("一 丁 七\n")
    arm = {"kind": "bytebpe", "size": 261}
    project = trained(
        tmp_path, ["一丁", "一万", "一上"] * 3, arm, gold="gold.txt", target="metrics"
    )
    spans = project.tokenizer("bytebpe").offsets("一丁七")
    assert spans == [(0, 1), (0, 2), (1, 2), (2, 3), (2, 3)]
    assert project.summary("word_precision")["bytebpe"] == 1 / 2
