"""Pins do not drift, and every way to run the workflow gives the same shards."""

import os
import re
import runpy
import subprocess
import sys
import sysconfig
import time
import tomllib
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

import pytest
import yaml

from cluster import slurm_cluster
from support import ROOT, SMALL_ARMS, Project, lines, news

PIN = runpy.run_path(str(ROOT / "envs/pin.py"))
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
VERSIONS = (
    PIN["versions_in"](PYPROJECT["tool"]["uv"]["constraint-dependencies"])
    | PIN["direct_versions"]()
)
ON_SLURM = ["--profile", ROOT / "workflow/profiles/slurm", "--slurm-no-account"]


def test_every_installed_package_is_pinned():
    installed = {
        re.sub("[_.]", "-", each.name.lower()): each.version.partition("+")[0]
        for each in distributions(path=[sysconfig.get_path("purelib")])
    }
    del installed["zhtok"]
    assert installed == {name: VERSIONS.get(name) for name in installed}


@pytest.mark.parametrize("name", PIN["ENVIRONMENTS"])
def test_conda_pins_follow_the_same_versions(name):
    from_conda, from_pip = PIN["ENVIRONMENTS"][name]
    listed = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    assert listed == [*PIN["conda_specs"](from_conda), "pip"]
    pins = (ROOT / f"envs/{name}.linux-64.pin.txt").read_text().splitlines()[1:]
    pinned = dict(
        re.fullmatch(r"conda-forge::([^=]+)=([^=]+)=[^=]+", line).groups() for line in pins
    )
    expected = {
        PIN["CONDA_NAMES"].get(package, package): version for package, version in VERSIONS.items()
    }
    shared = pinned.keys() & expected.keys()
    assert {spec.partition("=")[0] for spec in listed} - shared == {"python", "pip"}
    assert {package: pinned[package] for package in shared} == {
        package: expected[package] for package in shared
    }
    if from_pip:
        added = PIN["versions_in"]((ROOT / f"envs/{name}.post-deploy.sh").read_text().split())
        assert set(from_pip) <= set(added) and added.items() <= VERSIONS.items()


def test_every_rule_declares_what_it_needs():
    """Read from the rule files, since only a run with conda would show a wrong environment."""
    text = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    rules = dict(re.findall(r"(?m)^(?:rule|checkpoint) (\w+):\n((?: +.*\n)+)", text))
    assert set(rules) == {path.stem for path in ROOT.glob("scripts/*.py")}
    for name, rule in rules.items():
        assert all(part in rule for part in ("log:", "threads:", "mem_mb=", "runtime="))
        assert f'"scripts/{name}.py"' in rule and f'params_file("{name}")' in rule
        (environment, *_) = re.findall(r"envs/([\w-]+)\.yaml", rule)
        provided = {package for names in PIN["ENVIRONMENTS"][environment] for package in names}
        assert libraries_of(f"scripts/{name}.py") <= provided, name


