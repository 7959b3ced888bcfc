"""Click logs to TFRecord."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from example_proto import frame, read_examples
from support import ROOT, Project, lines
from zhtok.clicklogs.convert import records_of as converted
from zhtok.clicklogs.features import Features
from zhtok.clicklogs.packed_common import PackedCommon
from zhtok.clicklogs.reading import LogPiece, RejectedRows
from zhtok.clicklogs.tally import Tally
from zhtok.config.sources import Source
from zhtok.config.validate import validate_config
from zhtok.corpus.formats.parse import Block
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError

CONFIG = yaml.safe_load((ROOT / "config/clicklog.yaml").read_text())
SCHEMA = validate_config(CONFIG).records
ROW = "7,1,0,1:100:1.0 109_14:5:0.5"
DEFAULTS = {
    "feat_ids": [1, 2, 3, 4, 5, 6, 7, 8],
    "u_catids": [12],
    "u_catvals": [1],
    "u_shopids": [13],
    "u_shopvals": [1],
    "u_brandids": [14],
    "u_brandvals": [1],
    "u_intids": [15],
    "u_intvals": [1],
    "a_catids": [16],
    "a_shopids": [17],
    "a_intids": [18],
    "a_brandids": [19],
}
RECORD = DEFAULTS | {
    "y": [1],
    "z": [0],
    "feat_ids": [100, 2, 3, 4, 5, 6, 7, 8],
    "u_catids": [5],
    "u_catvals": [0.5],
}


def convert(text, schema=SCHEMA, tally=None):
    """The records, and each bad row's line and reason."""
    source, file = Source(path="a", skip_bad=True), InputFile(Path("a"), "a", "text", 0)
    piece = LogPiece(source, "a", [Block(file, 1, text.encode(), 0)])
    features, rejected = Features(schema, None), RejectedRows(source)
    parts = converted(piece, features, PackedCommon(None, features), tally or Tally(), rejected)
    return read_examples(b"".join(parts)), [row[1:] for row in rejected.account()["rejected"]]


def logs(folder, content, name="a.csv", **source):
    project = Project(folder)
    project.config = {
        "records": CONFIG["records"] | {"input": {"path": "logs", **source}},
        "piece_bytes": 1000,
    }
    project.write(f"logs/{name}", content)
    return project


def records_of(project):
    return read_examples(
        b"".join(path.read_bytes() for path in sorted(project.folder.glob("results/records/*")))
    )


@pytest.mark.parametrize(
    "line", [ROW, f"key\t{ROW}", f"a,b\tk,1\t{ROW}", ROW.replace(" ", "  ") + " \t", f" {ROW}\n\n"]
)
def test_a_row(line):
    assert convert(line) == ([RECORD], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("7,1,1:100:1.0", "3 comma-separated columns"),
        ("7,1,0", "3 comma-separated columns"),
        ("7,1,0,1,1:100:1.0", "5 comma-separated columns"),
        ("id,click,conversion,features", "the label 'click'"),
        ("7,1,0,1:100 2:200 3:300", "'1:100' is not field:id:value"),
        (f"7,1,0,1:{2**63}:1.0", "int64"),
        (f"7,1,0,1:{2**64 + 5}:1.0", "int64"),
        ("7,1,0,1:1.5:1.0", "int64"),
        ("7,1,0,109_14:5:1e39", "float32"),
        ("7,1,0,109_14:5:nan", "float32"),
        ("7,1,0,1:100:1.0 1:101:1.0", "'1:101:1.0' is a second value"),
        ("7,1,0,1:100:1.0\t2:200:1.0", "a tab"),
        (f"7,1,0,1:100:1.0\t{ROW}", "a tab"),
        (f"key\t7,1,0,\t{ROW}", "a tab"),
    ],
)
def test_a_bad_row_is_named_and_leaves_its_neighbours_whole(line, cause):
    records, ((number, reason),) = convert(lines([ROW, line, ROW]))
    assert (records, number) == ([RECORD] * 2, 2) and cause in reason


LARGEST = float(np.finfo(np.float32).max)
NUMBERS = st.one_of(
    st.floats(-LARGEST, LARGEST).map(repr),
    st.from_regex(
        r"[-+]?([0-9]{1,25}(\.[0-9]{0,25})?|\.[0-9]{1,9})([eE](-[0-9]{1,3}|\+?[0-9]))?",
        fullmatch=True,
    ),
    st.integers(2**24, 2**26).map(str),  # halfway between two float32s
)
TRIPLES = st.tuples(
    st.sampled_from([each.field for each in SCHEMA.fields] + ["999", "a_long_field_name", "10"]),
    st.one_of(st.integers(-(2**63), 2**63 - 1), st.integers(0, 2**29)),
    NUMBERS,
)
SINGLES = [each.field for each in SCHEMA.single.fields]


