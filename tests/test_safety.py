"""No run destroys what a user values, whatever went wrong before it."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time

import psutil
import pytest

from support import ROOT, clean_results, lines, news, run_zhtok
from zhtok.errors import InputError


def refused(project, message):
    before = project.results()
    with pytest.raises(InputError, match=f"{message}.*replace=true"):
        project.build()
    assert project.results() == before


def test_a_forgotten_config_deletes_nothing(done):
    done.config |= {"exports": ["parquet"], "arms": ["char", "charfold"]}
    valued = {name: done.build().results(name) for name in ("vocab", "shards", "exports")}
    done.config |= {"exports": [], "arms": ["char"]}
    named = "arms bpe, charfold; exports char/parquet, charfold/parquet"
    assert named in done.build("all").output
    assert named in run_zhtok(done, "clean", "--dry-run")
    assert {name: done.results(name) for name in valued} == valued
    assert b"charfold" not in done.results()["manifest.json"] + done.results()["report.html"]
    run_zhtok(done, "clean")
    assert not [name for name in done.results() if "exports" in name or "charfold" in name]
    assert "Nothing to be done" in done.build("all").output and "clean" not in done.output


def test_a_run_for_one_file_ends_well_with_gold_that_it_does_not_read(project):
    project.write("data/a.txt", lines(news(5)))
    project.write("gold.txt", "中国 人民\n")
    project.config |= {"gold": "gold.txt", "arms": ["bpe8k"]}
    output = project.build("results/vocab/bpe8k/arm.json").output
    assert "Traceback" not in output
    assert f"bpe8k has only {project.tokenizer('bpe8k').size:,} entries, because" in output


def test_files_that_a_forgotten_setting_would_pass_over_keep_their_shards(project):
    project.write("data/news/z.txt", lines(news(5)))
    project.write("data/code/a.py", "print(1)")
    code = {"name": "code", "path": "data/code", "document": "file"}
    project.config |= {"corpus": ["data/news", code], "arms": ["char"]}
    project.build().config["corpus"] = "data"
    refused(project, "The last run read data/code/a.py. This one would not")
    (project.folder / "data/news/latest.txt").symlink_to("z.txt")  # which is then a second link
    project.config["corpus"] = ["data", code]
    assert "data/news/z.txt" in project.build().output


def test_ctrl_c_ends_a_run_with_one_line_and_the_next_goes_on(project):
    project.write("data/a.txt", lines(texts := news(9000) * 8))
    project.config |= {"arms": ["char"], "piece_bytes": 20_000}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(
        project.command("shards"),
        cwd=project.folder,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as run:
        while not any(project.folder.glob("zhtok-work/store/read/*")):
            assert run.poll() is None
            time.sleep(0.002)
        os.killpg(run.pid, signal.SIGINT)
        output = run.communicate(timeout=120)[0]
    assert run.returncode and "zhtok: interrupted" in output and "Traceback" not in output, output
    project.config["piece_bytes"] = 1 << 24
    assert project.build().table("corpus")[0]["kept"] == str(len(texts))


def test_frozen_ids_are_not_replaced_unasked(done):
    shutil.copytree(done.folder / "results/vocab", done.folder / "frozen")
    done.config["vocab_from"] = "frozen"
    frozen = done.build().tokenizer("char").digest
    done.write("data/b.txt", lines(news(50, 3000)))
    del done.config["vocab_from"]
    refused(done, "frozen ids of char, bpe")
    done.config["arms"] = ["charfold"]  # a run between does not make it forget
    done.build().config["arms"] = ["char"]
    refused(done, "frozen ids of char,")
    assert done.build("shards", "--config", "replace=true").tokenizer("char").digest != frozen
    assert "Nothing to be done" in done.build().output


def test_an_emptied_folder_is_not_taken_for_a_deletion(done):
    done.write("data/mount/deep/b.txt", lines(news(5, 3000)))
    assert any("mount" in name for name in done.build().results())
    shutil.rmtree(done.folder / "data/mount/deep")
    refused(done, "data/mount held corpus files and is now empty")
    done.build("shards", "--config", "replace=true")
    assert not any("mount" in name for name in done.results())


def test_the_demo_replaces_nothing_even_after_a_failed_run(done):
    corpus = done.config.pop("corpus")
    refused(done, "the demo would replace the results of data")
    done.config["corpus"] = corpus
    done.write("data/b.jsonl", "{")
    done.snakemake("shards", fails=True)
    (done.folder / "results/manifest.json").unlink(missing_ok=True)
    shutil.rmtree(done.folder / "zhtok-work")
    del done.config["corpus"]
    refused(done, "the demo would replace the results of data")


def test_ids_that_a_failed_run_changed_are_announced_by_the_next(done):
    old = done.tokenizer("char").digest
    done.write("data/b.txt", lines(news(50, 3000)))
    done.config["arms"] = ["char", {"name": "small", "kind": "unigram", "size": 10}]
    done.snakemake("shards", "--keep-going", fails=True)
    assert done.tokenizer("char").digest != old
    assert "shards" not in run_zhtok(done, "clean", "-n").replace("arms bpe", "")
    done.config["arms"] = ["char"]
    assert f"char has new ids. Its old vocabulary is in vocab-archive/{old}" in done.build().output
    assert "new ids" not in done.build().output


def test_a_run_waits_for_the_jobs_of_a_killed_one(done):
    done.write("data/d.txt", lines(news(200, 3000)))
    shutil.rmtree(done.folder / "zhtok-work/logs")
    first = subprocess.Popen(done.command("shards"), cwd=done.folder, stderr=subprocess.DEVNULL)
    logs = done.folder / "zhtok-work/logs/encode"
    while not any("started" in log.read_text() for log in logs.glob("bpe*")):
        assert first.poll() is None
        time.sleep(0.002)
    stopped = psutil.Process(first.pid).children(recursive=True)
    for process in stopped:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.suspend()
    first.send_signal(signal.SIGKILL)
    first.wait()
    done.write("data/d.txt", lines(news(100, 4000)))
    command = done.command("shards")
    with subprocess.Popen(command, cwd=done.folder, stderr=subprocess.PIPE, text=True) as second:
        has_waited = any("waiting for the jobs" in line for line in second.stderr)
        for process in stopped:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()
        assert has_waited and second.communicate() and second.returncode == 0
    assert done.results() == clean_results(done)


@pytest.mark.parametrize("purged", ["zhtok-work/**/*", "zhtok-work/store/read/*"])
def test_files_purged_from_the_work_folder_are_made_again(done, purged):
    for path in list(done.folder.glob(purged)):
        path.unlink() if path.is_file() else None
    done.write("data/d.txt", lines(news(20, 3000)))
    assert done.build().results() == clean_results(done)


def test_a_folder_of_the_first_release_keeps_its_shards_and_its_guards(project):
    """Such a folder has a manifest, and none of today's records of a run."""
    first = ROOT / "tests/format1"
    for name in ("vocab", "shards"):
        shutil.copytree(first / name, project.folder / "results" / name)
    shutil.copytree(first / "vocab", project.folder / "frozen")
    shutil.copy(first / "corpus.txt", project.folder)
    arms = {path.name: project.tokenizer(path.name).digest for path in first.glob("vocab/*")}
    manifest = {
        "config": {
            "corpus": [{"name": "corpus", "path": "corpus.txt"}],
            "arms": [{"name": name, "frozen": f"frozen/{name}"} for name in arms],
        },
        "inputs": {"corpus": {"corpus": {"files": {"corpus.txt": ""}}}},
        "arms": {name: {"vocabulary": digest} for name, digest in arms.items()},
    }
    project.write("results/manifest.json", json.dumps(manifest))
    before = project.results("shards")
    project.config |= {"corpus": "corpus.txt", "heldout": 0, "arms": ["char"]}
    refused(project, "frozen ids of char")
    project.config = {"corpus": "corpus.txt", "heldout": 0, "vocab_from": "frozen"}
    assert project.build().results("shards") == before
