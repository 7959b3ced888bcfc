"""Click logs to TFRecord on one core, beside TensorFlow's Python API.

./run benchmarks/records.py log.csv     # in the schema of config/clicklog.yaml
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import yaml

from stages import HERE, TENSORFLOW, peer_seconds
from timing import seconds

SCHEMA = HERE.parent / "config/clicklog.yaml"


def main(log: Path) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    workflow = [sys.executable, "-m", "snakemake", "records", "-s", HERE.parent / "Snakefile"]
    options = ["--forceall", "--cores", "1", "--configfile", SCHEMA]
    command = [*workflow, *options, "--config", f"records={{input: {log}}}"]
    times = {
        "zhtok, the whole workflow": seconds(
            lambda: subprocess.run(list(map(str, command)), capture_output=True, check=True)
        )
    }
    jobs = Path("zhtok-work/benchmarks/convert_records").glob("*.tsv")
    times["zhtok, the converting jobs"] = sum(pd.read_table(path)["s"].sum() for path in jobs)
    Path("schema.json").write_text(json.dumps(yaml.safe_load(SCHEMA.read_text())["records"]))
    times[TENSORFLOW] = peer_seconds(TENSORFLOW, "tensorflow_records", log, Path())
    for label, time in times.items():
        print(f"{label:<30}{time:7.1f} s{log.stat().st_size / time / 1e6:8.1f} MB/s")


if __name__ == "__main__":
    log = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        main(log)
