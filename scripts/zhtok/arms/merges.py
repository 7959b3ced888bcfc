"""What the kinds of BPE share in training: reading the sample as weighted runs."""

from collections.abc import Callable, Iterator

import numpy as np

from zhtok.arms.training import TrainingCorpus
from zhtok.corpus.piece_arrays import load_word_ends
from zhtok.text.arrays import CODE_POINTS, Array, Texts
from zhtok.text.characters import HAN_RANGES
from zhtok.words.segmenter import shared_segmenter

_BATCH = 1 << 17


def han_table() -> Array:
    is_han = np.zeros(CODE_POINTS, bool)
    for start, end in HAN_RANGES:
        is_han[start:end] = True
    return is_han


def weighted_batches(
    corpus: TrainingCorpus,
    budget: int,
    ends_of: Callable[[Texts], Array],
    only_han: bool,
    normalize: Callable[[Texts], Texts] = lambda texts: texts,
) -> Iterator[tuple[Texts, Array, int]]:
    """Texts, the ends of their runs, and their weight; the heaviest sources first.

    If the corpus has words, runs also end with those: all, or those that touch a Han character.
    """
    is_han = han_table()
    for draw in corpus.sample(budget):
        texts, word_ends = draw.texts, None
        if corpus.words:
            word_ends = draw.of_characters(load_word_ends(corpus.words, draw.piece, "train"))
        for original, words in texts.in_batches(_BATCH, word_ends):
            part = normalize(original)
            ends = ends_of(part)
            if words is not None:
                if part is not original:
                    words = shared_segmenter(corpus.user_words or ()).word_ends(part)
                counts = is_han[part.chars] | (not only_han)
                counts[:-1] |= counts[1:]
                ends |= words & counts
            yield part, ends, corpus.weight_of(draw.piece)
