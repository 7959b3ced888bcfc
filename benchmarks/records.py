"""Click logs to TFRecord, beside plain Python and TensorFlow.

./run benchmarks/records.py joined log.csv            # in clicklog.yaml's schema, on one core
./run benchmarks/records.py aliccp 1000000 [--alone]  # that many generated samples, on two cores
"""

import argparse
import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import yaml

from make_aliccp import write_files
from running import HERE, TENSORFLOW, peak_megabytes, peer_seconds, run_workflow
from timing import seconds


def schema_of(name: str) -> dict:
    return yaml.safe_load((HERE.parent / f"config/{name}.yaml").read_text())["records"]


def convert(schema: dict, cores: int) -> None:
    Path("run.json").write_text(json.dumps({"records": schema}))
    run_workflow("records", "--forceall", "--cores", cores, "--configfile", "run.json")


def jobs() -> pd.DataFrame:
    """Each rule's seconds in all, and its peak memory in MB."""
    paths = Path("zhtok-work/benchmarks").glob("*/*.tsv")
    table = pd.concat(pd.read_table(path).assign(rule=path.parent.name) for path in paths)
    return table.groupby("rule")[["s"]].sum().assign(MB=pd.Series(peak_megabytes()))


def joined(log: Path) -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    schema = schema_of("clicklog") | {"input": str(log)}
    times = {"zhtok, the whole workflow": seconds(lambda: convert(schema, cores=1))}
    times["zhtok, the converting jobs"] = jobs()["s"]["convert_records"]
    Path("schema.json").write_text(json.dumps(schema))
    times[TENSORFLOW] = peer_seconds(TENSORFLOW, "peers.py", "tensorflow_records", log, ".")
    for label, taken in times.items():
        print(f"{label:<30}{taken:7.1f} s{log.stat().st_size / taken / 1e6:8.1f} MB/s")


def aliccp(samples: int, is_alone: bool) -> None:
    def schema(folder: str, count: int) -> dict:
        return schema_of("aliccp") | {"input": [write_files(Path(folder), count)], "min_count": 20}

    convert(schema("small", 1000), cores=2)  # compiles, if need be
    full, start = schema("data", samples), time.perf_counter()
    convert(full, cores=2)
    print(f"zhtok, the whole workflow: {time.perf_counter() - start:.1f} s\n{jobs()}")
    subprocess.run(["du", "-sm", "data", "results", "zhtok-work"], check=True)
    if not is_alone:
        Path("schema.json").write_text(json.dumps(full))
        taken = peer_seconds(TENSORFLOW, "plain_records.py", "schema.json", os.devnull)
        print(f"A Python loop over {TENSORFLOW}: {taken:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    kinds = parser.add_subparsers(dest="kind", required=True)
    kinds.add_parser("joined").add_argument("log", type=lambda name: Path(name).resolve())
    generated = kinds.add_parser("aliccp")
    generated.add_argument("samples", type=int)
    generated.add_argument("--alone", action="store_true", help="leave TensorFlow out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        if options.kind == "joined":
            joined(options.log)
        else:
            aliccp(options.samples, options.alone)


if __name__ == "__main__":
    main()
