"""Exports hold every token of the shards."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from example_proto import read_examples
from support import news, trained
from zhtok.errors import InputError
from zhtok.shards.megatron import read_shard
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


def test_an_arm_without_sep_is_named(tmp_path):
    with pytest.raises(InputError, match=r"charfold has no \[SEP\]"):
        trained(tmp_path, TEXTS, "charfold", exports=[{"format": "parquet", "end_with_sep": True}])
    assert not (tmp_path / "results").exists()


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
