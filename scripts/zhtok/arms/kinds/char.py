"""A token per character, by frequency. With `fold`, digits and ASCII letters are two classes."""

from dataclasses import dataclass
from string import ascii_letters
from typing import TYPE_CHECKING

from zhtok.arms import tokenizer_json
from zhtok.arms.options import ArmOptions
from zhtok.arms.vocabulary import CONTROL_TOKENS, Vocabulary
from zhtok.config.sections import Count

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

FOLDED_TOKENS = ["[PAD]", "[UNK]", "[DIGIT]", "[LETTER]"]


@dataclass(frozen=True, kw_only=True)
class Options(ArmOptions):
    min_count: Count = 3
    fold: bool = False

    @property
    def roles(self) -> set[str]:
        return set() if self.fold else super().roles


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    from zhtok.text.characters import all_in_category

    alphabet = corpus.alphabet(options.min_count)
    if not options.fold:
        return Vocabulary("char", CONTROL_TOKENS + alphabet)
    classes = [all_in_category("Nd"), ascii_letters]
    tokens = FOLDED_TOKENS + [char for char in alphabet if char not in "".join(classes)]
    model = {"class_ids": [2, 3], "classes": classes}
    return Vocabulary("char", tokens, model, controls={"pad": 0, "unk": 1})


def _classes(vocabulary: Vocabulary) -> list[tuple[int, str]]:
    model = vocabulary.model
    return list(zip(model.get("class_ids", ()), model.get("classes", ()), strict=True))


def huggingface(vocabulary: Vocabulary) -> tokenizer_json.Json:
    # There, a class is replaced by its first member, which then has the class's id.
    tokens, folds, names = vocabulary.tokens.copy(), [], []
    for id, members in _classes(vocabulary):
        folds.append(tokenizer_json.replace({"Regex": f"[{members}]"}, members[0]))
        names.append(tokenizer_json.replace({"String": members[0]}, tokens[id]))
        tokens[id] = members[0]
    model = tokenizer_json.bpe_model(tokens, [])
    return tokenizer_json.document(model, vocabulary.normalize, folds, decoders=names)


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.encoder import Encoder, symbol_table
    from zhtok.text.arrays import Array, Texts, Tokens, code_points

    symbol_of = symbol_table(vocabulary.tokens)
    for id, members in _classes(vocabulary):
        symbol_of[code_points(members)] = id

    def cut(texts: Texts, _word_ends: Array) -> Tokens:
        cuts = np.arange(len(texts.chars) + 1, dtype=np.int32)
        return Tokens.tiling(symbol_of.take(texts.chars), texts.bounds, cuts)

    return Encoder(
        vocabulary, cut, shortcut=lambda: lambda text: symbol_of.take(code_points(text)).tolist()
    )
