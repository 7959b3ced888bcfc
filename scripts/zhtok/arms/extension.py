"""Adding entries to someone else's byte-level BPE, each with the merge that reaches it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from zhtok.arms.kinds.pretrained import load_vocabulary
from zhtok.arms.outside_bytes import byte_encoder
from zhtok.arms.vocabulary import Vocabulary
from zhtok.bpe.byte_names import BYTE_NAMES
from zhtok.errors import InputError
from zhtok.files import text_lines
from zhtok.splits.splitter import piece_ends
from zhtok.text.arrays import Texts, sums_within

if TYPE_CHECKING:
    from zhtok.arms.kinds.extend import Options


def _add_entry(vocabulary: Vocabulary, name: str) -> None:
    if name not in (ids := vocabulary.model["definition"]["model"]["vocab"]):
        ids[name] = len(vocabulary.tokens)
        vocabulary.tokens.append(name)


def add_merges(vocabulary: Vocabulary, pairs: Iterable[tuple[str, str]]) -> None:
    for left, right in pairs:
        vocabulary.model["definition"]["model"]["merges"].append([left, right])
        _add_entry(vocabulary, left + right)


def _term_merges(
    vocabulary: Vocabulary, terms: list[str]
) -> tuple[list[tuple[str, str]], list[str]]:
    """The merges that make each term one token, and the terms that the split cuts."""
    encoder = byte_encoder(vocabulary)
    assert encoder
    texts = encoder.normalized(Texts.of(terms))
    pieces = sums_within(piece_ends(encoder.patterns, texts), texts.bounds)
    ids, bounds = encoder.ids(texts)
    ranks: dict[tuple[str, str], int] = {}
    for number in (pieces == 1).nonzero()[0]:
        parts = [vocabulary.tokens[id] for id in ids[bounds[number] : bounds[number + 1]]]
        while len(parts) > 1:  # earlier terms' merges apply first, as they will in encoding
            _, at = min(
                (ranks.get(pair, len(ranks)), at) for at, pair in enumerate(pairwise(parts))
            )
            ranks.setdefault((parts[at], parts[at + 1]), len(ranks))
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return list(ranks), [term for term, count in zip(terms, pieces, strict=True) if count > 1]


def starting_point(options: "Options", arm: str) -> Vocabulary:
    """The base, with the bytes that it lacks and with the terms."""
    vocabulary = load_vocabulary(options, arm)
    model = vocabulary.model["definition"]["model"]
    if not byte_encoder(vocabulary):
        raise InputError(
            f"{options.source} cannot be extended. It is a {model['type']} tokenizer, and not "
            "plain byte-level BPE such as Qwen's, Llama 3's or GPT-2's."
        )
    vocabulary.kind = "extend"
    vocabulary.about |= {"base_size": len(vocabulary.tokens), "base_merges": len(model["merges"])}
    # `tokenizers` would renumber an added token that the model lacks, to follow the new entries.
    model["vocab"] = {name: id for id, name in enumerate(vocabulary.tokens)}
    for name in BYTE_NAMES:
        _add_entry(vocabulary, name)
    terms = [line for path in options.terms_file() for line in text_lines(path)]
    terms = list(filter(None, map(str.strip, terms if options.terms_file() else options.terms)))
    merges, impossible = _term_merges(vocabulary, terms) if terms else ([], [])
    if len(merges) > options.add:
        raise InputError(
            f"The terms need {len(merges):,} entries. Raise `add` from {options.add:,}."
        )
    add_merges(vocabulary, merges)
    vocabulary.about |= {"term_merges": len(merges), "impossible_terms": impossible}
    return vocabulary


def new_merges(vocabulary: Vocabulary) -> list[tuple[int, int, int]]:
    """The left, right and merged id of each merge that the base lacks."""
    model = vocabulary.model["definition"]["model"]
    ids, pairs = model["vocab"], model["merges"][vocabulary.about["base_merges"] :]
    return [(ids[left], ids[right], ids[left + right]) for left, right in pairs]
