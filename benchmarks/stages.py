"""Each stage beside its peers, on any UTF-8 text with a document a line.

./run benchmarks/stages.py corpus.txt [--cores 2] [--only segment call] [--skip jieba]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import zhtok
from timing import read_lines, seconds, seconds_a_call
from zhtok.arms.kinds import bpe
from zhtok.arms.training import TrainingCorpus
from zhtok.config.exports import Export
from zhtok.config.sources import Source
from zhtok.corpus.discover import find_files, group_files
from zhtok.corpus.read import read_batch
from zhtok.exports.rows import rows_of, write_tfrecord
from zhtok.jobs.job import Job
from zhtok.text.arrays import Texts
from zhtok.words.segmenter import Segmenter

HERE = Path(__file__).resolve().parent
JIEBA, RJIEBA, GIGABPE = "jieba==0.42.1", "rjieba==0.2.2", "gigabpe==0.1.0"
TOKENIZERS_0, TOKENIZERS_1 = "tokenizers==0.23.3", "tokenizers==1.0.1"
TENSORFLOW = "tensorflow-cpu==2.22.1"
RESULTS = Path("results")


def segment(text: Path) -> float:
    segmenter, lines = Segmenter(), read_lines(text)
    return seconds(lambda: segmenter.word_ends(Texts.of(lines)))


def pieces_of(text: Path) -> TrainingCorpus:
    """Reads the file anew."""
    source, job = Source(path=str(text)), Job("benchmark", "train", code=os.urandom(8).hex())
    groups = group_files(0, source, find_files(source)[0])
    return TrainingCorpus(job, read_batch(job, groups, 16 << 20, heldout=0, normalize=None))


def train(text: Path) -> float:
    """From the file, as the peers do."""
    return seconds(lambda: bpe.learn_merges(bpe.Options(size=32000), pieces_of(text)))


def _api(arm: str, method: str, again: bool = False) -> Callable[[Path], float]:
    def measure(text: Path) -> float:
        function, lines = getattr(zhtok.load(RESULTS / "vocab" / arm), method), read_lines(text)
        if method == "encode":
            return seconds_a_call(lambda part: function(part), lines, again)
        return seconds(lambda: function(lines))

    return measure


def decode(text: Path) -> float:
    tokenizer = zhtok.load(RESULTS / "vocab/bpe32k")
    rows = tokenizer.encode_batch(read_lines(text))
    return seconds(lambda: list(map(tokenizer.decode, rows)))


def export(text: Path) -> float:
    folder = RESULTS / "shards/bpe32k/train"
    rows = [row.tolist() for row in zhtok.open_shards(folder)]
    (RESULTS / "ids.json").write_text(json.dumps(rows))

    def write() -> None:
        for path in folder.glob("*.bin"):
            parts = rows_of(path.with_suffix(""), Export(format="tfrecord"), {})
            write_tfrecord(Path(f"{path.stem}.tfrecord"), parts)

    return seconds(write)


# For each stage: our side, and the peers as (package, function in peers.py).
STAGES: dict[str, tuple[Callable[[Path], float], list[tuple[str, str]]]] = {
    "segment": (segment, [(JIEBA, "jieba_segment"), (RJIEBA, "rjieba_segment")]),
    "train": (train, [(GIGABPE, "gigabpe_train"), (TOKENIZERS_0, "tokenizers_train")]),
    "encode": (
        _api("bpe32k", "encode_flat"),
        [(TOKENIZERS_1, "tokenizers_encode"), (TOKENIZERS_0, "tokenizers_encode")],
    ),
    "unigram": (_api("unigram", "encode_flat"), [(TOKENIZERS_1, "tokenizers_unigram")]),
    "bpe-lists": (_api("bpe32k", "encode_batch"), [(TOKENIZERS_1, "tokenizers_lists")]),
    "word-lists": (_api("word50k", "encode_batch"), [(RJIEBA, "rjieba_lists")]),
    "bpe-call": (_api("bpe32k", "encode"), [(TOKENIZERS_1, "tokenizers_call")]),
    "bpe-recall": (_api("bpe32k", "encode", again=True), [(TOKENIZERS_1, "tokenizers_recall")]),
    "word-call": (_api("word50k", "encode"), [(RJIEBA, "rjieba_call")]),
    "decode": (decode, [(TOKENIZERS_1, "tokenizers_decode")]),
    "tfrecord": (export, [(TENSORFLOW, "tensorflow_write")]),
}


def output_of(*command: object, timeout: float | None = None) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def peer_seconds(package: str, function: str, text: Path, results: Path) -> float:
    isolated = ["uv", "run", "--no-project", "--isolated", "--with", package]
    return float(output_of(*isolated, HERE / "peers.py", function, text, results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=lambda name: Path(name).resolve())
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--skip", nargs="+", default=[], help="peers, such as jieba==0.42.1")
    options = parser.parse_args()
    characters = sum(map(len, read_lines(options.text)))

    def shown(stage: str, time: float) -> str:
        is_call = stage.endswith("call")
        return f"{time * 1e6:.2f} µs" if is_call else f"{characters / time / 1e6:.2f} M chars/s"

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        arms = ["bpe32k", "word50k"] + [{"kind": "unigram", "size": 32000}] * (
            "unigram" in options.only
        )
        config = [f"corpus={options.text}", "heldout=0", f"arms={json.dumps(arms)}"]
        output_of(
            sys.executable,
            "-m",
            "snakemake",
            "shards",
            "-s",
            HERE.parent / "Snakefile",
            "--cores",
            "all",
            "--config",
            *config,
        )
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
        print(f"{options.text.name}: {characters:,} characters, cores: {options.cores}")
        for stage in options.only:
            measure, peers = STAGES[stage]
            ours = measure(options.text)
            print(f"{stage:<11} {'zhtok':<23} {shown(stage, ours):>17}", flush=True)
            for package, function in (peer for peer in peers if peer[0] not in options.skip):
                theirs = peer_seconds(package, function, options.text, RESULTS)
                print(f"{'':<11} {package:<23} {shown(stage, theirs):>17} {theirs / ours:7.1f}x")


if __name__ == "__main__":
    main()
