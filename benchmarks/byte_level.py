"""Byte-level BPE beside its peers, on one core.

./run benchmarks/byte_level.py qwen.tiktoken chinese.txt code/ [--only encode decode]

A file has a document per line, and a folder a document per file.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import zhtok
from byte_peers import SIZE
from running import TOKENIZERS_1, is_skipped, peer_seconds, run_workflow
from stages import pieces_of
from timing import read_documents, seconds, seconds_a_call, seconds_when_fresh
from zhtok.arms.kinds import bytebpe

ENCODERS = [
    TOKENIZERS_1,
    "fastokens==0.3.5",
    "gigatoken==0.10.0",
    "snaptokens==0.2.6",
    "tiktoken==0.14.0",
]
PEERS = {
    "encode": ENCODERS,
    "call": ENCODERS,
    "decode": ENCODERS,
    "load": ENCODERS,
    "train": ["gigabpe==0.1.0", "gigatoken==0.10.0", "rustbpe==0.1.0"],
}
QWEN = Path("results/vocab/qwen")
_PATIENCE = 240  # seconds for a peer


def encode(texts: list[str]) -> float:
    return seconds_when_fresh(lambda: zhtok.load(QWEN), lambda fresh: fresh.encode_flat(texts))


def call(texts: list[str]) -> float:
    encode = zhtok.load(QWEN).encode
    encode("warm")
    return seconds_a_call(lambda part: encode(part), texts, again=False)


def load(texts: list[str]) -> float:
    return seconds(lambda: zhtok.load(QWEN).encode("中国"))


def decode(texts: list[str]) -> float:
    tokenizer = zhtok.load(QWEN)
    Path("ids.json").write_text(json.dumps(tokenizer.encode_batch(texts)))
    rows = json.loads(Path("ids.json").read_bytes())
    tokenizer.decode(rows[0])
    return seconds(lambda: list(map(tokenizer.decode, rows)))


def train(texts: list[str]) -> float:
    """From a file, as the peers do. Without the guards, so that the work is the same."""
    Path("all.txt").write_text("\n".join(texts), "utf-8")
    options = bytebpe.Options(size=SIZE, count_long_runs_once=False, max_han_length=None)
    corpus = pieces_of(Path("all.txt"))
    alone = seconds(lambda: bytebpe.learn_merges(options, corpus))
    print(f"train   {'zhtok, once read':<20}{corpus.characters / alone / 1e6:8.2f} M chars/s")
    return seconds(lambda: bytebpe.learn_merges(options, pieces_of(Path("all.txt"))))


def seconds_of(stage: str, package: str) -> float | None:
    arguments = [stage, package.partition("=")[0], "texts.json", QWEN / "tokenizer.json"]
    try:
        return peer_seconds(package, "byte_peers.py", *arguments, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        return None


def shown(stage: str, time: float, millions: float) -> str:
    if stage in ("call", "load"):
        return f"{time * 1e6:8.2f} µs" if stage == "call" else f"{time:8.2f} s"
    return f"{millions / time:8.2f} M chars/s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=lambda name: Path(name).resolve())
    parser.add_argument("texts", type=lambda name: Path(name).resolve(), nargs="+")
    parser.add_argument("--only", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--skip", nargs="+", default=[], help="peers, such as rustbpe")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        arm = {"name": "qwen", "kind": "pretrained", "source": str(options.ranks), "split": "qwen"}
        run_workflow(QWEN / "tokenizer.json", "--cores", 1, "--config", f"arms={json.dumps([arm])}")
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        for path in options.texts:
            texts = read_documents(path)
            Path("texts.json").write_text(json.dumps(texts))
            millions = sum(map(len, texts)) / 1e6
            print(f"{path.name}: {millions:.1f}M characters")
            for stage in options.only:
                ours = globals()[stage](texts)
                print(f"{stage:<8}{'zhtok':<20}{shown(stage, ours, millions)}", flush=True)
                for package in (
                    each for each in PEERS[stage] if not is_skipped(each, options.skip)
                ):
                    theirs = seconds_of(stage, package)
                    result = (
                        f"{shown(stage, theirs, millions)}{theirs / ours:7.1f}x"
                        if theirs
                        else f"over {_PATIENCE} s"
                    )
                    print(f"{'':<8}{package:<20}{result}", flush=True)


if __name__ == "__main__":
    main()
