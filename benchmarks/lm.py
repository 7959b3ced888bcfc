"""Tokens per second that `lm` trains `bpe32k` at, on one core, beside another checkout.

    ./run --extra lm benchmarks/lm.py [--beside ANOTHER_CHECKOUT]

A whole job is timed on the demo, with its start and its scoring. Both sides use this Python, so
for release 0.1.0 add `--with sentencepiece` after `./run`.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = {"layers": 3, "width": 128, "heads": 2, "context": 128, "batch": 16, "seeds": [1]}


def tokens_a_second(checkout: Path, characters: int) -> float:
    settings = {"arms": ["bpe32k"], "evaluation": {"heldout_chars": 2000}}
    settings["lm"] = MODEL | {"train_chars": characters}
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "config.json")).write_text(json.dumps(settings))
        command = [sys.executable, "-m", "snakemake", "-s", checkout / "Snakefile", "lm"]
        command += ["--cores", "1", "--configfile", config]
        subprocess.run([*command, "--omit-from", "train_lm"], cwd=folder, check=True)
        start = time.perf_counter()
        subprocess.run([*command, "--until", "train_lm"], cwd=folder, check=True)
        seconds = time.perf_counter() - start
        subprocess.run(command, cwd=folder, check=True)
        with Path(folder, "results/metrics/lm.csv").open() as table:
            return int(next(csv.DictReader(table))["train_tokens"]) / seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--beside-characters", type=int, default=300_000)
    arguments = parser.parse_args()
    print(f"this checkout: {tokens_a_second(Path(__file__).resolve().parents[1], 4_000_000):,.0f}")
    if arguments.beside:
        speed = tokens_a_second(arguments.beside.resolve(), arguments.beside_characters)
        print(f"{arguments.beside}: {speed:,.0f}")
