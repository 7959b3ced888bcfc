"""What a masked model needs of an arm: text with the same spans hidden for all, and the tasks."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from zhtok.arms.encoder import Encoder
from zhtok.config.evaluation import LanguageModel
from zhtok.errors import InputError
from zhtok.lm.examples import NO_TARGET, Examples, Sequences, Task
from zhtok.metrics.homophones import misspelled
from zhtok.metrics.references import Gold, Labelled, is_test
from zhtok.metrics.segmentation import is_visible
from zhtok.text.arrays import Array, Texts, bounds_of, positions_in, sums_within
from zhtok.words.segmenter import shared_segmenter

_HIDDEN_SHARE = 0.25  # more than BERT's 15%, which gives a short run too little to learn from


def hidden_characters(texts: Texts, unit: str) -> Array:
    """A mask that depends on the text alone."""
    ends = shared_segmenter(()).word_ends(texts) if unit == "words" else np.ones_like(texts.chars)
    units = bounds_of(ends)
    return (np.random.default_rng(0).random(units[-1] + 1) < _HIDDEN_SHARE)[units[:-1]]


class MaskedArm:
    """An arm with [CLS], [SEP] and [MASK]. Those that it lacks are numbered after its entries."""

    def __init__(self, encoder: Encoder) -> None:
        own, spare = encoder.vocabulary.controls, count(len(encoder.vocabulary.tokens))
        self.encoder = encoder
        self.cls, self.sep, self.mask = (
            own[role] if role in own else next(spare) for role in ("cls", "sep", "mask")
        )
        self.symbols = next(spare)

    def _framed(self, ids: Array, targets: Array, bounds: Array, texts: Texts) -> Sequences:
        places = np.repeat(bounds, 2)[1:-1]
        return Sequences(
            np.insert(ids.astype(np.int32), places, np.tile([self.cls, self.sep], len(texts))),
            np.insert(targets.astype(np.int32), places, NO_TARGET),
            bounds + 2 * np.arange(len(bounds)),
            texts.lengths,
        )

    def cloze(self, texts: Texts, is_hidden: Array) -> Sequences:
        """Hidden and shown stretches are encoded apart, so that no token covers some of both."""
        cuts = np.union1d(texts.bounds, 1 + np.flatnonzero(is_hidden[1:] != is_hidden[:-1]))
        ids, bounds = self.encoder.ids(Texts(texts.chars, cuts))
        is_masked, ids = np.repeat(is_hidden[cuts[:-1]], np.diff(bounds)), ids.astype(np.int32)
        return self._framed(
            np.where(is_masked, self.mask, ids),
            np.where(is_masked, ids, NO_TARGET),
            bounds[np.searchsorted(cuts, texts.bounds)],
            texts,
        )

    def classified(self, texts: Texts, classes: Array) -> Sequences:
        ids, bounds = self.encoder.ids(texts)
        sequences = self._framed(ids, np.full(len(ids), NO_TARGET), bounds, texts)
        sequences.targets[sequences.bounds[:-1]] = classes
        return sequences

    def tagged(self, texts: Texts, ends_word: Array) -> Sequences:
        """The first token to finish a character answers for it. Whitespace does not count."""
        tokens, is_counted = self.encoder.tokens(texts), is_visible(texts)
        position = bounds_of(is_counted)
        is_whole = np.append(tokens.ends[:-1] != tokens.ends[1:], True)[: len(tokens.ids)]
        candidates = np.flatnonzero(is_whole & (position[tokens.ends] > position[tokens.starts]))
        reached, first = np.unique(position[tokens.ends[candidates]], return_index=True)
        targets = np.full(len(tokens.ids), NO_TARGET)
        targets[candidates[first]] = ends_word[is_counted][reached - 1]
        return self._framed(tokens.ids, targets, tokens.bounds, texts)


def _starts(texts: Texts, chosen: Array, limit: int) -> tuple[Texts, Array]:
    """The same first characters for every arm, and where they stand in `texts`."""
    starts, lengths = texts.bounds[:-1][chosen], texts.lengths[chosen].clip(max=limit)
    return texts.excerpts(starts, lengths), positions_in(starts, lengths)


def _class_tasks(arm: MaskedArm, labelled: Labelled, limit: int, share: float) -> Iterator[Task]:
    texts, wrong = labelled.texts, misspelled(labelled.texts, share)
    for source, name in enumerate(labelled.documents.names):
        chosen = labelled.documents.sources == source
        train, test = chosen & ~labelled.is_test, chosen & labelled.is_test
        labels = np.unique(labelled.labels[chosen])
        train_set, test_set, wrong_set = (
            arm.classified(
                _starts(version, part, limit)[0], np.searchsorted(labels, labelled.labels[part])
            )
            for version, part in ((texts, train), (texts, test), (wrong, test))
        )
        hashes = labelled.documents.hashes[test]
        yield Task(
            name, len(labels), train_set, test_set, wrong_set, hashes, np.ones(len(hashes), int)
        )


def _boundary_tasks(arm: MaskedArm, gold: Gold, limit: int, share: float) -> Iterator[Task]:
    texts, wrong, is_held = (
        gold.texts,
        misspelled(gold.texts, share),
        is_test(gold.documents.hashes),
    )
    ends_word = np.zeros(len(texts.chars), bool)
    ends_word[gold.ends - 1] = True
    for source, name in enumerate(gold.documents.names):
        chosen = gold.documents.sources == source
        train, test = chosen & ~is_held, chosen & is_held
        if not (train.any() and test.any()):
            raise InputError(f"Gold source {name}: too few sentences to train and test a tagger.")
        parts = [_starts(*each, limit) for each in ((texts, train), (texts, test), (wrong, test))]
        train_set, test_set, wrong_set = (arm.tagged(part, ends_word[at]) for part, at in parts)
        scored, places = parts[1]
        is_counted = is_visible(scored)
        yield Task(
            f"{name}: word boundaries",
            2,
            train_set,
            test_set,
            wrong_set,
            gold.documents.hashes[test],
            sizes=sums_within(is_counted, scored.bounds),
            words=sums_within(is_counted & ends_word[places], scored.bounds),
        )


def masked_examples(
    encoder: Encoder,
    settings: LanguageModel,
    train: Texts,
    references: tuple[Gold | None, Labelled | None],
    homophone_share: float,
) -> tuple[Examples, int]:
    """With the number of symbols."""
    arm, (gold, labelled) = MaskedArm(encoder), references
    tasks = [*_class_tasks(arm, labelled, settings.context, homophone_share)] if labelled else []
    tasks += _boundary_tasks(arm, gold, settings.context, homophone_share) if gold else ()
    cloze = arm.cloze(train, hidden_characters(train, settings.hide))
    return Examples(cloze, None, tasks), arm.symbols