def libraries_of(script):
    """The direct dependencies that loading a script imports."""
    program = (
        "import runpy, sys, unittest.mock\n"
        "names = 'torch', 'torch.nn', 'torch.nn.attention'\n"
        "sys.modules.update(dict.fromkeys(names, unittest.mock.MagicMock()))\n"
        f"runpy.run_path({str(ROOT / script)!r}); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    return set(PIN["direct_versions"]()) & set(modules) - {"torch"}


def small_project(folder):
    arms = [SMALL_ARMS[2], {"kind": "bytebpe", "size": 2000}]
    project = Project(folder, arms=arms, heldout=0.1, piece_bytes=40_000, exports=["parquet"])
    project.write("data/a.txt", lines(news(300)))
    return project


def last_log(project):
    return max(project.folder.glob(".snakemake/log/*.log")).read_text()


def shards_of(project):
    return project.results("vocab") | project.results("shards")


@pytest.fixture(scope="session")
def bare_snakemake(tmp_path_factory):
    """A Python that has Snakemake and nothing else, as a user with conda has."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--python", folder, f"snakemake=={VERSIONS['snakemake']}"],
        check=True,
        cwd=ROOT,
    )
    return str(folder / "bin/python")


@pytest.mark.conda
def test_conda_gives_the_same_results(tmp_path, bare_snakemake):
    project, local = Project(tmp_path / "conda"), Project(tmp_path / "local")
    tiny = {"train_chars": 3000, "seeds": [1], "layers": 1, "width": 16}
    arms = ["byte32k", "wordfb", {"kind": "unigram", "size": 6000, "sample_chars": 100_000}]
    project.config = local.config = {
        "arms": arms,
        "lm": tiny,
        "exports": ["parquet", "gguf"],
        "evaluation": {"heldout_chars": 3000},
    }
    command = project.command(
        "lm",
        "--sdm",
        "conda",
        "--conda-prefix",
        os.environ.get("ZHTOK_TEST_CONDA_PREFIX", tmp_path / "envs"),
    )
    done = subprocess.run(
        [bare_snakemake, *command[1:]], cwd=project.folder, capture_output=True, text=True
    )
    assert done.returncode == 0 and "Failed to install" not in done.stderr, done.stderr
    assert shards_of(project) == shards_of(local.build("all"))
    assert project.summary("bits_per_char") == pytest.approx(local.summary("bits_per_char"))
    assert len(project.table("lm")) == len(arms)


@pytest.mark.slurm
def test_slurm_gives_the_same_shards(tmp_path, slurm):
    project = small_project(tmp_path / "cluster")

    def submit(fails=False):
        done = subprocess.run(
            [*slurm.prefix, *project.command(*ON_SLURM, "--retries", "1")],
            cwd=project.folder,
            capture_output=True,
            text=True,
        )
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr

    submit()
    assert last_log(project).count("has been submitted with SLURM jobid") >= 8
    assert len(project.table("summary")) == 2 and project.results()["report.html"]
    assert shards_of(project) == shards_of(small_project(tmp_path / "local").build())
    assert "Nothing to be done" in submit()

    project.write("data/b.jsonl", "{")
    output = submit(fails=True)
    first, retry = map(int, dict.fromkeys(re.findall(r"mem_mb=(\d+)", last_log(project))))
    assert "zhtok: data/b.jsonl, line 1: not valid JSON" in output and retry == 2 * first


def job_half_done(cluster, project):
    """A node, and the log of a job on it that has written some of its shards."""
    for node in cluster.nodes:
        for process in cluster.processes_on(node):
            with suppress(OSError):
                words = Path(f"/proc/{process}/cmdline").read_text().split("\0")
                if words[1:] and words[1].endswith("scripts/encode.py"):
                    log = project.folder / words[words.index("--log") + 1]
                    if 0 < log.read_text().count("wrote") < 20:
                        return node, log
    return None


@pytest.mark.slurm
@pytest.mark.heavy
def test_three_nodes_of_which_one_dies_give_a_local_runs_bytes(tmp_path):
    project, local = Project(tmp_path / "cluster"), Project(tmp_path / "local")
    for each in (project, local):
        each.config |= {"arms": SMALL_ARMS[1:], "piece_bytes": 3000, "job_bytes": 500_000}
        each.write("data/a.txt", lines(news(4000)))
    expected = local.build("all").results()

    with slurm_cluster(nodes=3) as cluster, (tmp_path / "output").open("w") as output:
        command = [*cluster.prefix, *project.command(*ON_SLURM)]
        run = subprocess.Popen(command, cwd=project.folder, stdout=output, stderr=output)
        try:
            while not (found := job_half_done(cluster, project)):
                assert run.poll() is None, Path(output.name).read_text()
                time.sleep(0.05)
            cluster.kill(found[0])
            assert "finished" not in found[1].read_text()
            assert run.wait(900) == 0, Path(output.name).read_text()
        finally:
            run.kill()
        listing = [*cluster.prefix, "squeue", "--noheader", "--states=all", "--format=%T %N %k"]
        jobs = [line.split() for line in subprocess.check_output(listing, text=True).splitlines()]

    assert {job[1] for job in jobs if job[-1].startswith("rule_read")} == set(cluster.nodes)
    assert "finished" in found[1].read_text()  # on another node, where Slurm queued it again
    assert project.results() == expected


@pytest.mark.install
@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.heavy)])
def test_an_installed_package_runs_in_an_empty_folder(tmp_path, origin):
    def call(*command, cwd=tmp_path, **options):
        return subprocess.run(
            command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE, **options
        ).stdout

    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        call("uv", "build", "-q", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    call("uv", "venv", "-q", "--python", sys.executable, "env")
    call("uv", "pip", "install", "-q", "--python", "env", package)
    project, zhtok = Project(tmp_path / "empty"), tmp_path / "env/bin/zhtok"
    project.write("data/a.txt", lines(news(600)))
    call(zhtok, "init", cwd=project.folder)
    call(zhtok, "run", "--cores", "2", "--config", "corpus=data/", cwd=project.folder)
    assert len(project.table("summary")) == 7
    assert call(zhtok, "encode", "bpe8k", cwd=project.folder, input="中国人民").split() == list(
        map(str, project.tokenizer("bpe8k").encode("中国人民"))
    )
