"""What a language model needs of an arm: its ids, and the price of what it loses."""

from pathlib import Path
from typing import Any

import numpy as np

from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.config import OVERALL
from zhtok.errors import InputError
from zhtok.files import replacing
from zhtok.jobs.job import Job
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.lost_text import lost_text_bits
from zhtok.metrics.scored_text import load_sample

_SPELLING_CHARACTERS = 10_000_000  # the most that the model of lost text learns from


def prepare_arm(job: Job, folder: Path, sample: str) -> dict[str, Any]:
    text = load_sample(sample, resamples=0)
    is_scored = text.is_fresh & text.documents.slices[OVERALL]
    if not is_scored.any():
        raise InputError(
            "The target `lm` needs held-out documents that do not repeat training text."
        )
    vocabulary = read_vocabulary(folder)
    encoder, end = encoder_for(vocabulary), len(vocabulary.tokens)
    ids, bounds = encoder.ids(text.train)
    stream = np.insert(ids, bounds[1:], end).astype(np.int32)

    # In order of hash, so that any first part of the documents is a fair sample.
    order = np.flatnonzero(is_scored)[np.argsort(text.documents.hashes[is_scored], kind="stable")]
    scored = Encoded(encoder, text.scored.select(order))
    stride = -(-len(text.train.chars) // _SPELLING_CHARACTERS)
    known = Encoded(encoder, text.train.select(np.arange(0, len(text.train), stride)))
    with (
        replacing(path := job.stored(vocabulary.digest, sample)) as partial,
        partial.open("wb") as file,
    ):
        np.savez(
            file,
            train=stream,
            train_bounds=bounds + np.arange(len(bounds)),
            train_characters=text.train.lengths,
            scored=scored.stream,
            scored_bounds=scored.stream_bounds,
            scored_characters=scored.texts.lengths,
            # An n-gram model beats a small transformer, so spelling in context would reward hiding.
            lost_bits=lost_text_bits(known, scored, in_context=False),
        )
    return {"arm": folder.name, "symbols": end + 1, "tokens": len(stream), "path": str(path)}
