"""Learning byte-level merges from a corpus, with the guards against boilerplate."""

import numpy as np

from zhtok.arms.merges import han_table, weighted_batches
from zhtok.arms.options import ByteTrainingOptions
from zhtok.arms.training import UNIT, TrainingCorpus
from zhtok.bpe.byte_names import BYTE_NAMES, BYTE_ORDER
from zhtok.bpe.learn import Limit, learn_merges
from zhtok.bpe.repeats import FirstSights
from zhtok.bpe.training_text import Runs
from zhtok.splits.splitter import piece_ends
from zhtok.text.arrays import Array
from zhtok.text.characters import HAN_RANGES


def _han_starts() -> Array:
    """By two bytes in a row: whether they start a Han character."""
    starts = np.zeros((256, 256), np.uint8)
    for first, last in HAN_RANGES:
        for code in range(first, last, 64):
            starts[tuple(chr(code).encode()[:2])] = 1
    return starts


def learn_byte_merges(
    options: ByteTrainingOptions,
    corpus: TrainingCorpus,
    patterns: list[str],
    count: int,
    banned: list[bytes],
) -> list[tuple[str, str]]:
    """Up to `count` merges, as pairs of names. None makes a token that is in `banned`."""
    corpus.require_text()
    # Symbols are in the order of `tokenizers`, which breaks ties by it. 0 is the barrier.
    names, symbol_of = ["", *BYTE_NAMES], np.argsort(BYTE_ORDER) + 1
    sampled, size = min(corpus.characters, options.sample_chars), len(names) + count
    runs, sights = Runs(sampled, symbol_of, size), FirstSights(sampled, han_table())
    for texts, ends, weight in weighted_batches(
        corpus, options.sample_chars, lambda texts: piece_ends(patterns, texts), only_han=True
    ):
        chars = texts.chars
        if options.count_long_runs_once:
            chars, ends = sights.without_repeats(chars, texts.bounds, ends)
        runs.add(chars, ends, weight)
    del sights
    byte_of = np.array([0, *BYTE_ORDER], np.uint8)
    limit = Limit(
        options.max_han_length, byte_of, byte_of, np.zeros(len(names), np.int32), _han_starts()
    )
    spelled = [symbol_of[list(name)].tolist() for name in banned]
    with corpus.job.progress(count, " merges") as bar:
        least = options.min_pair_count * UNIT
        merges = learn_merges(runs.finished(), len(names), size, least, limit, spelled, bar.update)
    for left, right in merges:
        names.append(names[left] + names[right])
    return [(names[left], names[right]) for left, right in merges]
