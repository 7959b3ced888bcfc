"""Logs in the layout of the Ali-CCP download: the join, and the vocabulary of ids."""

import gzip
import json
import re
import runpy
import shutil
from collections import Counter
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from example_proto import read_examples
from support import ROOT, Project, lines
from test_other_readers import run_with
from zhtok.clicklogs.common import CommonIndex, read_common
from zhtok.clicklogs.convert import convert_batch
from zhtok.clicklogs.features import Features
from zhtok.clicklogs.id_table import IdTable, look_up
from zhtok.clicklogs.packed_common import PackedCommon, pack_common
from zhtok.clicklogs.vocabulary import frozen_header
from zhtok.config.sources import Source
from zhtok.config.validate import validate_config
from zhtok.corpus.array_file import ArrayFile
from zhtok.corpus.discover import find_files, group_files
from zhtok.errors import InputError
from zhtok.jobs.job import Job

PRESET = (ROOT / "config/aliccp.yaml").read_text()
WITH_CROSS_FIELDS = yaml.safe_load(PRESET.replace("# - {field", "- {field"))["records"]
SCHEMA = validate_config(yaml.safe_load(PRESET)).records
GENERATOR = runpy.run_path(str(ROOT / "benchmarks/make_aliccp.py"))


def downloaded(features):
    """The last two columns, from features written as `field:id:value`."""
    items = ["{}\x02{}\x03{}".format(*item.split(":")) for item in features.split()]
    return f"{len(items)}," + "\x01".join(items)


def convert(samples, common=None, schema=SCHEMA, piece_bytes=200, **source):
    """The jobs' work without the workflow: the records' bytes, the shards, and the bad rows."""

    def groups(name, rows):
        Path(name).write_bytes(rows if isinstance(rows, bytes) else lines(rows).encode())
        named = Source(path=name, **source)
        return group_files(0, named, find_files(named)[0])

    with TemporaryDirectory() as folder, chdir(folder):
        job, features, files, rejected = Job("test", "", ""), Features(schema, None), None, []
        if common:
            index = read_common(job, groups("common.txt", common), schema, piece_bytes)
            files = pack_common(job, CommonIndex(str(index), schema), features)
            rejected = ArrayFile(index).about["rejected"]
        packed = PackedCommon(files, features)
        shards = convert_batch(job, groups("a.txt", samples), features, packed, "", piece_bytes)
        content = b"".join(Path("results/records", each["name"]).read_bytes() for each in shards)
        return content, shards, [*rejected, *(row for each in shards for row in each["rejected"])]


def totals(shards):
    keys = "lines", "positives", "rows", "values"
    return {key: sum((Counter(shard[key]) for shard in shards), Counter()) for key in keys}


def features_of(singles):
    names = st.sampled_from([*singles, "109_14", "150_14", "206", "210", "508", "other"])
    ids = st.one_of(st.integers(-(2**63), 2**63 - 1), st.integers(0, 2**24))
    triples = st.tuples(names, ids, st.sampled_from(["1.0", "2.30259", "-1e-3"]))
    listed = st.lists(triples, max_size=9, unique_by=lambda t: t[0] if t[0] in singles else t)
    return listed.map(lambda found: " ".join(":".join(map(str, each)) for each in found))


@settings(max_examples=60)
@given(
    st.lists(features_of(["101", "129"]), min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(0, 99), features_of(["205", "301"])), min_size=1, max_size=8),
)
def test_the_records_are_those_of_the_rows_joined_beforehand(common, samples):
    samples = [(user % len(common), user % 2, own) for user, own in samples]
    content, shards, _ = convert(
        [f"7,{click},0,{user:x},{downloaded(own)}" for user, click, own in samples],
        [f"{user:x},{downloaded(features)}" for user, features in enumerate(common)],
    )
    joined = convert([f"7,{click},0,{own} {common[user]}" for user, click, own in samples])
    assert (content, totals(shards)) == (joined[0], totals(joined[1]))
    assert len(read_examples(content)) == len(samples)


@given(
    st.lists(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 3)), max_size=30), max_size=4)
)
def test_the_id_table_counts(rounds):
    table, expected = IdTable(), Counter()
    for pairs in rounds:
        keys, amounts = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
        table.add(keys << 59, amounts)
        for key, amount in pairs:
            expected[key] += amount
    found = look_up(table.slots, np.arange(-9, 10) << 59)
    assert found.tolist() == [expected[key] for key in range(-9, 10)]


COMMON = [f"{key},{downloaded(f'101:{n}:1.0 109_14:5:0.5')}" for n, key in enumerate(["a0", "b1"])]
SAMPLE = f"7,1,0,a0,{downloaded('205:9:1.0')}"


