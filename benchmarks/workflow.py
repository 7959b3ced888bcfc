"""Whole runs, on a folder of UTF-8 `.txt` files with a document per line.

./run benchmarks/workflow.py corpus/ [--only five rerun] [--cores 2] [--beside OTHER_CHECKOUT]
"""

import argparse
import contextlib
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from running import HERE, output_of, peak_megabytes
from timing import read_lines

FIVE_ARMS = "arms=char,bpe8k,bpe32k,word50k,wordfb"


class Bench:
    def __init__(self, corpus: Path, cores: int, checkout: Path) -> None:
        self.corpus, self.cores, self.checkout = corpus, cores, checkout
        self.files = sorted(corpus.glob("*.txt"))

    def time(self, label: str, *command: object, **environment: str) -> None:
        start = time.perf_counter()
        output_of(*command, env=os.environ | environment)
        print(f"{label:<48}{time.perf_counter() - start:8.2f} s", flush=True)

    def run(
        self, label: str, target: str, *config: str, clean: bool = True, **environment: str
    ) -> None:
        for folder in ("results", "zhtok-work", ".snakemake") if clean else ():
            shutil.rmtree(folder, ignore_errors=True)
        options = ["-s", self.checkout / "Snakefile", "--cores", self.cores, "--config", *config]
        snakemake = self.checkout / ".venv/bin/snakemake"
        self.time(label, snakemake, *target.split(), *options, **environment)

    def show_memory(self) -> None:
        print("  peak MB:", ", ".join(f"{rule} {peak}" for rule, peak in peak_megabytes().items()))


def five(bench: Bench) -> None:
    bench.run("five arms to shards", "shards", f"corpus={bench.corpus}", FIVE_ARMS)
    bench.show_memory()
    bench.run("the same again", "shards", f"corpus={bench.corpus}", FIVE_ARMS, clean=False)


def graph(bench: Bench) -> None:
    job_bytes = sum(path.stat().st_size for path in bench.files) // 2160
    config = f"corpus={bench.corpus}", FIVE_ARMS, f"job_bytes={job_bytes}"
    bench.run("a dry run of 13,000 jobs", "shards --dry-run", *config)


def plain(bench: Bench) -> None:
    Path("all.txt").write_bytes(b"".join(path.read_bytes() for path in bench.files))
    bench.time("five arms by plain.py", sys.executable, HERE / "plain.py", "all.txt")


def default(bench: Bench) -> None:
    bench.run("seven arms to the report", "all", f"corpus={bench.corpus}")
    bench.show_memory()
    bench.run("the same again", "all", f"corpus={bench.corpus}", clean=False)


def cold(bench: Bench) -> None:
    cache = {"NUMBA_CACHE_DIR": str(Path("compiled").absolute())}
    bench.run(
        "seven arms to the report, compiling", "all", f"corpus={bench.corpus}", clean=True, **cache
    )


def demo(bench: Bench) -> None:
    cache = {"NUMBA_CACHE_DIR": str(Path("compiled").absolute())}
    for label in ("the demo, compiling", "the demo"):
        bench.run(label, "all", "heldout=0.02", clean=True, **cache)


def rerun(bench: Bench) -> None:
    shutil.copytree(bench.corpus, "data")
    bench.run("five arms to shards", "shards", "corpus=data", FIVE_ARMS)
    shutil.copytree("results/vocab", "frozen")
    lines = [line for path in bench.files for line in read_lines(path)]
    largest = max(bench.files, key=lambda path: path.stat().st_size).name
    for turn, (label, name) in enumerate((("in a new file", "new.txt"), ("appended", largest))):
        with Path("data", name).open("a", encoding="utf-8") as file:
            file.writelines(line[::-1] + "\n" for line in lines[turn::100])
        bench.run(
            f"frozen, 1% more text {label}",
            "shards",
            "corpus=data",
            "vocab_from=frozen",
            clean=False,
        )


