"""Byte-pair encoding over characters. Digits and whitespace are never merged."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from zhtok.arms import tokenizer_json
from zhtok.arms.options import JiebaOptions, Size
from zhtok.arms.vocabulary import BYTE_TOKENS, CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.config.sections import Count, Within
from zhtok.words.user_dict import UserWords

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder, StringEncoder
    from zhtok.arms.training import TrainingCorpus


@dataclass(frozen=True, kw_only=True)
class Options(JiebaOptions):
    size: Size
    min_count: Count = 3
    min_pair_count: Count = 2
    byte_fallback: bool = False
    max_token_length: Count | None = None
    split_punctuation: bool = False
    within_words: bool = False
    learn_within_words: bool = False
    drop_whitespace: bool = False
    keep_rare_characters: bool = False
    sample_chars: Annotated[int, Within(ge=1, le=1_000_000_000)] = 500_000_000

    def __post_init__(self) -> None:
        if self.user_dict and not (self.within_words or self.learn_within_words):
            raise ValueError("user_dict needs `within_words` or `learn_within_words`")

    @property
    def has_tokenizer_json(self) -> bool:
        return not self.within_words

    @property
    def encodes_with_jieba(self) -> bool:
        return self.within_words

    def user_words(self) -> UserWords | None:
        return super().user_words() if self.within_words or self.learn_within_words else None


def _first_tokens(options: Options, corpus: "TrainingCorpus") -> tuple[list[str], int]:
    """Reserved ids, then the alphabet by code point; and how many characters found no room."""
    from zhtok.text.characters import WHITESPACE

    if options.keep_rare_characters:
        rare = set(corpus.alphabet(1)) - set(WHITESPACE * options.drop_whitespace)
        alphabet, cut_off = list(rare.union(corpus.alphabet(options.min_count))), 0
    else:
        reserved = len(CONTROL_TOKENS + BYTE_TOKENS * options.byte_fallback)
        alphabet, cut_off = corpus.capped_alphabet(options.min_count, options.size, reserved)
    has_bytes = options.byte_fallback or cut_off > 0
    return CONTROL_TOKENS + BYTE_TOKENS * has_bytes + sorted(alphabet), cut_off


def learn_merges(options: Options, corpus: "TrainingCorpus") -> list[tuple[str, str]]:
    """A smaller size's merges are the first of a larger one's, so sizes share this step."""
    from zhtok.arms.encoder import symbol_table
    from zhtok.arms.merges import weighted_batches
    from zhtok.arms.training import UNIT
    from zhtok.bpe import learn, training_text
    from zhtok.text import characters
    from zhtok.text.arrays import document_ends, isolate

    def can_merge(char: str) -> bool:
        is_split = options.split_punctuation and characters.is_punctuation(char)
        return not (is_split or char in characters.WHITESPACE or characters.is_digit(char))

    tokens, _ = _first_tokens(options, corpus)
    mergeable = [token if len(token) == 1 and can_merge(token) else "" for token in tokens]
    symbol_of = symbol_table(mergeable, unknown=training_text.BARRIER)
    sampled = min(corpus.characters, options.sample_chars)
    runs = training_text.Runs(sampled, symbol_of, max(options.size, len(tokens)))
    is_alone = symbol_of == training_text.BARRIER
    for texts, ends, weight in weighted_batches(
        corpus,
        options.sample_chars,
        lambda texts: isolate(document_ends(texts), texts.chars, is_alone),
        only_han=not options.within_words,
    ):
        runs.add(texts.chars, ends, weight)
    rules = learn.character_rules(tokens, CONTROL_TOKENS, options.max_token_length)
    with corpus.job.progress(options.size - len(tokens), " merges") as bar:
        least = options.min_pair_count * UNIT
        return learn.learn_merges(runs.finished(), rules, options.size, least, bar.update)


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    tokens, cut_off = _first_tokens(options, corpus)
    pairs = corpus.merges[: max(options.size - len(tokens), 0)]
    # A character that this size has no room for changes no merge before its own first one.
    if not set("".join(left + right for left, right in pairs)) <= set(tokens):
        pairs = learn_merges(options, corpus)
    has_bytes = BYTE_TOKENS[0] in tokens
    tokens += [left + right for left, right in pairs]
    ids = {token: id for id, token in enumerate(tokens)}
    merges = [[ids[left], ids[right]] for left, right in pairs]
    model: dict[str, Any] = {"merges": merges, "drop_whitespace": options.drop_whitespace}
    if has_bytes:
        model["first_byte_id"] = len(CONTROL_TOKENS)
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if cut_off:
        about["characters_in_bytes"] = cut_off
    if len(tokens) < options.size:
        about["why_smaller"] = f"no further pair is seen {options.min_pair_count} times or more"
    return Vocabulary("bpe", tokens, model, about=about)


def huggingface(vocabulary: Vocabulary) -> tokenizer_json.Json:
    # Digits and whitespace need no splitting off, since no merge has one.
    has_bytes = "first_byte_id" in vocabulary.model
    return tokenizer_json.document(
        tokenizer_json.bpe_model(vocabulary.tokens, vocabulary.model["merges"], has_bytes),
        vocabulary.normalize,
        pre_tokenizer={"type": "WhitespaceSplit"} if vocabulary.model["drop_whitespace"] else None,
        decoders=[{"type": "ByteFallback"}] * has_bytes,
    )


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.byte_fallback import unknown_as_bytes
    from zhtok.arms.encoder import Encoder, symbol_table
    from zhtok.bpe import apply
    from zhtok.bpe.merge_table import character_merge_table
    from zhtok.text.arrays import Array, Texts, Tokens, code_points
    from zhtok.text.characters import WHITESPACE

    model, user_words = vocabulary.model, vocabulary.user_words
    tables = (
        symbol_table(vocabulary.tokens),
        *character_merge_table(model["merges"], len(vocabulary.tokens)),
    )
    first_byte_id, whitespace = model.get("first_byte_id"), code_points(WHITESPACE)

    def cut(texts: Texts, word_ends: Array) -> Tokens:
        tokens = Tokens.tiling(*apply.encode(texts.chars, texts.bounds, word_ends, *tables))
        if model["drop_whitespace"]:
            tokens = tokens.repeat(~np.isin(texts.chars[tokens.starts], whitespace, kind="table"))
        return unknown_as_bytes(tokens, texts, first_byte_id) if first_byte_id else tokens

    if user_words is not None:
        from zhtok.words.segmenter import shared_segmenter

        return Encoder(vocabulary, cut, lambda texts: shared_segmenter(user_words).word_ends(texts))

    def shortcut() -> "StringEncoder":
        from zhtok.arms import single_string
        from zhtok.compiled.binding import bound

        quick, general = (
            bound(single_string.bpe_ids, *tables),
            Encoder(vocabulary, cut).for_strings(),
        )
        if first_byte_id:
            return lambda text: general(text) if UNKNOWN in (ids := quick(text)) else ids
        return quick

    return Encoder(vocabulary, cut, shortcut=None if model["drop_whitespace"] else shortcut)
