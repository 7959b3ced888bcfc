"""Other tools at each stage: `peers.py FUNCTION TEXT RESULTS [ARM]` prints a time in seconds.

`stages.py` runs each in an environment that has just its packages.
"""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


def jieba_segment(text: str, results: Path) -> float:
    import jieba

    jieba.initialize()
    lines = read_lines(text)
    return seconds(lambda: sum(len(jieba.lcut(line)) for line in lines))


def rjieba_segment(text: str, results: Path) -> float:
    import rjieba

    lines = read_lines(text)
    return seconds(lambda: sum(len(rjieba.cut(line)) for line in lines))


def gigabpe_train(text: str, results: Path) -> float:
    import gigabpe

    options = {"vocab_size": 32000, "min_frequency": 2, "pretokenizer": "whitespace", "threads": 1}
    return seconds(lambda: gigabpe.train_bpe([text], **options))


def tokenizers_train(text: str, results: Path) -> float:
    from plain import train_bpe

    return seconds(lambda: train_bpe([text], 32000))


def _library(results: Path, arm: str = "bpe32k") -> Any:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(results / "vocab" / arm / "tokenizer.json"))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _first_pass(results: Path, work: Callable[[Any], object], arm: str = "bpe32k") -> float:
    return seconds_when_fresh(lambda: _library(results, arm), work)


def tokenizers_encode(text: str, results: Path, arm: str = "bpe32k") -> float:
    """To its own `Encoding` objects, with no conversion."""
    lines = read_lines(text)
    return _first_pass(results, lambda tokenizer: tokenizer.encode_batch(lines), arm)


def tokenizers_codes(text: str, results: Path) -> float:
    """The text is written in codes beforehand."""
    return tokenizers_encode("codes.txt", results, "pinyin")


def tokenizers_lists(text: str, results: Path, arm: str) -> float:
    lines = read_lines(text)
    return _first_pass(
        results, lambda tokenizer: [row.ids for row in tokenizer.encode_batch(lines)], arm
    )


def tokenizers_padded(text: str, results: Path) -> float:
    """Its rows are stacked from their buffers, which is quicker than from lists."""
    import numpy as np
    from tokenizers import Padding, Truncation

    shape = {"padding": Padding(length=PADDED), "truncation": Truncation(PADDED)}
    batches = in_batches(read_lines(text))

    def work(tokenizer: Any) -> None:
        for batch in batches:
            rows = tokenizer.encode_batch(batch, **shape)
            np.array([np.from_dlpack(row.ids_dlpack) for row in rows], np.int64)
            np.array([np.from_dlpack(row.attention_mask_dlpack) for row in rows], np.int64)

    return _first_pass(results, work)


def _megatron_data(results: Path) -> Any:
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    (path,) = results.glob("exports/bpe32k/blend/*.train.bin")
    return IndexedDataset(str(path.with_suffix("")))


def megatron_document(text: str, results: Path) -> float:
    """As int64, like ours, since PyTorch's embeddings take no uint16."""
    data = _megatron_data(results)
    return seconds_an_item(lambda index: data[index].astype("int64"), len(data))


def megatron_sequence(text: str, results: Path) -> float:
    """Only the ids: the step of `GPTDataset` that comes before its masks and positions."""
    from types import SimpleNamespace

    import numpy as np
    from megatron.core.datasets.gpt_dataset import GPTDataset, GPTDatasetConfig
    from megatron.core.datasets.utils import Split

    data = _megatron_data(results)
    config = GPTDatasetConfig(
        random_seed=0,
        sequence_length=SEQUENCE,
        tokenizer=SimpleNamespace(eod=3, vocab_size=32000, unique_identifiers={}),
        reset_position_ids=False,
        reset_attention_mask=False,
        eod_mask_loss=False,
    )
    documents = np.arange(len(data), dtype=np.int32)
    samples = GPTDataset(data, data.path_prefix, documents, None, Split.train, config)
    return seconds_an_item(samples._query_document_sample_shuffle_indices, len(samples))


def tokenizers_decode(text: str, results: Path, arm: str) -> float:
    tokenizer = _library(results, arm)
    rows = [row.ids for row in tokenizer.encode_batch(read_lines(text))]
    return seconds(lambda: list(map(tokenizer.decode, rows)))


def tokenizers_call(text: str, results: Path, arm: str, again: bool = False) -> float:
    encode = _library(results, arm).encode
    return seconds_a_call(lambda part: encode(part).ids, read_lines(text), again)


