"""Gold segmentation and labelled text, read by the corpus's reader."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from zhtok.config import MIB
from zhtok.corpus.discover import FileGroup, InputFile
from zhtok.corpus.formats.blocks import pieces_of
from zhtok.corpus.formats.parse import Fault, parse, refusal
from zhtok.corpus.piece_arrays import hash_documents
from zhtok.errors import InputError
from zhtok.files import read_json, write_json
from zhtok.metrics.scores import Documents
from zhtok.text.arrays import Array, Texts, bounds_of
from zhtok.text.characters import normalized

_CONLLU_COLUMNS = 10
_TEST_SHARE = 0.3
_FEWEST_EXAMPLES = 5  # of each of two classes, in the probe's training part
_MOST_EXAMPLES = 50_000  # of a source

Rejected = list[tuple[str, str, int, str]]  # source, file, line, reason


@dataclass
class Gold:
    texts: Texts
    documents: Documents
    starts: Array  # of each word in `texts.chars`
    ends: Array


@dataclass
class Labelled:
    texts: Texts
    documents: Documents
    labels: Array
    is_test: Array


def _records(group: FileGroup, rejected: Rejected) -> Iterator[tuple[InputFile, int, list[str]]]:
    for _, blocks in pieces_of(group, 16 * MIB):
        for block in blocks:
            parsed = parse(block, group.source)
            rejected += [(group.source.name, block.file.name, *fault) for fault in parsed.faults]
            for line, *values in zip(parsed.lines, *parsed.columns, strict=True):
                if any(map(str.strip, values)):
                    yield block.file, line, values


def _sentences(group: FileGroup, rejected: Rejected) -> list[list[str]]:
    """Lists of words. In CoNLL-U a word carries the space that follows it in the text."""
    sentences: list[list[str]] = []
    for file, line, (text,) in _records(group, rejected):
        if file.format != "conllu":
            sentences.append(text.split())
        elif not text.startswith("#"):
            cells = text.split("\t")
            if len(cells) != _CONLLU_COLUMNS:
                fault = Fault(line, f"{len(cells)} tab-separated columns, where CoNLL-U has 10")
                if not group.source.skip_bad:
                    raise refusal(file, fault)
                rejected.append((group.source.name, file.name, *fault))
            elif cells[0].isdigit():  # others are ranges and empty nodes
                if cells[0] == "1" or not sentences:
                    sentences.append([])
                sentences[-1].append(cells[1] + " " * ("SpaceAfter=No" not in cells[-1]))
    for words in sentences:
        words[-1] = words[-1].rstrip()
    return sentences


def _examples(group: FileGroup, rejected: Rejected) -> list[tuple[str, str]]:
    examples = []
    for file, line, (text, label) in _records(group, rejected):
        if text.strip() and label.strip():
            examples.append((text, label.strip()))
            continue
        fault = Fault(line, "the text or its label is empty")
        if not group.source.skip_bad:
            raise refusal(file, fault)
        rejected.append((group.source.name, file.name, *fault))
    return examples


def _is_test(hashes: Array) -> Array:
    return hashes < np.uint64(_TEST_SHARE * 2**64)


def _usable(
    name: str, examples: list[tuple[str, str]], normalize: str | None
) -> list[tuple[str, str]]:
    texts = normalized([text for text, _ in examples], normalize)
    hashes = hash_documents(Texts.of(texts))
    chosen = np.sort(np.argsort(hashes[:, 1], kind="stable")[:_MOST_EXAMPLES])
    is_test = _is_test(hashes[:, 0])
    classes = Counter(examples[index][1] for index in chosen[~is_test[chosen]])
    if sum(count >= _FEWEST_EXAMPLES for count in classes.values()) < 2 or not is_test.any():
        raise InputError(
            f"Labelled source {name}: a probe needs two classes of about ten texts or more. "
            f"It has {len(examples)} texts, with labels such as {list(classes)[:5]}."
        )
    return [(texts[index], examples[index][1]) for index in chosen]


def write_references(
    path: Path, gold: list[FileGroup], labelled: list[FileGroup], normalize: str | None
) -> Rejected:
    rejected: Rejected = []
    sentences: dict[str, list[list[str]]] = {}
    examples: dict[str, list[tuple[str, str]]] = {}
    for group in gold:
        read = [normalized(words, normalize) for words in _sentences(group, rejected)]
        sentences.setdefault(group.source.name, []).extend(read)
    for group in labelled:
        examples.setdefault(group.source.name, []).extend(_examples(group, rejected))
    for name, found in sentences.items():
        if not any(len(words) > 1 for words in found):
            raise InputError(f"Gold source {name}: no line has words separated by spaces.")
    usable = {name: _usable(name, found, normalize) for name, found in examples.items()}
    write_json(path, {"gold": sentences, "labelled": usable})
    return rejected


def _documents(texts: Texts, by_source: dict[str, list[object]], resamples: int) -> Documents:
    names = list(by_source)
    sources = np.repeat(np.arange(len(names)), [len(each) for each in by_source.values()])
    return Documents(names, names, sources, hash_documents(texts)[:, 0], resamples)


def load_references(path: Path | None, resamples: int) -> tuple[Gold | None, Labelled | None]:
    stored = read_json(path) if path else {"gold": {}, "labelled": {}}
    gold = labelled = None
    if sentences := [words for each in stored["gold"].values() for words in each]:
        texts, words = Texts.of(list(map("".join, sentences))), list(chain(*sentences))
        starts = bounds_of(np.array(list(map(len, words))))[:-1]
        ends = starts + [len(word.rstrip()) for word in words]
        gold = Gold(texts, _documents(texts, stored["gold"], resamples), starts, ends)
    if examples := [example for each in stored["labelled"].values() for example in each]:
        strings, labels = zip(*examples, strict=True)
        texts = Texts.of(strings)
        documents = _documents(texts, stored["labelled"], resamples)
        labelled = Labelled(texts, documents, np.array(labels), _is_test(documents.hashes))
    return gold, labelled
