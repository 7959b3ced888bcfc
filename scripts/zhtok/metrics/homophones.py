"""How much an arm's tokens change when characters are swapped for homophones."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from zhtok.metrics.evidence import Evidence, metric
from zhtok.metrics.scores import Score
from zhtok.text.arrays import CODE_POINTS, Texts, sums_within
from zhtok.text.sounds import pinyin_table


def misspelled(texts: Texts, share: float) -> Texts:
    """A seeded `share` of the Han characters, each swapped for another of the same syllable.

    As from an input method, the tone may differ and common characters come first: the other is
    drawn by its frequency in `texts`. A character that has no homophone there stays.
    """
    counts, sounds = np.bincount(texts.chars, minlength=CODE_POINTS), pinyin_table()
    syllables = defaultdict(list)
    for char in np.flatnonzero(counts).tolist():
        if sound := sounds.get(chr(char)):
            syllables[sound.rstrip("012345")].append(char)
    groups = [group for group in syllables.values() if len(group) > 1]
    # Every occurrence gets a number, so that a syllable, and each character in it, is a range.
    chars = np.array([char for group in groups for char in group], np.uint32)
    ends = np.cumsum(counts[chars])
    first, others, own_first = np.zeros((3, CODE_POINTS), np.int64)
    own_first[chars] = ends - counts[chars]
    for group in groups:
        first[group], others[group] = own_first[group[0]], counts[group].sum() - counts[group]

    random, swapped = np.random.default_rng(0), texts.chars.copy()
    places = np.flatnonzero(random.random(len(swapped)) < share)
    old = swapped[places := places[others[swapped[places]] > 0]]
    drawn = first[old] + random.integers(others[old])
    drawn += counts[old] * (drawn >= own_first[old])
    swapped[places] = chars[np.searchsorted(ends, drawn, "right")]
    return Texts(swapped, texts.bounds)


@metric
def robustness(arm: Evidence) -> Iterator[Score]:
    texts, tokens, documents = arm.scored.texts, arm.scored.tokens, arm.sample.documents
    wrong = arm.encoder.tokens(misspelled(texts, arm.settings.homophone_share))
    before, after = (each.starts.astype(np.int64) * arm.size + each.ids for each in (tokens, wrong))
    after = np.sort(np.append(after, np.iinfo(np.int64).max))  # np.isin is many times slower
    is_changed = after[np.searchsorted(after, before)] != before
    changed = sums_within(is_changed, tokens.bounds)
    yield from documents.ratio("homophone_changed_tokens", changed, tokens.lengths)
    yield from documents.ratio(
        "homophone_added_tokens", wrong.lengths - tokens.lengths, tokens.lengths
    )
