"""What is in a vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from zhtok.bpe.byte_names import readable
from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score
from zhtok.metrics.sources import classes_of
from zhtok.tables import write_csv
from zhtok.text.arrays import Array, Texts, sums_within
from zhtok.text.characters import CLASSES

_SHOWN = 8


@dataclass
class Entries:
    """By id."""

    texts: list[str]
    lengths: Array
    is_mixed: Array  # joins Han to punctuation
    is_unused: Array


def entries_of(arm: Evidence) -> Entries:
    whole = Texts.of([spelling.decode(errors="ignore") for spelling in arm.encoder.spellings])
    classes = classes_of(whole.chars)
    han, punctuation = (
        sums_within(classes == CLASSES.index(name), whole.bounds) > 0
        for name in ("han", "punctuation")
    )
    lengths = whole.lengths
    lengths[arm.encoder.stand_ins] = lengths[~arm.is_entry] = 0
    named = zip(arm.encoder.spellings, arm.encoder.labels, strict=True)
    texts = [readable(spelling) or label for spelling, label in named]
    return Entries(texts, lengths, han & punctuation, (arm.train_counts == 0) & arm.is_entry)


@metric
def audit(arm: Evidence) -> Iterator[Score]:
    entries = entries_of(arm)
    yield Score("longest_entry", int(entries.lengths.max()))
    yield Score("han_punctuation_entries", int(entries.is_mixed.sum()))
    yield Score("unused_entries", int(entries.is_unused.sum()))
    yield Score("counted_share_of_train", arm.counted_share)


def write_entries(arm: Evidence, path: Path) -> dict[str, list[str]]:
    """Write every entry with its counts. Returns a few of each notable sort."""
    entries, counts = entries_of(arm), arm.train_counts
    columns = {
        "id": range(arm.size),
        "token": arm.encoder.labels,
        "characters": entries.lengths.tolist(),
        "train_count": counts.tolist(),
        "heldout_count": np.bincount(arm.scored.tokens.ids, minlength=arm.size).tolist(),
        "joins_han_to_punctuation": entries.is_mixed.astype(int).tolist(),
    }
    write_csv(path, list(columns), zip(*columns.values(), strict=True))
    by_count, by_length = (np.argsort(-key, kind="stable") for key in (counts, entries.lengths))
    notable = {
        "longest": by_length[entries.lengths[by_length] > 1],
        "mixed": by_count[entries.is_mixed[by_count]],
        "unused": by_length[entries.is_unused[by_length]],
    }
    return {sort: [entries.texts[id] for id in ids[:_SHOWN]] for sort, ids in notable.items()}
