"""Learning byte-level merges from a corpus, with the guards against boilerplate."""

from typing import TYPE_CHECKING

import numpy as np

from zhtok.arms.merges import han_table, weighted_batches
from zhtok.arms.options import ByteTrainingOptions
from zhtok.arms.training import UNIT, TrainingCorpus
from zhtok.bpe.byte_names import BYTE_NAMES, BYTE_ORDER, bytes_of
from zhtok.bpe.learn import Rules, learn_merges
from zhtok.bpe.repeats import FirstSights
from zhtok.bpe.training_text import Runs
from zhtok.splits.splitter import piece_ends
from zhtok.text.arrays import Array, Texts, bounds_of, document_ends, sums_within
from zhtok.text.characters import HAN_RANGES
from zhtok.words.counting import cuts_of

if TYPE_CHECKING:
    from zhtok.arms.outside_bytes import OutsideByteEncoder


def _han_starts() -> Array:
    """By two bytes in a row: whether they start a Han character."""
    starts = np.zeros((256, 256), np.uint8)
    for first, last in HAN_RANGES:
        for code in range(first, last, 64):
            starts[tuple(chr(code).encode()[:2])] = 1
    return starts


def _rules(names: list[str], banned: list[str], most_han: int | None, allows_ascii: bool) -> Rules:
    spellings, seam_cost = [bytes_of(name) or b"\0" for name in names], _han_starts()
    utf8, bounds = (
        np.frombuffer(b"".join(spellings), np.uint8),
        bounds_of(np.fromiter(map(len, spellings), np.int64)),
    )
    starts_han = np.append(seam_cost[utf8[:-1], utf8[1:]], 0)
    starts_han[bounds[1:] - 1] = 0
    cost, is_wanted = (
        sums_within(starts_han, bounds).astype(np.int32),
        sums_within(utf8 > 0x7F, bounds) + allows_ascii > 0,
    )
    return Rules(
        names, banned, most_han, utf8[bounds[:-1]], utf8[bounds[1:] - 1], cost, is_wanted, seam_cost
    )


def learn_byte_merges(
    options: ByteTrainingOptions,
    corpus: TrainingCorpus,
    patterns: list[str],
    count: int,
    banned: list[str],
    base: "OutsideByteEncoder | None" = None,
    allows_ascii: bool = True,
) -> list[tuple[str, str]]:
    """Up to `count` merges, from single bytes or from what `base` makes of the text."""
    corpus.require_text()
    # Symbols are in the order of ids, by which `tokenizers` breaks ties. 0 is the barrier.
    names = ["", *(base.vocabulary.tokens if base else BYTE_NAMES)]
    symbol_of = np.arange(len(names)) + 1 if base else np.argsort(BYTE_ORDER) + 1
    sampled, size = min(corpus.characters, options.sample_chars), len(names) + count
    runs, sights = Runs(sampled, symbol_of, size), FirstSights(han_table())
    normalize = base.normalized if base else lambda texts: texts
    for texts, ends, weight in weighted_batches(
        corpus, options.sample_chars, lambda texts: piece_ends(patterns, texts), True, normalize
    ):
        chars = texts.chars
        if options.count_long_runs_once:
            chars, ends = sights.without_repeats(chars, texts.bounds, ends)
        if base:
            chars, bounds = base.ids_of_pieces(Texts(chars, cuts_of(ends)), ends)
            ends = document_ends(Texts(chars, bounds))
        runs.add(chars, ends, weight)
    del sights
    rules = _rules(names, banned, options.max_han_length, allows_ascii)
    with corpus.job.progress(count, " merges") as bar:
        return learn_merges(runs.finished(), rules, size, options.min_pair_count * UNIT, bar.update)
