"""Starting the workflow and the peers."""

import re
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TOKENIZERS_1, TENSORFLOW = "tokenizers==1.0.1", "tensorflow-cpu==2.22.1"


def output_of(*command: object, **options: Any) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def run_workflow(*arguments: object) -> None:
    output_of(sys.executable, "-m", "snakemake", "-s", HERE.parent / "Snakefile", *arguments)


def peer_seconds(
    packages: str, script: str, *arguments: object, timeout: float | None = None
) -> float:
    """The figure that a script prints last, in an environment that has just these packages."""
    isolated = ["uv", "run", "--no-project", "--isolated", "--with", packages]
    return float(output_of(*isolated, HERE / script, *arguments, timeout=timeout).split()[-1])


def is_skipped(package: str, names: list[str]) -> bool:
    return package.partition("=")[0] in names or package in names


def peak_megabytes() -> dict[str, int]:
    """By rule, from the logs of the run in this folder."""
    peaks: dict[str, int] = {}
    for path in sorted(Path("zhtok-work/logs").rglob("*.log")):
        rule = path.parts[2].removesuffix(".log")
        for peak in re.findall(r"peak of (\d+) MB", path.read_text("utf-8")):
            peaks[rule] = max(peaks.get(rule, 0), int(peak))
    return peaks