@settings(max_examples=120)
@given(
    st.lists(
        st.tuples(
            NUMBERS,
            st.lists(TRIPLES, max_size=12, unique_by=lambda t: t[0] if t[0] in SINGLES else t),
        ),
        min_size=1,
        max_size=3,
    )
)
@example(
    [
        (
            "1",
            [
                ("109_14", -(2**63), "1.00000005960464477539062500001"),
                ("109_14", 2**63 - 1, "1e-46"),
            ],
        )
    ]
)
def test_parser_and_serialiser_against_protobuf(rows):
    expected = []
    for label, triples in rows:
        record = DEFAULTS | {"y": [np.float32(float(label))], "z": [0]}
        given_ids = {field: id for field, id, _ in triples}
        record["feat_ids"] = [
            given_ids.get(each.field, each.default) for each in SCHEMA.single.fields
        ]
        for each in (*SCHEMA.weighted, *SCHEMA.unweighted):
            if own := [triple for triple in triples if triple[0] == each.field]:
                record[each.ids] = [id for _, id, _ in own]
                if each in SCHEMA.weighted:
                    record[each.weights] = [np.float32(float(weight)) for *_, weight in own]
        expected.append(record)
    text = lines(
        f"7,{label},0," + " ".join(":".join(map(str, triple)) for triple in triples)
        for label, triples in rows
    )
    assert convert(text) == (expected, [])


def test_the_tests_own_framing():
    assert frame(b"abc") == bytes.fromhex("0300000000000000 b099490e 616263 6e57f121")


def test_many_unnamed_fields_are_all_counted():
    convert(f"{ROW} {' '.join(f'x{n}:1:1' for n in range(3000))} x0:2:1", tally=(tally := Tally()))
    assert (len(tally.rows), tally.rows["x0"], tally.values["x0"]) == (3002, 1, 2)


def test_aliccp_has_its_own_single_fields():
    schema = validate_config(yaml.safe_load((ROOT / "config/aliccp.yaml").read_text())).records
    (record,), _ = convert("7,1,0,301:77:1.0 121:55:1.0", schema)
    assert record["feat_ids"] == [1, 55, 3, 4, 5, 6, 7, 8, 9, 10, 77]


def test_the_target_keeps_order_and_accounts_for_every_row(tmp_path):
    rows = [f"{n},{int(n % 4 == 0)},0,1:{n}:1.0" + " 508:1:1 508:2:1" * (n % 2) for n in range(400)]
    project = logs(tmp_path / "a", "\ufeff" + lines([*rows[:300], "", "bad"]).replace("\n", "\r\n"))
    project.write("logs/b.csv.gz", gzip.compress(lines(rows[300:]).encode()))
    with pytest.raises(InputError, match=r"logs/a\.csv, line 302: 1 comma-separated columns"):
        project.build("records")
    project.config["records"]["input"]["skip_bad"] = True
    project.snakemake("records")
    assert [record["feat_ids"][0] for record in records_of(project)] == list(range(400))
    account = {
        (row["item"], row["name"]): (row["rows"], row["share"], row["values_per_row"])
        for row in project.table("records")
    }
    assert [account["lines", outcome][0] for outcome in ("kept", "blank", "rejected")] == [
        "400",
        "1",
        "1",
    ]
    assert (account["label", "y"], account["left_out", "508"]) == (
        ("100", "0.25", ""),
        ("200", "0.5", "1"),
    )
    assert [row["line"] for row in project.table("records_rejected")] == ["302"]

    stamps = project.stamps("results/records/*b.csv*")
    project.write("logs/a.csv", lines(rows[:10]))
    clean = logs(tmp_path / "b", lines(rows[:10]), skip_bad=True)
    clean.write("logs/b.csv.gz", (project.folder / "logs/b.csv.gz").read_bytes())
    assert project.build("records").results() == clean.build("records").results()
    assert project.stamps("results/records/*b.csv*") == stamps
    assert not any(re.match("vocab|shards", name) for name in project.results())


def test_text_and_logs_leave_each_others_results_alone(tmp_path):
    project = logs(tmp_path, ROW).build("records")
    for_logs = project.config
    project.write("data/a.txt", "你好")
    project.config = {"corpus": "data", "arms": ["char"], "heldout": 0}
    project.build().config = for_logs
    project.write("logs/b.csv", ROW)
    assert (records_of(project.build("records")), project.ids("char")) == ([RECORD] * 2, [[1, 1]])


def test_an_emptied_folder_of_logs_stops_the_run(tmp_path):
    project = logs(tmp_path, ROW)
    mounted = project.write("logs/mount/b.csv", ROW)
    project.build("records")
    mounted.unlink()
    with pytest.raises(InputError, match="logs/mount held"):
        project.build("records")
    assert records_of(project) == [RECORD] * 2
