"""Exports hold every token of the shards."""

import contextlib
import itertools
import json
import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiktoken
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet
from tiktoken.load import load_tiktoken_bpe

import zhtok
from example_proto import read_examples
from support import Project, example, mixed_texts, news, trained
from zhtok.errors import InputError
from zhtok.files import write_stream
from zhtok.shards.megatron import read_shard, write_shard
from zhtok.shards.tfrecord import examples
from zhtok.text.arrays import bounds_of

FORMS = {"": {}, "-sep": {"end_with_sep": True}, "-window8": {"window": 8}}
EXPORTS = [
    {"format": form} | options
    for form in ("megatron", "parquet", "tfrecord")
    for options in FORMS.values()
]
TEXTS = [*news(80), "一二三四五六", "一二三四五六七", "一"]


def expected_rows(documents, suffix):
    if suffix != "-window8":
        return [{"input_ids": ids + [3] * bool(suffix)} for ids in documents]
    windows = [[2, *ids[at : at + 6], 3] for ids in documents for at in range(0, len(ids), 6)]
    return [
        {"input_ids": (row + [0] * 8)[:8], "attention_mask": ([1] * len(row) + [0] * 8)[:8]}
        for row in windows
    ]


def exported(folder):
    return trained(folder, TEXTS, "char", exports=EXPORTS, piece_bytes=9000, heldout=0.2)


def test_each_format_holds_the_same_rows(tmp_path):
    project, folder = exported(tmp_path), tmp_path / "results/exports/char"
    for suffix in FORMS:
        for split in ("train", "heldout"):
            expected = expected_rows(project.ids("char", split), suffix)
            files = sorted((folder / f"tfrecord{suffix}" / split).iterdir())
            assert read_examples(b"".join(path.read_bytes() for path in files)) == expected
            assert parquet.read_table(folder / f"parquet{suffix}" / split).to_pylist() == expected
            ids, bounds = read_shard(folder / f"megatron{suffix}" / split)
            assert [row.tolist() for row in np.split(ids, bounds[1:-1])] == [
                row["input_ids"] for row in expected
            ]


def test_windows_carry_word_ids_and_the_documented_lines_mask_whole_words(tmp_path):
    forms = ("parquet", "tfrecord")
    exports = [{"format": form, "window": 128, "word_ids": True} for form in forms]
    project, expected = trained(tmp_path, TEXTS, "bpe8k", exports=exports, piece_bytes=9000), []
    for words in map(project.tokenizer("bpe8k").word_ids, TEXTS):
        for at in range(0, len(words), 126):
            row = [word - words[at] for word in words[at : at + 126]]
            expected.append([-1, *row, *[-1] * (127 - len(row))])
    folder = tmp_path / "results/exports/bpe8k"
    rows = parquet.read_table(folder / "parquet-window128/train").to_pylist()
    assert [row["word_ids"] for row in rows] == expected
    files = sorted((folder / "tfrecord-window128/train").iterdir())
    assert read_examples(b"".join(path.read_bytes() for path in files)) == rows

    with contextlib.chdir(tmp_path):
        exec(example("exports", "is_masked"), found := {})
    is_masked, words = found["inputs"] == 4, np.array(expected)
    assert 0.1 < is_masked[words >= 0].mean() < 0.2 and not is_masked[words < 0].any()
    assert (is_masked[:, 1:] == is_masked[:, :-1])[words[:, 1:] == words[:, :-1]].all()
    restored = np.where(found["labels"] == -100, found["inputs"], found["labels"])
    assert restored.tolist() == [row["input_ids"] for row in rows]


def test_an_arm_without_sep_is_named(tmp_path):
    with pytest.raises(InputError, match=r"charfold has no \[SEP\]"):
        trained(tmp_path, TEXTS, "charfold", exports=[{"format": "parquet", "end_with_sep": True}])
    assert not (tmp_path / "results").exists()
    windows = [{"format": "parquet", "window": 8}]
    built = trained(tmp_path, TEXTS, "char", "charfold", exports=windows)
    assert "passes over each arm that has no [CLS]" in built.output
    assert [path.name for path in tmp_path.glob("results/exports/*")] == ["char"]


@given(
    st.lists(
        st.lists(
            st.integers(0, 63).flatmap(lambda bits: st.integers(-(bits == 63), 2**bits - 1)),
            max_size=40,
        )
    )
)
def test_the_tfrecord_writer_against_protobuf(rows):
    bounds = bounds_of(np.array(list(map(len, rows)), np.int64))[:, None]
    values = np.array([value for row in rows for value in row], np.int64)
    written = examples({"名": False}, values, bounds[:-1].copy(), bounds[1:].copy())
    assert read_examples(written.tobytes()) == [{"名": row} for row in rows]


