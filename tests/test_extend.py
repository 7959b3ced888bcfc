"""Extending someone else's vocabulary, and resizing a model to it."""

import json
import unicodedata
from collections import Counter
from itertools import pairwise

import pytest
import tokenizers

from support import ZHTOK, english, mixed_texts, news, run_zhtok, trained
from test_other_readers import run_with
from zhtok.bpe.byte_names import BYTE_NAMES, bytes_of
from zhtok.errors import InputError

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def continued_bpe(base, texts, count):
    """The plain way: count all pairs, merge the commonest, and again."""
    ids = base.get_vocab()
    pieces = Counter(
        piece for text in texts for piece, _ in base.pre_tokenizer.pre_tokenize_str(text)
    )
    rows = [
        ([token.value for token in base.model.tokenize(piece)], n) for piece, n in pieces.items()
    ]
    merges = []
    while len(merges) < count:
        pairs = Counter()
        for row, n in rows:
            for pair in pairwise(row):
                pairs[pair] += n * (not bytes_of("".join(pair)).isascii())
        best = min(pairs, key=lambda pair: (-pairs[pair], ids[pair[0]], ids[pair[1]]))
        merges.append(list(best))
        ids["".join(best)] = len(ids)
        for row, _ in rows:
            for at in range(len(row) - 1):
                if tuple(row[at : at + 2]) == best:
                    row[at : at + 2] = ["".join(best)]
    return merges


def check_against_plain(folder, source, base, **options):
    texts = [*news(25), *english()[:20], *["cafe\u0301 cafe\u0301"] * 40]
    arm = {"kind": "extend", "source": source, "add": 60, "count_long_runs_once": False, **options}
    ours = trained(folder, texts, arm, shards=[]).tokenizer("extend")
    saved = folder / "results/vocab/extend/tokenizer.json"
    normal = [unicodedata.normalize("NFC", text) if base.normalizer else text for text in texts]
    assert json.loads(saved.read_bytes())["model"]["merges"][-60:] == continued_bpe(
        base, normal, 60
    )
    theirs = tokenizers.Tokenizer.from_file(str(saved))
    assert ours.encode_batch(mixed_texts()) == [
        each.ids for each in theirs.encode_batch(mixed_texts())
    ]
    assert base.get_vocab().items() < theirs.get_vocab().items()


def test_merges_are_those_of_plain_continued_bpe(byte_level, tmp_path):
    source = str(byte_level.folder / "base")
    check_against_plain(
        tmp_path, source, tokenizers.Tokenizer.from_file(f"{source}/tokenizer.json")
    )


def test_tiktokens_ranks_extend(byte_level, tmp_path):
    base = tokenizers.Tokenizer.from_file(f"{byte_level.folder}/results/vocab/ranks/tokenizer.json")
    options = {"split": "qwen", "special_tokens": {"<|endoftext|>": 1300}}
    check_against_plain(tmp_path, str(byte_level.folder / "ranks.tiktoken"), base, **options)


@pytest.mark.hub
@pytest.mark.parametrize("name", [SMOL, "openai-community/gpt2"])
def test_models_from_the_hub_extend(tmp_path, name):
    check_against_plain(tmp_path, name, tokenizers.Tokenizer.from_pretrained(name))


def test_old_ids_stay_and_every_new_entry_is_reached(byte_level):
    old, small, large = map(byte_level.vocab, ("base", "more-300", "more-1200"))
    assert old.items() < small.items() < large.items() and len(large) == len(old) + 1 + 1200
    assert set(BYTE_NAMES) <= set(small) and "ñ" not in old
    model = tokenizers.Tokenizer.from_file(
        f"{byte_level.folder}/results/vocab/more-1200/tokenizer.json"
    ).model
    assert all(
        [token.id for token in model.tokenize(name)] == [large[name]]
        for name in list(large)[len(old) :]
    )
    base, more = byte_level.tokenizer("base"), byte_level.tokenizer("more-1200")
    plain = [text for text in english() if text.isascii()]
    assert more.encode_batch(plain) == base.encode_batch(plain) and more.eos_id == base.eos_id
    assert (
        more.decode(more.encode("\U00040000"))
        == "\U00040000"
        != base.decode(base.encode("\U00040000"))
    )


