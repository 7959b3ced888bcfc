"""The `zhtok` command."""

import select
import subprocess

import numpy as np
import pytest

from support import ZHTOK, lines, news
from support import run_zhtok as zhtok


def test_encode_and_decode_in_a_pipe(compared):
    texts = ["", *news(20), "", "", " 甲\u2028乙 ", ""]
    ids = zhtok(compared, "encode", "bytes", stdin="\ufeff" + lines(texts).replace("\n", "\r\n"))
    assert ids == lines(
        " ".join(map(str, row)) for row in compared.tokenizer("bytes").encode_batch(texts)
    )
    assert zhtok(compared, "decode", "results/vocab/bytes", stdin=ids) == lines(texts)
    assert zhtok(compared, "encode", "char", "--add-special", stdin="\n") == "2 3\n"


def test_a_line_is_answered_before_the_input_ends(compared):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    utf8, encode = "中国\n人民\n".encode(), compared.tokenizer("char").encode
    with subprocess.Popen([ZHTOK, "encode", "char"], cwd=compared.folder, **pipes) as process:
        for part, text in ((utf8[:9], "中国"), (utf8[9:], "人民")):  # cut inside a character
            process.stdin.write(part)
            assert select.select([process.stdout], [], [], 120)[0]
            assert list(map(int, process.stdout.readline().split())) == encode(text)


@pytest.mark.parametrize("arm", ["pinyin", "bytebpe"])
def test_any_ids_decode_line_by_line(compared, arm):
    tokenizer, random = compared.tokenizer(arm), np.random.default_rng(0)
    rows = [random.integers(tokenizer.size, size=n % 20).tolist() for n in range(500)]
    ids = "\n".join(" " + "\t ".join(map(str, row)) for row in rows)
    assert zhtok(compared, "decode", arm, stdin=ids) == lines(map(tokenizer.decode, rows))


def test_bad_input_names_its_line(compared):
    assert "line 2: not valid UTF-8" in zhtok(
        compared, "encode", "char", stdin="a\n你好".encode("gbk"), fails=True
    )
    assert "line 2: Id 99999" in zhtok(compared, "decode", "char", stdin="5\n99999\n", fails=True)
    assert "line 3: not ids" in zhtok(compared, "decode", "char", stdin="5\n\n5,6", fails=True)
    assert "not a whole vocabulary" in zhtok(compared, "encode", "results", fails=True)
    assert "nor an arm. The arms" in zhtok(compared, "encode", "absent", fails=True)


def test_cut_shows_every_arm(compared):
    rows = {
        name: rest for name, *rest in map(str.split, zhtok(compared, "cut", "中国 1").splitlines())
    }
    assert set(rows) == {path.name for path in compared.folder.glob("results/vocab/*")}
    assert (rows["charfold"], rows["word"]) == (
        ["4", "中", "国", "␣", "[DIGIT]"],
        ["3", "中国", "␣", "1"],
    )


def test_diff(compared):
    old, new = compared.vocab("char"), compared.vocab("charfold")
    moved = [token for token in old if new.get(token, old[token]) != old[token]]
    output = zhtok(compared, "diff", "char", "charfold").splitlines()
    assert [line for line in output if line[0] != " "] == [
        "2 added",
        f"{len(old.keys() - new.keys())} removed",
        f"{len(moved)} renumbered",
    ]
    assert f'  "{moved[0]}" {old[moved[0]]} -> {new[moved[0]]}' in output


def test_init_writes_the_config_that_run_reads(project):
    zhtok(project, "init", "classic")
    assert "exists already" in zhtok(project, "init", fails=True)
    planned = zhtok(project, "run", "--dry-run", "shards")
    assert "vocab/wordfb" in planned and "vocab/charfold" not in planned
    project.write("a.csv", "7,1,0,1:100:1.0")
    options = ["--configfile", "config/clicklog.yaml", "--config", "records={input: a.csv}"]
    assert "convert_records" in zhtok(project, "run", "--dry-run", *options)
