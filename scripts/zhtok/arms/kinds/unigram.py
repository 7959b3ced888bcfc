"""A unigram model trained by sentencepiece, over the same alphabet as the other kinds."""

from dataclasses import dataclass
from itertools import repeat
from math import gcd
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhtok.arms import tokenizer_json
from zhtok.arms.options import ArmOptions, Size
from zhtok.arms.vocabulary import BYTE_TOKENS, CONTROL_TOKENS, UNKNOWN, Vocabulary
from zhtok.config.sections import Count

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

# "[" stands alone so that no text spells a control token, as "<" does where there are byte tokens.
# sentencepiece reserves the others.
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


def _train_pieces(runs: list[tuple[str, int]], size: int, path: Path) -> dict[str, float]:
    """Pieces and their scores, from runs of text and their weights, by way of a file at `path`."""
    import io

    import sentencepiece

    weights = {weight for _, weight in runs}
    # sentencepiece holds weighted text twice, so it is given weights only where they differ.
    is_weighted, unit = len(weights) > 1, gcd(*weights)
    lines = (f"{text}\t{weight // unit}" if is_weighted else text for text, weight in runs)
    path.write_text("\n".join(lines), "utf-8")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=[path],
        input_format="tsv" if is_weighted else "text",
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

    from zhtok.text.characters import WHITESPACE, is_digit

    alphabet, cut_off = corpus.capped_alphabet(options.min_count, options.size, len(CONTROL_TOKENS))
    reserved = CONTROL_TOKENS + BYTE_TOKENS * (cut_off > 0)
    alone = _ALONE + WHITESPACE + "<" * (cut_off > 0)
    mergeable = "".join(char for char in alphabet if not (char in alone or is_digit(char)))
    runs: list[tuple[str, int]] = []
    if mergeable:
        run = re.compile(f"[{re.escape(mergeable)}]{{1,{_LONGEST_RUN}}}")
        for draw in corpus.sample(options.sample_chars):
            found = run.findall("\n".join(draw.texts.strings()))
            runs += zip(found, repeat(corpus.weight_of(draw.piece)))
    room = (
        options.size
        - len(reserved)
        - len(alphabet)
        + len({char for text, _ in runs for char in text})
    )
    with corpus.job.scratch_folder() as folder:
        scores = _train_pieces(runs, room, Path(folder, "runs.txt")) if runs else {}
    lowest = min(scores.values(), default=0.0)
    scores |= {char: lowest for char in alphabet if char not in scores}
    tokens = reserved + list(scores)
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if len(tokens) < options.size:
        about["why_smaller"] = "sentencepiece finds no further pieces in the training text"
    exact = [round(score * _SCORE_STEPS) / _SCORE_STEPS for score in scores.values()]
    model: dict[str, Any] = {"scores": [0.0] * len(reserved) + exact}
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

    from zhtok.arms import viterbi
    from zhtok.arms.encoder import Encoder, unknown_as_bytes
    from zhtok.compiled import trie
    from zhtok.compiled.hashing import table_size
    from zhtok.text.arrays import Array, Texts, Tokens

    pieces, scores = Texts.of(vocabulary.tokens), np.array(vocabulary.model["scores"])
    nodes, sieve = trie.empty_trie(table_size(len(pieces.chars)))
    id_of = np.zeros(len(nodes), np.uint32)
    first_byte_id = vocabulary.model.get("first_byte_id")
    reserved = len(CONTROL_TOKENS + BYTE_TOKENS * bool(first_byte_id))
    viterbi.add_pieces(nodes, sieve, id_of, pieces.chars, pieces.bounds, scores, reserved)
    tables = nodes, sieve, id_of, UNKNOWN, scores.min() - _UNKNOWN_PENALTY, ord("[")

    def cut(texts: Texts, _word_ends: Array) -> Tokens:
        tokens = Tokens.tiling(*viterbi.encode(texts.chars, texts.bounds, *tables))
        return unknown_as_bytes(tokens, texts, first_byte_id) if first_byte_id else tokens

    return Encoder(vocabulary, cut)