@pytest.mark.parametrize(
    ("sample", "common", "causes"),
    [
        (SAMPLE.replace("a0", "c2"), "", ["a.txt, line 2: .* no good row with .* 'c2'"]),
        (SAMPLE.replace(",1,205", ",2,205"), "", ["a.txt, line 2: .* is '2', and the row has 1"]),
        (
            f"7,1,0,a0,{downloaded('101:9:1.0')}",
            "",
            ["a.txt, line 2: .* 101 is also in the common"],
        ),
        (SAMPLE.replace("\x039", "\t").replace("\x031", "\t1"), "", ["a.txt, line 2: a tab"]),
        ("7,1,0,205:9:1.0", "", ["a.txt, line 2: 4 comma-separated columns, where a row has 6"]),
        ("7,1,0,a0,1,205:9:1.0", "", ["a.txt, line 2: '205:9:1.0' is not field.x02id"]),
        (
            SAMPLE.replace("a0", "b1"),
            COMMON[1],
            ["common.txt, line 3: line 2 of common.txt has the same", "'b1' more than once"],
        ),
        (
            SAMPLE.replace("a0", "c2"),
            COMMON[0].replace("a0,2", "c2,1"),
            ["common.txt, line 3: the feature_count is '1'", "no good row"],
        ),
    ],
)
def test_a_bad_row_stops_the_run_or_is_listed(sample, common, causes):
    files = [SAMPLE, sample, SAMPLE], [*COMMON, common]
    with pytest.raises(InputError, match=causes[0]):
        convert(*files)
    content, _, rejected = convert(*files, skip_bad=True)
    assert content == convert([SAMPLE] * 2, COMMON)[0]
    for cause, row in zip(causes, rejected, strict=True):
        assert re.search(cause, "{}, line {}: {}".format(*row))


def test_skip_bad_does_not_hide_the_wrong_files():
    with pytest.raises(InputError, match="common: common_features"):
        convert([SAMPLE] * 3, skip_bad=True)
    with pytest.raises(InputError, match="would leave out 3 of the 3"):
        convert([SAMPLE] * 3, COMMON[1:], skip_bad=True)
    with pytest.raises(InputError, match="would leave out 3 of the 3"):
        convert(["not,a,row"] * 3, skip_bad=True)


def test_files_as_people_save_them():
    def saved(rows):
        return ("\ufeff" + "\r\n\r\n".join(rows)).encode()

    assert convert(saved([SAMPLE] * 3), saved(COMMON))[0] == convert([SAMPLE] * 3, COMMON)[0]


def test_conversions_without_a_click_are_counted_and_may_be_dropped():
    rows = [SAMPLE.replace("7,1,0", f"7,{labels}") for labels in ("1,1", "0,1", "0,0")]
    for drops, kept in ((False, rows), (True, rows[::2])):
        schema = replace(SCHEMA, drop_unclicked_conversions=drops)
        content, (shard,), _ = convert(rows, COMMON, schema)
        assert content == convert(kept, COMMON)[0]
        assert (shard["causes"]["unclicked_conversion"], shard["lines"]["dropped"]) == (1, drops)


def pandas_join(source, schema):
    """A row for each value of each sample, and the samples."""

    def read(path, names):
        table = pd.read_csv(path, names=[*names, "count", "features"], dtype={"index": str})
        parts = table["features"].str.split("\x01").explode().str.split("[\x02\x03]", expand=True)
        values = parts.set_axis(["field", "id", "weight"], axis=1)
        return table, values.astype({"id": int, "weight": float}).join(table["index"])

    samples, own = read(source["path"], ["sample", "y", "z", "index"])
    samples = samples[(samples["y"] > 0) | (samples["z"] == 0)]
    shared = samples[["index"]].reset_index(names="row").merge(read(source["common"], ["index"])[1])
    values = pd.concat([own.loc[samples.index].reset_index(names="row"), shared])
    return values[values["field"].isin([each.field for each in schema.fields])], samples


def expected_records(values, samples, schema, new_ids):
    defaults = values["field"].map({each.field: each.default for each in schema.fields})
    values = values.assign(id=values["id"].map(new_ids).fillna(defaults).astype(int))
    ids, weights = values["id"].to_numpy(), values["weight"].to_numpy(np.float32)
    places, records = values.groupby(["row", "field"]).indices, []
    for row in samples.itertuples():
        record = {"y": [row.y], "z": [row.z], "feat_ids": []}
        for each in schema.fields:
            own = places.get((row.Index, each.field))
            name = getattr(each, "ids", "feat_ids")
            record[name] = record.get(name, []) + (
                [each.default] if own is None else ids[own].tolist()
            )
            if each in schema.weighted:
                record[each.weights] = [1] if own is None else weights[own].tolist()
        records.append(record)
    return records