def commands(bench: Bench) -> None:
    bench.run("five arms to shards", "shards", f"corpus={bench.corpus}", FIVE_ARMS)
    Path("all.txt").write_bytes(b"".join(path.read_bytes() for path in bench.files))
    zhtok = shlex.quote(str(Path(sys.executable).with_name("zhtok")))
    for arm in ("char", "bpe32k", "word50k"):
        program = f"import zhtok; zhtok.load('results/vocab/{arm}').encode('中国')"
        subprocess.run([sys.executable, "-c", program], check=True)  # compiles, if need be
        bench.time(f"import, load and encode: {arm}", sys.executable, "-c", program)
    for line in ("--help", "cut 中国", "encode bpe32k <all.txt >ids", "decode bpe32k <ids >back"):
        bench.time(f"zhtok {line}", "sh", "-c", f"{zhtok} {line}")


def byte_level(bench: Bench) -> None:
    base = "HuggingFaceTB/SmolLM2-135M-Instruct"
    arms = {
        "byte32k": ["arms=byte32k", "exports=[blend, parquet, tfrecord]"],
        "8,000 more entries": [f"arms=[{{kind: extend, source: {base}, add: 8000}}]", "shards=[]"],
    }
    for label, config in arms.items():
        bench.run(label, "shards", f"corpus={bench.corpus}", *config)
        for path in sorted(Path("zhtok-work/benchmarks").glob("*/*.tsv")):
            print(f"  {path.parent.name + ' ' + path.stem:<46}{pd.read_table(path)['s'][0]:8.2f} s")


def formats(bench: Bench) -> None:
    def nested(table: pd.DataFrame, path: Path) -> None:
        chats = table.assign(text=[[{"role": "user", "content": text}] for text in table["text"]])
        chats.to_json(path, orient="records", lines=True, force_ascii=False)

    writers: dict[str, Callable[[pd.DataFrame, Path], object]] = {
        "jsonl": partial(pd.DataFrame.to_json, orient="records", lines=True, force_ascii=False),
        "nested.jsonl": nested,
        "json": partial(pd.DataFrame.to_json, orient="records", force_ascii=False),
        "parquet": pd.DataFrame.to_parquet,
        "arrow": partial(pd.DataFrame.to_feather, compression="uncompressed"),
        "csv": pd.DataFrame.to_csv,
    }
    table = pd.DataFrame({"text": [line for path in bench.files for line in read_lines(path)]})
    bench.run("five arms to shards, from text", "shards", f"corpus={bench.corpus}", FIVE_ARMS)
    for ending, write in writers.items():
        write(table, path := Path(f"all.{ending}"))
        source = {"path": str(path), "text_field": "text.content" if write is nested else "text"}
        bench.run(
            f"five arms to shards, from {ending}",
            "shards",
            f"corpus={json.dumps(source)}",
            FIVE_ARMS,
        )


def tenfold(bench: Bench) -> None:
    """Ten copies. In nine, 300 common characters trade places, which changes words and pairs."""
    Path("data").mkdir()
    sample = "".join(path.read_text("utf-8")[:1_000_000] for path in bench.files)
    common = [char for char, _ in Counter(sample).most_common() if "一" <= char <= "龥"][200:500]
    for copy in range(10):
        swapped = random.Random(copy).sample(common, len(common)) if copy else common
        table = str.maketrans("".join(common), "".join(swapped))
        for path in bench.files:
            Path("data", f"{copy}-{path.name}").write_text(
                path.read_text("utf-8").translate(table), "utf-8"
            )
    bench.run("five arms to shards, ten times the text", "shards", "corpus=data", FIVE_ARMS)
    bench.show_memory()


SCENARIOS: dict[str, Callable[[Bench], None]] = {
    each.__name__: each
    for each in (
        five,
        graph,
        plain,
        default,
        cold,
        demo,
        rerun,
        commands,
        byte_level,
        formats,
        tenfold,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda name: Path(name).resolve())
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    parser.add_argument("--beside", type=Path, nargs="*", default=[], help="checkouts with a .venv")
    options = parser.parse_args()
    checkouts = [HERE.parent, *map(Path.resolve, options.beside)]
    for name in options.only:
        for checkout in checkouts:
            print(f"{name}, with {checkout}")
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                SCENARIOS[name](Bench(options.corpus, options.cores, checkout))


if __name__ == "__main__":
    main()
