"""Gold segmentation and labelled text, read by the corpus's reader."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from zhtok.config import MIB
from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.blocks import blocks_of
from zhtok.corpus.formats.checks import check_most_is_kept
from zhtok.corpus.formats.parse import Fault, Row, parse, refusal
from zhtok.corpus.input_file import InputFile
from zhtok.corpus.piece_arrays import hash_documents
from zhtok.errors import InputError
from zhtok.files import read_json, write_json
from zhtok.metrics.gold_formats import likely_format, reader_of
from zhtok.metrics.scores import Documents
from zhtok.text.arrays import Array, Texts, bounds_of
from zhtok.text.characters import normalized

_GOLD_FORMATS = ("conllu", "tagged", "bmes")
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


def _records(file: InputFile, source: Source) -> list[Row]:
    rows: list[Row] = []
    for block in blocks_of(file, source, 16 * MIB):
        parsed = parse(block, source)
        rows += parsed.faults
        rows += zip(parsed.lines, map(list, zip(*parsed.columns, strict=True)), strict=True)
    return rows


def _sentences(file: InputFile, source: Source) -> Iterator[list[str] | Fault]:
    rows = _records(file, source)
    yield from (row for row in rows if isinstance(row, Fault))
    lines = [(row[0], row[1][0]) for row in rows if not isinstance(row, Fault)]
    is_checked = source.checks and source.format != "text" and file.format not in _GOLD_FORMATS
    if is_checked and (form := likely_format([text for _, text in lines[:1000]])):
        raise InputError(
            f"{file.path}: has tags beside its words. Add `format: {form}` to the source, "
            "or `checks: false` if the tags are words."
        )
    for words in reader_of(file.format)(lines):
        if words:
            yield words if isinstance(words, Fault) else [*words[:-1], words[-1].rstrip()]


def _examples(file: InputFile, source: Source) -> Iterator[list[str] | Fault]:
    if not source.label_fields and "/" not in file.name:
        raise InputError(f"{file.path}: is in no class's folder, which `label_from: folder` needs.")
    for row in _records(file, source):
        if isinstance(row, Fault):
            yield row
        elif any(map(str.strip, row[1])):
            text, label, *_ = *row[1], file.name.partition("/")[0]
            is_whole = text.strip() and label.strip()
            yield (
                [text, label.strip()]
                if is_whole
                else Fault(row[0], "the text or its label is empty")
            )


def _read(
    groups: list[FileGroup],
    reader: Callable[[InputFile, Source], Iterator[list[str] | Fault]],
    rejected: Rejected,
) -> dict[str, list[list[str]]]:
    """By source."""
    kept: dict[str, list[list[str]]] = {}
    for source, own in groupby(groups, lambda group: group.source):
        counts, found = [], kept.setdefault(source.name, [])
        for file in (file for group in own for file in group.files):
            items = list(reader(file, source))
            faults = [item for item in items if isinstance(item, Fault)]
            if faults and not source.skip_bad:
                raise refusal(file, faults[0])
            found += [item for item in items if not isinstance(item, Fault)]
            rejected += [(source.name, file.name, *fault) for fault in faults]
            counts.append((file.name, len(items) - len(faults), len(faults)))
        check_most_is_kept(source, counts)
    return kept


def is_test(hashes: Array) -> Array:
    return hashes < np.uint64(_TEST_SHARE * 2**64)


def _usable(name: str, examples: list[list[str]], normalize: str | None) -> list[tuple[str, str]]:
    texts = normalized([text for text, _ in examples], normalize)
    hashes = hash_documents(Texts.of(texts))
    chosen = np.sort(np.argsort(hashes[:, 1], kind="stable")[:_MOST_EXAMPLES])
    is_held = is_test(hashes[:, 0])
    classes = Counter(examples[index][1] for index in chosen[~is_held[chosen]])
    if sum(count >= _FEWEST_EXAMPLES for count in classes.values()) < 2 or not is_held.any():
        raise InputError(
            f"Labelled source {name}: a probe needs two classes of about ten texts or more. "
            f"It has {len(examples)} texts, with labels such as {list(classes)[:5]}."
        )
    return [(texts[index], examples[index][1]) for index in chosen]


def write_references(
    path: Path, gold: list[FileGroup], labelled: list[FileGroup], normalize: str | None
) -> Rejected:
    rejected: Rejected = []
    read, examples = _read(gold, _sentences, rejected), _read(labelled, _examples, rejected)
    sentences = {
        name: [normalized(words, normalize) for words in each] for name, each in read.items()
    }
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
        labelled = Labelled(texts, documents, np.array(labels), is_test(documents.hashes))
    return gold, labelled