def test_a_bare_format_takes_the_arms_that_it_can_express(byte_level):
    def arms(form):
        return {path.parts[-2] for path in byte_level.folder.glob(f"results/exports/*/{form}")}

    assert arms("tiktoken") == {"qwen", "llama3", "gpt2", "o200k", "own", "ranks"}
    assert arms("gguf") == {"qwen", "llama3", "gpt2", "o200k", "deepseek", "ranks"}
    assert "char" in arms("bert") and "qwen" not in arms("bert")


@pytest.mark.parametrize("arm", ["qwen", "llama3", "gpt2", "o200k", "own", "ranks"])
def test_tiktoken_gives_our_ids(byte_level, arm, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    folder, ours = (
        byte_level.folder / "results/exports" / arm / "tiktoken",
        byte_level.tokenizer(arm),
    )
    ranks, settings = (
        load_tiktoken_bpe(f"{folder}/vocab.tiktoken"),
        json.loads((folder / "encoding.json").read_bytes()),
    )
    texts = [*mixed_texts(), "a".join(ours.special_tokens)]
    theirs = tiktoken.Encoding(mergeable_ranks=ranks, **settings).encode_batch(
        texts, allowed_special="all"
    )
    assert theirs == ours.encode_batch(texts, allowed_special="all")


def test_the_blend_and_its_update(byte_level, tmp_path):
    project = Project(shutil.copytree(byte_level.folder, tmp_path / "copy"), **byte_level.config)
    shutil.copytree(project.folder / "results/vocab/qwen", project.folder / "frozen/qwen")
    project.config |= {"arms": ["qwen"], "shards": ["qwen"], "vocab_from": "frozen"}
    project.config["exports"] = project.config["exports"][:1]
    project.write("english.txt", (project.folder / "english.txt").read_text()[:20_000])
    stamps = project.stamps("results/exports/qwen/blend/*.bin")
    assert re.search(r"qwen's blend leaves out .*english-\w+\.heldout", project.build().output)
    changed = stamps.items() - project.stamps("results/exports/qwen/blend/*.bin").items()
    assert changed and all("english" in path.name for path, _ in changed)

    blend = json.loads(project.results()["exports/qwen/blend/blend.json"])
    prefixes = list(map(Path, blend["train"][1::2]))
    assert {prefix.parent for prefix in prefixes} == {project.folder / "results/exports/qwen/blend"}
    ids = [read_shard(prefix)[0] for prefix in prefixes]
    end = project.tokenizer("qwen").eos_id
    assert np.concatenate(ids).tolist() == [id for row in project.ids("qwen") for id in [*row, end]]
    sizes = np.array(list(map(len, ids))) * [1, 1, 2.5]
    assert list(map(float, blend["train"][::2])) == pytest.approx(sizes / sizes.sum())
    assert "news.heldout" in blend["valid"][1] and not any(
        "english-" in each for each in blend["valid"]
    )


@pytest.mark.parametrize("length", [1, 97, 20_000])
def test_packed_sequences(byte_level, length):
    tokenizer = byte_level.tokenizer("qwen")
    stream = [id for row in byte_level.ids("qwen") for id in [*row, tokenizer.eos_id]]
    packed = zhtok.open_shards(byte_level.folder / "results/shards/qwen/train", tokenizer, length)
    assert len(packed) == len(stream) // length > 1
    for index in range(min(len(packed), 2000)):
        assert packed[index].tolist() == stream[index * length : (index + 1) * length]


def test_packing_10_000_shards_with_few_file_handles(byte_level, tmp_path):
    (tmp_path / "train").mkdir()
    batch = np.array([7, 8]), np.array([0, 2])
    write_shard(tmp_path / "one", [batch], np.dtype("<u2"), write_stream)
    shards = [
        {"name": f"{n:05}", "split": "train", "tokens": 2, "documents": 1} for n in range(10_000)
    ]
    for shard, suffix in itertools.product(shards, (".bin", ".idx")):
        (tmp_path / "train" / f"{shard['name']}{suffix}").hardlink_to(tmp_path / f"one{suffix}")
    listing = {"format": 1, "vocabulary": byte_level.tokenizer("qwen").digest, "shards": shards}
    (tmp_path / "shards.json").write_text(json.dumps(listing))
    program = (
        "import zhtok; tok = zhtok.load('results/vocab/qwen')\n"
        f"rows = zhtok.open_shards('{tmp_path}/train', tok, 1500)\n"
        "print({row.tolist() == [7, 8, tok.eos_id] * 500 for row in rows})"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=byte_level.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)),
    )
    assert output == b"{True}\n"