def generated(project, samples, **config):
    """Runs on a training and a test set, and returns the records that pandas expects of each."""
    train, test = (
        GENERATOR["write_files"](project.folder, samples, split) for split in ("train", "test")
    )
    with open(train["path"], "a") as file:
        file.write(Path(train["path"]).read_text().partition("\n")[0].replace("1,0,0", "0,0,1", 1))
    options = {"min_count": 20, "drop_unclicked_conversions": True}
    records = WITH_CROSS_FIELDS | options | {"input": [test | {"eval_only": True}, train]}
    project.config = {"records": records} | config
    project.build("records")

    schema = validate_config(project.config).records
    joined = {source["name"]: pandas_join(source, schema) for source in (train, test)}
    counts = joined["train"][0]["id"].value_counts().sort_index()
    counts = counts[counts >= 20].sort_values(ascending=False, kind="stable")
    new_ids = pd.Series(24 + np.arange(len(counts)), counts.index)
    vocabulary = pd.read_csv(project.folder / "results/records_vocab/vocab.csv")
    assert vocabulary.T.to_numpy().tolist() == [[*new_ids], [*counts.index], [*counts]]
    assert header_of(project)["size"] == 24 + len(counts)
    account = {tuple(row.values())[:3]: row for row in project.table("records_by_source")}
    assert account["train", "lines", "dropped"]["rows"] != "0"
    for name, (values, _) in joined.items():
        for field, share in (
            (~values["id"].isin(counts.index)).groupby(values["field"]).mean().items()
        ):
            assert float(account[name, "field", field]["rare_share"]) == pytest.approx(share)
    return {name: expected_records(*tables, schema, new_ids) for name, tables in joined.items()}


def header_of(project):
    return json.loads((project.folder / "results/records_vocab/vocab.json").read_bytes())


def records_in(project, folder):
    paths = sorted((project.folder / "results/records" / folder).glob("*.tfrecord"))
    return read_examples(b"".join(path.read_bytes() for path in paths))


def test_from_the_download_to_records_and_on_to_a_later_day(project):
    expected = generated(project, 150, piece_bytes=10_000)
    assert {name: records_in(project, name) for name in expected} == expected

    header, records = header_of(project), project.config["records"]
    shutil.copytree(project.folder / "vocab-archive" / header["digest"], project.folder / "frozen")
    test = records["input"][0]
    project.write("later.csv.gz", gzip.compress(Path(test["path"]).read_bytes()))
    later = {"path": "later.csv.gz", "common": test["common"]}
    project.config = {"records": records | {"input": later, "vocab_from": "frozen"}}
    project.build("records")
    assert (records_in(project, ""), header_of(project)) == (expected["test"], header)
    assert not (project.folder / "results/records/train").exists()

    schema = validate_config(project.config).records
    with chdir(project.folder):
        with pytest.raises(InputError, match="made with `min_count: 20`"):
            frozen_header(replace(schema, min_count=5))
        project.write("frozen/vocab.csv", "id,original_id,count\n")
        with pytest.raises(InputError, match="no longer match"):
            frozen_header(schema)
    del project.config["records"]["vocab_from"]
    with pytest.raises(InputError, match="replace the frozen ids of results/records_vocab"):
        project.build("records")


@pytest.mark.heavy
def test_a_changed_run_equals_a_clean_one(tmp_path):
    project, clean = Project(tmp_path / "changed"), Project(tmp_path / "clean")
    generated(project, 150)
    old, records = header_of(project)["digest"], project.config["records"]
    assert project.jobs_run("records") == set()
    records["min_count"] = 5
    assert not any(job.startswith(("read", "count")) for job in project.jobs_run("records"))
    assert f"has new ids. Its old vocabulary is in vocab-archive/{old}" in project.output
    del records["min_count"]
    clean.config = project.config
    assert project.build("records").results() == clean.build("records").results()


@pytest.mark.heavy
def test_tensorflow_reads_what_pandas_joins(project):
    expected = generated(project, 5000, piece_bytes=100_000, job_bytes=400_000)
    program = """
        import tensorflow as tf
        is_float = lambda name: name in ("y", "z") or name.endswith("vals")
        spec = {n: tf.io.RaggedFeature(tf.float32 if is_float(n) else tf.int64) for n in given}
        found = {}
        for source in ("train", "test"):
            paths = sorted(glob.glob(f"results/records/{source}/*.tfrecord"))
            (batch,) = tf.data.TFRecordDataset(paths).batch(10**5)
            lists = {n: rows.to_list() for n, rows in tf.io.parse_example(batch, spec).items()}
            found[source] = [dict(zip(lists, row)) for row in zip(*lists.values())]
    """
    assert (
        run_with(["tensorflow-cpu==2.22.1"], project, program, [*expected["test"][0]]) == expected
    )