def tokenizers_recall(text: str, results: Path, arm: str) -> float:
    return tokenizers_call(text, results, arm, again=True)


def _program(results: Path, arm: str, work: str) -> list[str | Path]:
    load = f"tok = tokenizers.Tokenizer.from_file('{results}/vocab/{arm}/tokenizer.json').compile()"
    return [sys.executable, "-c", f"import sys, tokenizers\n{load}\n{work}"]


def tokenizers_load(text: str, results: Path, arm: str) -> float:
    return seconds_piped(_program(results, arm, "tok.encode('中国')"), text, "peer")


def tokenizers_command(text: str, results: Path, name: str) -> float:
    """The script that a user would write in place of `zhtok encode` or `zhtok decode`."""
    row = {
        "encode": "' '.join(map(str, tok.encode(line[:-1]).ids))",
        "decode": "tok.decode(list(map(int, line.split())))",
    }[name]
    work = f"open(1, 'w').writelines({row} + '\\n' for line in sys.stdin)"
    source = text if name == "encode" else "encode.out"
    return seconds_piped(_program(results, "bpe32k", work), source, "peer")


def tokenizers_word_ids(text: str, results: Path) -> float:
    """Only the two cuts, without the work of matching them up."""
    from rjieba import cut

    lines = read_lines(text)
    return _first_pass(results, lambda tok: [(tok.encode(line).ids, cut(line)) for line in lines])


def tokenizers_offsets(text: str, results: Path) -> float:
    """Version 1.0 has none."""
    lines = read_lines(text)
    return _first_pass(results, lambda tok: [tok.encode(line).offsets for line in lines])


def tokenizers_pieces(text: str, results: Path) -> float:
    lines = read_lines(text)
    return _first_pass(results, lambda tok: list(map(tok.tokenize, lines)))


def sentencepiece_train(text: str, results: Path) -> float:
    from sentencepiece import SentencePieceTrainer

    options = {"split_digits": True, "normalization_rule_name": "identity", "minloglevel": 2}
    return seconds(
        lambda: SentencePieceTrainer.train(
            input=text, model_prefix="peer", vocab_size=32000, num_threads=1, **options
        )
    )


def _rjieba_encoder(results: Path) -> Any:
    from rjieba import cut

    find = json.loads((results / "vocab/word50k/vocab.json").read_bytes()).get
    return lambda line: [find(word, 1) for word in cut(line)]


def rjieba_lists(text: str, results: Path) -> float:
    encode, lines = _rjieba_encoder(results), read_lines(text)
    return seconds(lambda: list(map(encode, lines)))


def rjieba_call(text: str, results: Path) -> float:
    return seconds_a_call(_rjieba_encoder(results), read_lines(text), again=False)


def tensorflow_write(text: str, results: Path) -> float:
    import tensorflow as tf

    rows = json.loads((results / "ids.json").read_bytes())

    def write() -> None:
        with tempfile.NamedTemporaryFile() as file, tf.io.TFRecordWriter(file.name) as writer:
            for row in rows:
                feature = tf.train.Feature(int64_list=tf.train.Int64List(value=row))
                features = tf.train.Features(feature={"input_ids": feature})
                writer.write(tf.train.Example(features=features).SerializeToString())

    return seconds(write)


def tensorflow_records(log: str, folder: Path) -> float:
    import tensorflow as tf

    schema = json.loads((folder / "schema.json").read_bytes())

    def example(line: str) -> Any:
        _, *labels, items = line.rpartition("\t")[2].split(",")
        found: dict[str, list[list[str]]] = {}
        for item in items.split():
            field, *pair = item.split(":")
            found.setdefault(field, []).append(pair)
        made = tf.train.Example()
        feature = made.features.feature
        for name, label in zip(schema["labels"], labels, strict=True):
            feature[name].float_list.value.append(float(label))
        for each in schema["single"]["fields"] + schema["weighted"] + schema["unweighted"]:
            ids, weights = zip(*found.get(each["field"], [(each["default"], 1)]), strict=True)
            feature[each.get("ids", schema["single"]["ids"])].int64_list.value.extend(map(int, ids))
            if "weights" in each:
                feature[each["weights"]].float_list.value.extend(map(float, weights))
        return made

    def convert() -> None:
        with open(log) as lines, tf.io.TFRecordWriter(str(folder / "peer.tfrecord")) as writer:
            for line in lines:
                writer.write(example(line).SerializeToString())

    return seconds(convert)


if __name__ == "__main__":
    print(globals()[sys.argv[1]](sys.argv[2], Path(sys.argv[3]), *sys.argv[4:]))
