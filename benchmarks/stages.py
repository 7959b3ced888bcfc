"""Each stage beside its peers, on any UTF-8 text with a document per line.

./run benchmarks/stages.py corpus.txt [--cores 2] [--only segment bert] [--skip jieba]
"""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import tokenizers

import zhtok
from running import TENSORFLOW, TOKENIZERS_1, is_skipped, output_of, peer_seconds, run_workflow
from timing import (
    PADDED,
    SEQUENCE,
    in_batches,
    read_lines,
    seconds,
    seconds_a_call,
    seconds_an_item,
    seconds_piped,
    seconds_when_fresh,
)
from zhtok.arms.codes import numbered
from zhtok.arms.kinds import bpe, unigram
from zhtok.arms.tokenizer import Tokenizer
from zhtok.arms.training import TrainingCorpus
from zhtok.arms.vocabulary import UNKNOWN, read_vocabulary
from zhtok.config.exports import Export
from zhtok.config.sources import Source
from zhtok.corpus.discover import find_files, group_files
from zhtok.corpus.read import read_batch
from zhtok.exports.rows import rows_of, write_tfrecord
from zhtok.jobs.job import Job
from zhtok.text.arrays import Texts
from zhtok.words.segmenter import Segmenter

JIEBA, RJIEBA, GIGABPE = "jieba==0.42.1", "rjieba==0.2.2", "gigabpe==0.1.0"
TOKENIZERS_0, MEGATRON = "tokenizers==0.23.3", "megatron-core==0.16.1,torch==2.13.0"
SENTENCEPIECE = "sentencepiece==0.2.1"
RESULTS = Path("results")
ARMS = [
    {"name": "bpe32k"},
    {"name": "word50k"},
    {"name": "unigram", "kind": "unigram", "size": 32000},
    {"name": "pinyin", "kind": "subchar", "code": "pinyin", "size": 22000},
    {"name": "bert", "kind": "pretrained", "source": "google-bert/bert-base-chinese"},
    {"name": "xlmr", "kind": "pretrained", "source": "FacebookAI/xlm-roberta-base"},
]
# Our side, and the peers: each one's packages, and its function in peers.py with any argument.
Stage = tuple[Callable[[Path], float], list[tuple[str, str]]]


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


def _first_pass(arm: str, work: Callable[[Tokenizer], object]) -> float:
    return seconds_when_fresh(lambda: zhtok.load(RESULTS / "vocab" / arm), work)


def _api(arm: str, method: str, again: bool = False) -> Callable[[Path], float]:
    def measure(text: Path) -> float:
        lines = read_lines(text)
        if method == "encode":
            encode = zhtok.load(RESULTS / "vocab" / arm).encode
            return seconds_a_call(lambda part: encode(part), lines, again)
        return _first_pass(arm, lambda tokenizer: getattr(tokenizer, method)(lines))

    return measure


def padded(text: Path) -> float:
    def work(tokenizer: Tokenizer) -> None:
        for batch in batches:
            tokenizer.encode_padded(batch, PADDED)

    batches = in_batches(read_lines(text))
    return _first_pass("bpe32k", work)


def _shards(length: int | None) -> Callable[[Path], float]:
    def measure(text: Path) -> float:
        tokenizer = zhtok.load(RESULTS / "vocab/bpe32k")
        items = zhtok.open_shards(RESULTS / "shards/bpe32k/train", tokenizer, length)
        return seconds_an_item(lambda index: items[index], len(items))

    return measure


def train_unigram(text: Path) -> float:
    return seconds(lambda: unigram.train(unigram.Options(size=32000), pieces_of(text)))


def _decode(arm: str) -> Callable[[Path], float]:
    def measure(text: Path) -> float:
        tokenizer = zhtok.load(RESULTS / "vocab" / arm)
        rows = tokenizer.encode_batch(read_lines(text))
        return seconds(lambda: list(map(tokenizer.decode, rows)))

    return measure


def _load(arm: str) -> Callable[[Path], float]:
    program = f"import zhtok; zhtok.load('results/vocab/{arm}').encode('中国')"

    def measure(text: Path) -> float:
        output_of(sys.executable, "-c", program)  # compiles, if need be
        return seconds(lambda: output_of(sys.executable, "-c", program))

    return measure


def _command(name: str) -> Callable[[Path], float]:
    def time(command: str, source: Path | str) -> float:
        program = [Path(sys.executable).with_name("zhtok"), command, "bpe32k"]
        return seconds_piped(program, source, command)

    def measure(text: Path) -> float:
        encoding = time("encode", text)
        return encoding if name == "encode" else time("decode", "encode.out")

    return measure


def _by_document(method: str) -> Callable[[Path], float]:
    def measure(text: Path) -> float:
        lines = read_lines(text)
        return _first_pass("bpe32k", lambda tokenizer: list(map(getattr(tokenizer, method), lines)))

    return measure


