"""The most frequent jieba words. Any other word is unknown, or with `fallback` is spelled."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zhtok.arms.options import JiebaOptions, Size
from zhtok.arms.vocabulary import CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.config.sections import Count

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder, StringEncoder
    from zhtok.arms.training import TrainingCorpus
    from zhtok.text.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Options(JiebaOptions):
    size: Size  # words, without the control tokens and the alphabet
    fallback: bool = False
    min_count: Count = 3  # of the alphabet
    single_digits: bool = False


def _marks(chars: str) -> "Array | None":
    from zhtok.arms.encoder import symbol_table

    return symbol_table(["", *chars], unknown=0) > 0 if chars else None


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    from zhtok.arms.word_counts import most_frequent_words
    from zhtok.text.characters import all_in_category

    alphabet = corpus.alphabet(options.min_count)
    alone = all_in_category("N") if options.single_digits else ""
    words = most_frequent_words(corpus, options.size, _marks(alone))
    tokens = list(dict.fromkeys(CONTROL_TOKENS + words + alphabet * options.fallback))
    about: dict[str, Any] = {}
    if len(words) < options.size:
        about["why_smaller"] = f"the training text has only {len(words):,} distinct words"
    return Vocabulary("word", tokens, {"fallback": options.fallback, "alone": alone}, about=about)


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.encoder import Encoder, symbol_table
    from zhtok.text.arrays import Texts, Tokens, isolate
    from zhtok.words import counting
    from zhtok.words.segmenter import shared_segmenter

    known = Texts.of(vocabulary.tokens)
    table = counting.WordCounter().add(known).table
    spelling = (
        symbol_table(vocabulary.tokens) if vocabulary.model["fallback"] else np.empty(0, np.uint32)
    )
    tables = table, known.chars, known.bounds, UNKNOWN, spelling
    is_alone, user_words = _marks(vocabulary.model["alone"]), vocabulary.user_words

    def cut(texts: Texts, word_ends: "Array") -> Tokens:
        if is_alone is not None:
            word_ends = isolate(word_ends, texts.chars, is_alone)
        return Tokens.tiling(*counting.look_up(texts.chars, texts.bounds, word_ends, *tables))

    def segment(texts: Texts) -> "Array":
        return shared_segmenter(user_words).word_ends(texts)

    def shortcut() -> "StringEncoder":
        from zhtok.arms import single_string
        from zhtok.compiled.binding import bound

        return bound(single_string.word_ids, shared_segmenter(user_words).tables, tables)

    return Encoder(vocabulary, cut, segment, shortcut if is_alone is None else None)
