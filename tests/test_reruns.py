"""Which jobs a change reruns, and that the results are then those of a clean run."""

import contextlib
import json
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest

import zhtok
from support import TWO_BATCHES, clean_results, copy_of_checkout, lines, news, run_zhtok
from zhtok.errors import InputError
from zhtok.files import file_digest
from zhtok.workflow import digests

COMPARISON = {"compare", "report"}
A, C = "0-0.0", "0-1.0"  # the parts with a.txt and c.txt


def rules(jobs):
    return {job.partition("/")[0] for job in jobs}


def logged(project, log, word):
    return [
        line.split()[-1]
        for line in (project.folder / "zhtok-work/logs" / log).read_text().splitlines()
        if word in line
    ]


def test_no_change_or_a_touch_of_every_file_runs_nothing(done):
    assert done.jobs_run() == set()
    for path in sorted(done.folder.rglob("*")):
        path.touch() if path.is_file() else None
    assert done.jobs_run() == set()


def test_a_file_replaced_under_its_old_size_and_time_is_seen(done):
    path = done.folder / "data/c.txt"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace("的".encode(), "地".encode()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.rmtree(done.folder / ".snakemake")
    jobs = done.jobs_run("shards", cores=1)
    assert {job for job in jobs if job.startswith(("read", "segment"))} == {
        "read/0-1",
        f"segment/jieba.{C}",
    }
    assert done.results() == clean_results(done)


def test_a_file_is_hashed_again_only_once_it_has_changed(tmp_path, monkeypatch):
    hashed = []
    monkeypatch.setattr(
        digests, "file_digest", lambda path: hashed.append(path) or file_digest(path)
    )
    monkeypatch.setattr(digests, "_SETTLED_NS", 0)

    def digest():
        cache = digests.DigestCache(tmp_path / "cache.json")
        found = cache.of_all([path])
        cache.save()
        return found

    (path := tmp_path / "a.txt").write_text("one")
    first, before = digest(), path.stat()
    assert (digest(), len(hashed)) == (first, 1)
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text("two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert digest() != first


def test_appended_text_is_the_only_text_parsed_and_segmented(done):
    with (done.folder / "data/a.txt").open("a") as file:
        file.write(lines(news(3, 3000)))
    assert "read/0-1" not in done.jobs_run("shards")
    pieces = sorted(path.stem for path in done.folder.glob("results/shards/char/train/*a.txt*.bin"))
    assert len(pieces) > 2
    assert (
        logged(done, "read/0-0.log", "parsing")
        == logged(done, f"segment/jieba.{A}.log", "segmenting")
        == pieces[-1:]
    )
    assert done.results() == clean_results(done)


def test_an_added_arm_runs_alone_with_the_comparison(done):
    done.config["arms"] = [
        *TWO_BATCHES["arms"],
        TWO_BATCHES["arms"][1] | {"name": "small", "size": 2800},
    ]
    own = {
        "vocab/small",
        f"encode/small.{A}",
        f"encode/small.{C}",
        "list_shards/small",
        "measure/small",
    }
    assert done.jobs_run() == own | {"manifest"} | COMPARISON
    assert done.results() == clean_results(done, "all")


def test_nothing_is_left_of_a_removed_file_nor_after_cleaning_of_a_removed_arm(done):
    old_ids = done.tokenizer("bpe").encode(news(1)[0])
    old_digests = [done.tokenizer(arm).digest for arm in ("char", "bpe")]
    mine = [
        done.write(f"results/{name}", "mine")
        for name in ("shards/char/train/000-z.txt+000000.bin", "vocab/copy/vocab.json")
    ]
    (done.folder / "data/c.txt").unlink()
    done.write("data/a.txt", lines(news(100)))
    done.config["arms"] = ["char"]
    shutil.rmtree(done.folder / "zhtok-work")

    before, left_out = done.results(), done.results("shards/bpe") | done.results("vocab/bpe")
    assert "read/0-0" in done.jobs_run("shards", "--dry-run")
    assert done.results() == before

    output = done.snakemake("shards")
    assert f"char has new ids. Its old vocabulary is in vocab-archive/{old_digests[0]}" in output
    assert "1 (0 new, 1 changed, 1 gone)" in output
    assert "not in this config: arms bpe. `zhtok clean`" in output
    assert (
        left_out.items() < done.results().items() and b"bpe" not in done.results()["manifest.json"]
    )
    assert "Removed arms bpe" in run_zhtok(done, "clean")
    for path in mine:
        assert path.read_text() == "mine"
        path.unlink()
    mine[1].parent.rmdir()
    assert done.results() == clean_results(done)
    archived = [zhtok.load(done.folder / "vocab-archive" / digest) for digest in old_digests]
    assert archived[1].encode(news(1)[0]) == old_ids


def test_a_failed_run_leaves_no_trace_once_its_cause_is_gone(done):
    before = done.results()
    bad = done.write("data/b.jsonl", "{")
    with pytest.raises(InputError, match="not valid JSON"):
        done.build()
    bad.unlink()
    assert done.build("all").results() == before


def test_edited_gold_text_leaves_no_old_scores(done):
    done.config["gold"] = "gold.txt"
    done.write("gold.txt", "我们 是 朋友")
    assert done.build("metrics").table("segmentation")
    gold = done.write("gold.txt", "他们 是 朋友")
    assert "metrics/segmentation.csv" not in done.build().results()
    assert file_digest(gold).encode() in done.results()["manifest.json"]


def test_a_deleted_shard_alone_is_made_again(done):
    before, stamps = done.results(), done.stamps("results/shards/*/*/*")
    shard = min(done.folder.glob("results/shards/bpe/train/*.bin"))
    shard.unlink()
    assert done.jobs_run() == {f"encode/bpe.{A}", "list_shards/bpe", "manifest"} | COMPARISON
    assert {
        path for path, stamp in done.stamps("results/shards/*/*/*").items() if stamp != stamps[path]
    } <= {shard}
    assert done.results() == before


def test_a_stale_job_runs_behind_a_current_one(done):
    """The merges are learned further, which leaves the smaller vocabulary current."""
    min(done.folder.glob("results/shards/bpe/train/*.bin")).unlink()
    done.config["arms"] = [
        *TWO_BATCHES["arms"],
        TWO_BATCHES["arms"][1] | {"name": "large", "size": 3200},
    ]
    jobs = done.jobs_run("shards", "--dry-run")
    assert "learn_merges" in rules(jobs)
    assert {job for job in jobs if "/bpe." in job or job == "vocab/bpe"} == {f"encode/bpe.{A}"}


def test_a_frozen_vocabulary_encodes_only_new_text(done):
    shutil.copytree(done.folder / "results/vocab", done.folder / "frozen")
    vocabularies, stamps = done.results("vocab"), done.stamps("results/shards/*/*/*")
    done.write("data/b.txt", lines(news(20, 3000)))
    done.config = {key: value for key, value in done.config.items() if key != "arms"} | {
        "vocab_from": "frozen"
    }
    assert "learn_merges" not in rules(done.jobs_run("shards"))
    after = done.stamps("results/shards/*/*/*")
    assert done.results("vocab") == vocabularies and stamps.items() < after.items()
    assert all("b.txt" in path.name for path in after.keys() - stamps.keys())
    assert done.results() == clean_results(done)

    manifest = json.loads((done.folder / "results/manifest.json").read_bytes())
    assert manifest["arms"]["bpe"]["vocabulary"] == done.tokenizer("bpe").digest
    assert manifest["inputs"]["corpus"]["corpus"]["files"]["b.txt"] == file_digest(
        done.folder / "data/b.txt"
    )
    for shard in manifest["arms"]["bpe"]["shards"]:
        path = done.folder / "results/shards/bpe" / shard["split"] / f"{shard['name']}.bin"
        assert (shard["sha256"], 2 * shard["tokens"]) == (file_digest(path), path.stat().st_size)

    done.config["arms"] = [{"name": "bpe", "size": 5000}]
    with pytest.raises(InputError, match="trained with another size"):
        done.build()


def test_edited_code_reruns_the_rules_that_use_it(done, tmp_path):
    done.root = copy_of_checkout(tmp_path / "a checkout")

    def after_editing(name):
        with (done.root / "scripts/zhtok" / name).open("a") as file:
            file.write("# edited\n")
        return done.jobs_run("--dry-run")

    assert after_editing("report/plots.py") == {"report"}
    assert after_editing("metrics/ngram.py") == {"measure/char", "measure/bpe"} | COMPARISON
    jobs = after_editing("words/hmm.py")
    assert {"segment", "learn_merges", "encode"} <= rules(jobs)
    assert not {"read/0-0", "vocab/char", f"encode/char.{A}"} & jobs


@pytest.mark.parametrize(
    "moment", ["zhtok-work/logs/read/0-2.log", "results/shards/*/train/*d.txt*"]
)
def test_the_run_after_a_kill_ends_as_a_clean_one(done, moment):
    done.write("data/d.txt", lines(news(200, 3000)))
    run = subprocess.Popen(
        done.command("shards"), cwd=done.folder, stderr=subprocess.DEVNULL, start_new_session=True
    )
    while not any(done.folder.glob(moment)) and run.poll() is None:
        time.sleep(0.002)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    if "shards" in moment:
        assert not (done.folder / "results/manifest.json").exists()
    done.snakemake("shards")
    assert done.results() == clean_results(done)


def test_the_run_after_a_full_disk_ends_as_a_clean_one(done):
    done.write("data/d.txt", "".join(news(600, 3000)))  # one document, too large to be stored
    limit = (100_000, 100_000)
    output = done.snakemake(
        "shards", fails=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "zhtok: " in output and "Traceback" not in output
    done.snakemake("shards")
    assert done.results() == clean_results(done)


def test_a_forced_rule_does_its_work_again(done):
    before = done.results()
    assert (
        rules(done.jobs_run("--forcerun", "encode"))
        == {"encode", "list_shards", "manifest"} | COMPARISON
    )
    assert logged(done, f"encode/char.{A}.log", "wrote")
    assert done.results() == before


def test_settings_that_only_change_which_lists_a_job_reads(project):
    for name in "abc":
        project.write(f"{name}.txt", lines([name * 3] * 2))
    sources = [{"path": f"{name}.txt"} for name in "abc"]
    project.config |= {"corpus": sources, "arms": ["char"], "heldout": 0, "deduplicate": True}
    shutil.copytree(project.build().folder / "results/vocab", project.folder / "frozen")
    project.config["vocab_from"] = "frozen"
    project.build().config["deduplicate"] = False
    assert len(project.build().ids("char")) == 6
    sources[1]["eval_only"] = True
    assert project.build().documents() == ["aaa", "aaa", "ccc", "ccc"]
