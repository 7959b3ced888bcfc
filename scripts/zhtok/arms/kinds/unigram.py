"""A unigram model, over the same alphabet as the other kinds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zhtok.arms import tokenizer_json
from zhtok.arms.options import ArmOptions, Size
from zhtok.arms.vocabulary import BYTE_TOKENS, CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.config.sections import Count

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder, StringEncoder
    from zhtok.arms.training import TrainingCorpus


@dataclass(frozen=True, kw_only=True)
class Options(ArmOptions):
    size: Size
    min_count: Count = 3
    sample_chars: Count = 10_000_000


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    from zhtok.arms.unigram_runs import script_of, unigram_runs
    from zhtok.unigram.learn import learn_pieces

    alphabet, cut_off = corpus.capped_alphabet(options.min_count, options.size, len(CONTROL_TOKENS))
    reserved = CONTROL_TOKENS + BYTE_TOKENS * (cut_off > 0)
    alone = "[<" if cut_off else "["  # so that no text spells a control token, or a byte's
    scripts = [script_of(char, alone) for char in alphabet]
    runs = unigram_runs(corpus, options.sample_chars, alphabet, scripts)
    scores = learn_pieces(runs, options.size - len(reserved))
    tokens = reserved + list(scores)
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if len(tokens) < options.size:
        about["why_smaller"] = "no further string is seen twice or more"
    model: dict[str, Any] = {"scores": [0.0] * len(reserved) + list(scores.values())}
    if cut_off:
        model["first_byte_id"], about["characters_in_bytes"] = len(CONTROL_TOKENS), cut_off
    return Vocabulary("unigram", tokens, model, about=about)


def huggingface(vocabulary: Vocabulary) -> tokenizer_json.Json:
    scored = list(zip(vocabulary.tokens, vocabulary.model["scores"], strict=True))
    has_bytes = "first_byte_id" in vocabulary.model
    model = {"type": "Unigram", "unk_id": UNKNOWN, "vocab": scored, "byte_fallback": has_bytes}
    return tokenizer_json.document(
        model,
        vocabulary.normalize,
        pre_tokenizer=tokenizer_json.split({"Regex": r"[\[<]"} if has_bytes else {"String": "["}),
        decoders=[{"type": "ByteFallback"}] * has_bytes,
    )


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.byte_fallback import unknown_as_bytes
    from zhtok.arms.encoder import Encoder
    from zhtok.text.arrays import Array, Texts, Tokens
    from zhtok.unigram.apply import Unigram

    first_byte_id = vocabulary.model.get("first_byte_id")
    reserved = len(CONTROL_TOKENS + BYTE_TOKENS * bool(first_byte_id))
    pieces = [""] * reserved + vocabulary.tokens[reserved:]
    model = Unigram(pieces, np.array(vocabulary.model["scores"]), UNKNOWN, alone="[")

    def cut(texts: Texts, _word_ends: Array) -> Tokens:
        tokens = Tokens.tiling(*model.cut(texts))
        return unknown_as_bytes(tokens, texts, first_byte_id) if first_byte_id else tokens

    def shortcut() -> "StringEncoder":
        from zhtok.arms import single_string
        from zhtok.compiled.binding import bound

        quick = bound(single_string.unigram_ids, *model.tables)
        general = Encoder(vocabulary, cut).for_strings()
        if first_byte_id:
            return lambda text: general(text) if UNKNOWN in (ids := quick(text)) else ids
        return quick

    return Encoder(vocabulary, cut, shortcut=shortcut)
