"""The text that all arms are scored on, and the training text of the models that score them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zhtok.corpus.array_file import ArrayFile, save_arrays
from zhtok.corpus.pieces import Piece
from zhtok.corpus.sample import Draw, draw
from zhtok.errors import InputError
from zhtok.metrics.scores import Documents
from zhtok.metrics.sources import describe_source
from zhtok.text.arrays import Array, Texts, sums_within

SPAN = 20  # a document is a repeat if training text has spans this long over half of it
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_TRAINING_STEP = 1 << 22
_EXAMPLES, _EXAMPLE_LENGTH = 6, 48
_MOST_EXAMPLES = 20  # up to so many sources have one each


@dataclass
class Sample:
    train: Texts
    train_share: float  # of the train split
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


def _examples(
    texts: Texts, sources: Array, hashes: Array, names: list[str]
) -> list[tuple[str, str]]:
    """The start of a few documents, from each source in turn."""
    order = np.lexsort((hashes, texts.lengths < _EXAMPLE_LENGTH // 2))
    by_source = [order[sources[order] == source][:_EXAMPLES] for source in range(len(names))]
    chosen = np.array(
        [each[turn] for turn in range(_EXAMPLES) for each in by_source if turn < len(each)], int
    )
    chosen = chosen[: np.clip(len(names), _EXAMPLES, _MOST_EXAMPLES)]
    excerpts = texts.excerpts(texts.bounds[chosen], texts.lengths[chosen].clip(max=_EXAMPLE_LENGTH))
    return [
        (names[source], text)
        for source, text in zip(sources[chosen], excerpts.strings(), strict=True)
    ]


def _hashes(draws: list[Draw]) -> Array:
    return np.concatenate([np.empty((0, 2), np.uint64), *(each.hashes for each in draws)])


def write_sample(path: Path, pieces: list[Piece], train_chars: int, heldout_chars: int) -> None:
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

    about = {
        "sources": names,
        "overall": [name for name in names if name in overall],
        "is_held_out": is_held_out or not own,
        "train_characters": len(train.chars),
        "train_share": max(len(train.chars), 1)
        / max(sum(each["characters"]["train"] for each in own), 1),
        "makeup": {
            name: describe_source([each for each in pieces if each["source"] == name])
            for name in names
        },
        "examples": _examples(texts, sources, hashes[:, 0], names),
    }
    arrays = {"sources": sources, "hashes": hashes[:, 0], "is_fresh": is_fresh}
    save_arrays(path, about, train=train, scored=texts, **arrays)


def load_sample(path: str, resamples: int) -> Sample:
    arrays = ArrayFile(path)
    names, overall = arrays.about["sources"], arrays.about["overall"]
    return Sample(
        train=arrays.texts("train"),
        train_share=arrays.about["train_share"],
        scored=arrays.texts("scored"),
        documents=Documents(names, overall, arrays["sources"], arrays["hashes"], resamples),
        is_fresh=arrays["is_fresh"],
        examples=arrays.about["examples"],
    )
