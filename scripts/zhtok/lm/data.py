"""What a language model needs of an arm: ids from its shards, and the price of what it loses."""

from typing import Any

import numpy as np

from zhtok import layout
from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import BuiltArm, read_vocabulary
from zhtok.config import OVERALL
from zhtok.errors import InputError
from zhtok.job import Job
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.lost_text import lost_text_bits
from zhtok.metrics.sample import load_sample
from zhtok.shards.dataset import Shards
from zhtok.texts import bounds_of

_SPELLING_CHARACTERS = 10_000_000  # the most that the model of lost text learns from


def prepare_arm(job: Job, arm: BuiltArm, lanes: object, sample: str) -> dict[str, Any]:
    text = load_sample(sample, resamples=0)
    is_scored = text.is_fresh & text.documents.slices[OVERALL]
    if not is_scored.any():
        raise InputError(
            "The target `lm` needs held-out documents that do not repeat training text."
        )
    encoder = encoder_for(read_vocabulary(layout.VOCAB / arm["name"]))
    shards = Shards(layout.SHARDS / arm["name"] / "train", arm["digest"])
    documents = []
    for index, number in enumerate(text.train_numbers.tolist()):
        # The one document that the budget cuts short is not in the shards as such.
        ids = (
            shards[number] if number >= 0 else encoder.ids(text.train.between(index, index + 1))[0]
        )
        documents.append(np.append(ids, arm["size"]).astype(np.int32))

    # In order of hash, so that any first part of the documents is a fair sample.
    order = np.flatnonzero(is_scored)[np.argsort(text.documents.lots[is_scored], kind="stable")]
    scored = Encoded(encoder, text.scored.select(order))
    stride = -(-len(text.train.chars) // _SPELLING_CHARACTERS)
    known = Encoded(encoder, text.train.select(np.arange(0, len(text.train), stride)))
    path = job.own_folder() / "data.npz"
    np.savez(
        path,
        train=np.concatenate(documents),
        train_bounds=bounds_of(np.array(list(map(len, documents)))),
        train_characters=text.train.lengths,
        scored=scored.stream,
        scored_bounds=scored.stream_bounds,
        scored_characters=scored.texts.lengths,
        # An n-gram model beats a small transformer, so spelling in context would reward hiding.
        lost_bits=lost_text_bits(known, scored, in_context=False),
    )
    tokens = sum(map(len, documents))
    return {"arm": arm["name"], "symbols": arm["size"] + 1, "tokens": tokens, "path": str(path)}