def test_terms_and_what_entries_buy(byte_level):
    assert [
        len(byte_level.tokenizer("more-300").encode(term))
        for term in ("对乙酰氨基酚", "对乙酰水杨酸")
    ] == [1, 1]
    assert "维生素B12</span>" in byte_level.results()["report.html"].decode()
    rows = [row for row in byte_level.table("extension") if row["source"] == "all"]
    curve, whole = (
        {(row["arm"], row["part"]): float(row["value"]) for row in rows},
        byte_level.summary("chars_per_token"),
    )
    assert (curve["more-1200", "0"], curve["more-1200", "1200"]) == (
        whole["base"],
        whole["more-1200"],
    )
    assert whole["more-300"] < curve["more-1200", "1000"] < whole["more-1200"]


def test_a_base_of_another_type_is_refused(project):
    project.write("data/a.txt", "你好")
    project.write("bert/vocab.txt", "[UNK]\n[CLS]\n[SEP]\n")
    project.config["arms"] = [{"kind": "extend", "source": "bert", "add": 9}]
    with pytest.raises(InputError, match=r"bert cannot be extended\. It is a WordPiece"):
        project.build()


@pytest.mark.lm
def test_resize(byte_level, tmp_path):
    """Tied in one file; and untied, padded beyond the vocabulary, in bfloat16 and in shards."""
    program = """
        import shutil, subprocess, torch, transformers
        folder, zhtok = given
        found = []
        for name, padding, dtype in (("tied", 0, torch.float32), ("untied", 39, torch.bfloat16)):
            base = transformers.AutoTokenizer.from_pretrained("base")
            config = transformers.LlamaConfig(
                vocab_size=len(base) + padding, intermediate_size=len(base) + padding,
                hidden_size=16,
                num_hidden_layers=1, num_attention_heads=2, tie_word_embeddings=not padding,
            )
            old = transformers.LlamaForCausalLM(config).to(dtype)
            old.save_pretrained(f"{folder}/{name}", max_shard_size="50KB" if padding else "1GB")
            shutil.copytree("base", f"{folder}/{name}", dirs_exist_ok=True)
            out = f"{folder}/new/{name}"
            subprocess.run([zhtok, "resize", f"{folder}/{name}", "more-300", out], check=True)
            load = transformers.AutoModelForCausalLM.from_pretrained
            new, old = load(out), load(f"{folder}/{name}")
            tokenizer = transformers.AutoTokenizer.from_pretrained(out)
            ids, size = torch.tensor([base("old text").input_ids]), len(base)
            torch.testing.assert_close(new(ids).logits[..., :size], old(ids).logits[..., :size])
            (term,), parts = (each("对乙酰氨基酚").input_ids for each in (tokenizer, base))
            for table in (new.get_input_embeddings().weight, new.get_output_embeddings().weight):
                torch.testing.assert_close(table[term], table[parts].float().mean(0).to(dtype))
            found.append([len(table), len(tokenizer), tokenizer.eos_token])
    """
    size = byte_level.tokenizer("more-300").size
    found = run_with(
        ["transformers==5.27.1"], byte_level, program, [str(tmp_path), ZHTOK], with_torch=True
    )
    assert found == [[size, size, "</s>"], [-(-size // 64) * 64, size, "</s>"]]
    assert len(list(tmp_path.glob("new/untied/*.safetensors"))) > 1
    assert "exists already" in run_zhtok(
        byte_level, "resize", "base", "more-300", tmp_path / "tied", fails=True
    )
    other = "results/vocab/qwen"
    assert "not this arm's base" in run_zhtok(
        byte_level, "resize", other, "more-300", tmp_path / "x", fails=True
    )
