"""The text that all arms are scored on, and the training text of the models that score them."""

from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from zhtok.corpus.listing import Piece, in_corpus_order
from zhtok.corpus.pieces import load_array, load_texts, save_arrays, save_texts
from zhtok.corpus.sample import Draw, draw
from zhtok.errors import InputError
from zhtok.files import read_json, write_json
from zhtok.job import Job
from zhtok.metrics.scores import Documents
from zhtok.texts import Array, Texts, sums_within

SPAN = 20  # a document is a repeat if training text has spans this long over half of it
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_TRAINING_STEP = 1 << 22
_EXAMPLES, _EXAMPLE_LENGTH = 6, 48


@dataclass
class Sample:
    train: Texts
    train_numbers: Array  # each document's number in the train split, or -1 if it is cut short
    scored: Texts
    documents: Documents
    is_fresh: Array  # by scored document: no repeat of `train`
    examples: list[tuple[str, str]]  # source and text


def _span_hashes(chars: Array) -> Array:
    """A polynomial hash of the SPAN characters from each position that has as many."""
    hashes, width = chars.astype(np.uint64), 1
    while width < SPAN:
        shift = min(width, SPAN - width)
        earlier = hashes[:-shift] * _MULTIPLIER
        earlier ^= earlier >> np.uint64(29)
        earlier += hashes[shift:]
        hashes, width = earlier, width + shift
    return hashes


def find_repeats(train: Texts, scored: Texts) -> Array:
    spans, inverse = np.unique(_span_hashes(scored.chars), return_inverse=True)
    is_known = np.zeros(len(spans), bool)
    for start in range(0, len(train.chars) - SPAN + 1, _TRAINING_STEP):
        known = np.sort(_span_hashes(train.chars[start : start + _TRAINING_STEP + SPAN - 1]))
        is_known |= known[np.searchsorted(known, spans).clip(max=len(known) - 1)] == spans
    starts = np.flatnonzero(is_known[inverse])
    starts = starts[starts + SPAN <= scored.bounds[np.searchsorted(scored.bounds, starts, "right")]]
    edges = np.zeros(len(scored.chars) + 1, np.int8)
    edges[starts] += 1
    edges[starts + SPAN] -= 1
    covered = sums_within(np.cumsum(edges[:-1], dtype=np.int8) > 0, scored.bounds)
    return 2 * covered > scored.lengths


def _examples(texts: Texts, sources: Array, lots: Array, names: list[str]) -> list[tuple[str, str]]:
    """The start of a few documents, from each source in turn."""
    order = np.lexsort((lots, texts.lengths < _EXAMPLE_LENGTH // 2))
    by_source = [order[sources[order] == source][:_EXAMPLES] for source in range(len(names))]
    chosen = np.array(
        [each[turn] for turn in range(_EXAMPLES) for each in by_source if turn < len(each)], int
    )
    chosen = chosen[:_EXAMPLES]
    excerpts = texts.excerpts(texts.bounds[chosen], texts.lengths[chosen].clip(max=_EXAMPLE_LENGTH))
    return [
        (names[source], text)
        for source, text in zip(sources[chosen], excerpts.strings(), strict=True)
    ]


def _numbers(pieces: list[Piece], draws: list[Draw]) -> Array:
    firsts = accumulate((piece["documents"]["train"] for piece in pieces), initial=0)
    first_of = dict(zip((piece["name"] for piece in pieces), firsts, strict=False))
    numbers = [np.empty(0, np.int64)]
    for each in draws:
        is_whole = each.lengths == load_texts(each.piece["folder"], "train").lengths[each.documents]
        numbers.append(np.where(is_whole, first_of[each.piece["name"]] + each.documents, -1))
    return np.concatenate(numbers)


def _hashes(draws: list[Draw]) -> Array:
    return np.concatenate([np.empty((0, 2), np.uint64), *(each.hashes for each in draws)])


def write_sample(job: Job, train_chars: int, heldout_chars: int, batches: list[list[Piece]]) -> str:
    pieces = in_corpus_order(batches)
    names = list(dict.fromkeys(piece["source"] for piece in pieces))
    own = [piece for piece in pieces if not piece["eval_only"]]
    training = list(draw(own, "train", train_chars))
    scored = list(draw(own, "heldout", heldout_chars))
    is_held_out = bool(scored)
    scored = scored or list(draw(own, "train", heldout_chars))
    overall = {each.piece["source"] for each in scored} or set(names)
    for name in names:
        other = [piece for piece in pieces if piece["eval_only"] and piece["source"] == name]
        scored += draw(other, "heldout", heldout_chars)
    if not scored:
        raise InputError("The corpus has no documents to score. Add text to it.")

    train, texts = (Texts.join(each.texts for each in draws) for draws in (training, scored))
    counts, hashes = [len(each.documents) for each in scored], _hashes(scored)
    sources = np.repeat([names.index(each.piece["source"]) for each in scored], counts)
    is_fresh = np.repeat([each.split == "heldout" for each in scored], counts) & (len(train) > 0)
    is_fresh &= ~(find_repeats(train, texts) | np.isin(hashes[:, 0], _hashes(training)[:, 0]))

    folder = job.own_folder()
    save_texts(folder, "train", train)
    save_texts(folder, "scored", texts)
    arrays = {"sources": sources, "lots": hashes[:, 0], "is_fresh": is_fresh}
    save_arrays(folder, train_numbers=_numbers(own, training), **arrays)
    about = {
        "sources": names,
        "overall": [name for name in names if name in overall],
        "is_held_out": is_held_out or not own,
        "train_characters": len(train.chars),
        "examples": _examples(texts, sources, hashes[:, 0], names),
    }
    write_json(folder / "sample.json", about)
    return str(folder)


def load_sample(folder: str, resamples: int) -> Sample:
    about = read_json(Path(folder, "sample.json"))
    sources, lots = load_array(folder, "sources"), load_array(folder, "lots")
    return Sample(
        train=load_texts(folder, "train"),
        train_numbers=load_array(folder, "train_numbers"),
        scored=load_texts(folder, "scored"),
        documents=Documents(about["sources"], about["overall"], sources, lots, resamples),
        is_fresh=load_array(folder, "is_fresh"),
        examples=about["examples"],
    )
