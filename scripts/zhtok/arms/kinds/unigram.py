"""A unigram model trained by sentencepiece, over the same alphabet as the other kinds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from zhtok.arms import tokenizer_json
from zhtok.arms.options import ArmOptions, Size
from zhtok.arms.vocabulary import CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.config import Count

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

# "[" stands alone so that no text spells a control token. sentencepiece reserves the others.
_ALONE = "[▁▅\0"
_LONGEST_RUN = 1000
_SCORE_STEPS = 1024  # such scores parse and add exactly, so every runtime sees the same ties
_UNKNOWN_PENALTY = 10  # as in sentencepiece and `tokenizers`
_TRAINING_THREADS = 4  # fixed, because it decides the order of floating-point sums


@dataclass(frozen=True, kw_only=True)
class Options(ArmOptions):
    size: Size
    min_count: Count = 3
    sample_chars: Count = 10_000_000


def _train_pieces(runs: list[str], size: int) -> dict[str, float]:
    import io

    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(runs),
        model_writer=model,
        vocab_size=size + 1,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        bos_id=-1,
        eos_id=-1,
        max_sentence_length=4 * _LONGEST_RUN,
        num_threads=_TRAINING_THREADS,
        minloglevel=2,
    )
    trained = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return {trained.id_to_piece(id): trained.get_score(id) for id in range(1, len(trained))}


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    import re

    from zhtok.characters import WHITESPACE, is_digit

    corpus.require_room(options.size, len(CONTROL_TOKENS), options.min_count)
    alphabet = corpus.alphabet(options.min_count)
    mergeable = "".join(c for c in alphabet if not (c in _ALONE + WHITESPACE or is_digit(c)))
    runs = []
    if mergeable:
        run = re.compile(f"[{re.escape(mergeable)}]{{1,{_LONGEST_RUN}}}")
        for draw in corpus.sample(options.sample_chars):
            runs += run.findall("\n".join(draw.texts.strings()))
    room = options.size - len(CONTROL_TOKENS) - len(alphabet) + len(set().union(*runs))
    scores = _train_pieces(runs, room) if runs else {}
    lowest = min(scores.values(), default=0.0)
    scores |= {char: lowest for char in alphabet if char not in scores}
    tokens = CONTROL_TOKENS + list(scores)
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if len(tokens) < options.size:
        about["why_smaller"] = "sentencepiece finds no further pieces in the training text"
    exact = [round(score * _SCORE_STEPS) / _SCORE_STEPS for score in scores.values()]
    model = {"scores": [0.0] * len(CONTROL_TOKENS) + exact}
    return Vocabulary("unigram", tokens, model, about=about)


def huggingface(vocabulary: Vocabulary) -> tokenizer_json.Json:
    scored = list(zip(vocabulary.tokens, vocabulary.model["scores"], strict=True))
    model = {"type": "Unigram", "unk_id": UNKNOWN, "vocab": scored, "byte_fallback": False}
    split = {"type": "Split", "pattern": {"String": "["}, "behavior": "Isolated", "invert": False}
    return tokenizer_json.document(model, vocabulary.normalize, pre_tokenizer=split)


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.encoder import Encoder
    from zhtok.kernels import trie, unigram
    from zhtok.kernels.hashing import table_size
    from zhtok.texts import Array, Texts, Tokens

    pieces, scores = Texts.of(vocabulary.tokens), np.array(vocabulary.model["scores"])
    nodes, sieve = trie.empty_trie(table_size(len(pieces.chars)))
    id_of = np.zeros(len(nodes), np.uint32)
    unigram.add_pieces(
        nodes, sieve, id_of, pieces.chars, pieces.bounds, scores, len(CONTROL_TOKENS)
    )
    tables = nodes, sieve, id_of, UNKNOWN, scores.min() - _UNKNOWN_PENALTY, ord("[")

    def cut(texts: Texts, _word_ends: Array) -> Tokens:
        return Tokens.tiling(*unigram.encode(texts.chars, texts.bounds, *tables))

    return Encoder(vocabulary, cut)