def subchar(text: Path) -> float:
    """Leaves the model over the letters of the codes for the peer, and the text written in them."""
    vocabulary = read_vocabulary(RESULTS / "vocab/pinyin")
    model, apart = vocabulary.model, {code: 0xE000 + code for code in range(128)}
    names = [
        name[1:-1].translate(apart)
        if id not in vocabulary.special_ids and name[0] == "[" != name
        else name
        for id, name in enumerate(vocabulary.tokens)
    ]
    library = tokenizers.models.Unigram(list(zip(names, model["scores"], strict=True)), UNKNOWN)
    tokenizers.Tokenizer(library).save(str(RESULTS / "vocab/pinyin/tokenizer.json"))
    codes = {
        ord(char): code.translate(apart) for code, char in numbered(model["codes"], True).items()
    }
    Path("codes.txt").write_text(text.read_text("utf-8").translate(codes), "utf-8")
    return _api("pinyin", "encode_flat")(text)


def export(text: Path) -> float:
    folder = RESULTS / "shards/bpe32k/train"
    rows = [row.tolist() for row in zhtok.open_shards(folder)]
    (RESULTS / "ids.json").write_text(json.dumps(rows))

    def write() -> None:
        for path in folder.glob("*.bin"):
            parts = rows_of(path.with_suffix(""), Export(format="tfrecord"), {})
            write_tfrecord(Path(f"{path.stem}.tfrecord"), parts)

    return seconds(write)


def _beside_tokenizers(arm: str) -> dict[str, Stage]:
    ours = {
        "encode": _api(arm, "encode_flat"),
        "lists": _api(arm, "encode_batch"),
        "call": _api(arm, "encode"),
        "recall": _api(arm, "encode", again=True),
        "decode": _decode(arm),
        "load": _load(arm),
    }
    return {
        f"{arm}-{what}": (ours[what], [(TOKENIZERS_1, f"tokenizers_{what} {arm}")]) for what in ours
    }


STAGES: dict[str, Stage] = {
    "segment": (segment, [(JIEBA, "jieba_segment"), (RJIEBA, "rjieba_segment")]),
    "bpe32k-train": (train, [(GIGABPE, "gigabpe_train"), (TOKENIZERS_0, "tokenizers_train")]),
    **_beside_tokenizers("bpe32k"),
    "bpe32k-command-encode": (_command("encode"), [(TOKENIZERS_1, "tokenizers_command encode")]),
    "bpe32k-command-decode": (_command("decode"), [(TOKENIZERS_1, "tokenizers_command decode")]),
    "bpe32k-word-ids": (
        _by_document("word_ids"),
        [(f"{TOKENIZERS_1},{RJIEBA}", "tokenizers_word_ids")],
    ),
    "bpe32k-offsets": (_by_document("offsets"), [(TOKENIZERS_0, "tokenizers_offsets")]),
    "bpe32k-pieces": (_by_document("pieces"), [(TOKENIZERS_1, "tokenizers_pieces")]),
    "bpe32k-padded": (padded, [(f"{TOKENIZERS_1},numpy", "tokenizers_padded")]),
    "bpe32k-document-item": (_shards(None), [(MEGATRON, "megatron_document")]),
    "bpe32k-sequence-item": (_shards(SEQUENCE), [(MEGATRON, "megatron_sequence")]),
    "bpe32k-tfrecord": (export, [(TENSORFLOW, "tensorflow_write")]),
    "word50k-lists": (_api("word50k", "encode_batch"), [(RJIEBA, "rjieba_lists")]),
    "word50k-call": (_api("word50k", "encode"), [(RJIEBA, "rjieba_call")]),
    "unigram-train": (train_unigram, [(SENTENCEPIECE, "sentencepiece_train")]),
    **_beside_tokenizers("unigram"),
    "pinyin-encode": (subchar, [(TOKENIZERS_1, "tokenizers_codes")]),
    **_beside_tokenizers("bert"),
    **_beside_tokenizers("xlmr"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=lambda name: Path(name).resolve())
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--only", nargs="+", default=[""], help="how their names start")
    parser.add_argument(
        "--skip", nargs="+", default=[], help="peers, such as jieba or tokenizers==0.23.3"
    )
    options = parser.parse_args()
    stages = [name for name in STAGES if name.startswith(tuple(options.only))]
    characters = sum(map(len, read_lines(options.text)))

    def shown(stage: str, time: float) -> str:
        if stage.endswith("load"):
            return f"{time:.2f} s"
        is_call = stage.endswith(("call", "item"))
        return f"{time * 1e6:.2f} µs" if is_call else f"{characters / time / 1e6:.2f} M chars/s"

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        wanted = {"bpe32k", *(name.partition("-")[0] for name in stages)}
        arms = [arm for arm in ARMS if arm["name"] in wanted]
        config = [f"corpus={options.text}", "heldout=0", f"arms={json.dumps(arms)}"]
        config.append("exports=[{format: blend, arms: [bpe32k]}]")  # for Megatron
        run_workflow("shards", "--cores", "all", "--config", *config)
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.cores])
        print(f"{options.text.name}: {characters:,} characters, cores: {options.cores}")
        for stage in stages:
            measure, peers = STAGES[stage]
            ours = measure(options.text)
            print(f"{stage:<22} {'zhtok':<23} {shown(stage, ours):>17}", flush=True)
            for package, function in (
                peer for peer in peers if not is_skipped(peer[0], options.skip)
            ):
                name, *more = function.split()
                theirs = peer_seconds(package, "peers.py", name, options.text, RESULTS, *more)
                print(f"{'':<22} {package:<23} {shown(stage, theirs):>17} {theirs / ours:7.1f}x")


if __name__ == "__main__":
    main()
