"""What the unigram kinds share in training: reading the sample as distinct runs of symbols."""

import numpy as np

from zhtok.arms.training import UNIT, TrainingCorpus
from zhtok.text.arrays import CODE_POINTS, Texts, document_ends
from zhtok.text.characters import class_of
from zhtok.unigram.learn import WeightedRuns
from zhtok.words.counting import WordCounter


def script_of(char: str, alone: str) -> str | None:
    """Only characters of one script share a piece. None for those that stand alone."""
    script = class_of(char)
    return None if char in alone or script in ("digit", "whitespace") else script


def unigram_runs(
    corpus: TrainingCorpus, budget: int, symbols: list[str], scripts: list[str | None]
) -> WeightedRuns:
    """Each symbol is a string of the characters that it stands for, and is named by the first."""
    symbol_of = np.zeros(CODE_POINTS, np.uint32)
    members = Texts.of(symbols)
    symbol_of[members.chars] = np.repeat(1 + np.arange(len(symbols)), members.lengths)
    known = list(dict.fromkeys([None, *scripts]))
    script_by_symbol = np.array([0, *map(known.index, scripts)], np.uint8)
    runs = WordCounter()
    for draw in corpus.sample(budget):
        texts = draw.texts
        cells = symbol_of.take(texts.chars)
        script = script_by_symbol.take(cells)
        ends = document_ends(texts) | (script == 0)
        ends[:-1] |= script[:-1] != script[1:]
        own = WordCounter().add_text(Texts(cells, texts.bounds), ends)
        runs.add(own.words, own.counts * corpus.weight_of(draw.piece))
    return WeightedRuns(runs.words, runs.counts, UNIT, ["", *(each[0] for each in symbols)])
