"""SubChar: a unigram model over each Han character's code, which is its sound or its shape.

An entry is whole characters, such as `[Zhong1#Guo2#]`, or a part of one's code, such as `[Zhong1]`.
Other text is named as it is. "[" stands alone there, so no such text passes for a code.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from zhtok.arms.options import ArmOptions, Size
from zhtok.arms.vocabulary import CONTROL_TOKENS, Vocabulary
from zhtok.config.sections import Count
from zhtok.errors import InputError

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

_ENTRIES_A_PART = 16


@dataclass(frozen=True, kw_only=True)
class Options(ArmOptions):
    code: Literal["pinyin", "wubi"]
    size: Size
    homophone_numbers: bool = True
    min_count: Count = 3  # of a character that has no code
    sample_chars: Count = 10_000_000


def _learn_parts(codes: dict[str, str], seen: set[str], size: int) -> dict[str, float]:
    """Parts spell the rare characters, so each character counts once, and an unseen one less."""
    import numpy as np

    from zhtok.arms.encoder import symbol_table
    from zhtok.text.arrays import Texts
    from zhtok.unigram.learn import WeightedRuns, learn_pieces

    names, unit = ["", *sorted(set("".join(codes)))], 10
    spelled = Texts.of(list(codes))
    runs = Texts(symbol_table(names)[spelled.chars], spelled.bounds)
    weights = np.array([unit if chars[0] in seen else 1 for chars in codes.values()])
    return learn_pieces(WeightedRuns(runs, weights, unit, names), len(names) - 1 + size)


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    from zhtok.arms.codes import code_table, numbered
    from zhtok.arms.unigram_runs import script_of, unigram_runs
    from zhtok.unigram.learn import learn_pieces

    seen = corpus.alphabet(1)
    table = code_table(options.code, seen)
    coded = set("".join(table.values()))
    others = [char for char in corpus.alphabet(options.min_count) if char not in coded]
    # Beyond half of the entries, characters without a code are spelled by their code points.
    table |= {f"u{ord(char):05x}": char for char in others[options.size // 2 :]}
    others = others[: options.size // 2]
    codes = numbered(table, options.homophone_numbers)
    parts = _learn_parts(codes, set(seen), options.size // _ENTRIES_A_PART)
    room = options.size - len(CONTROL_TOKENS) - len(parts)
    if room < len(others):
        raise InputError(
            f"Arm {corpus.job.name}: size {options.size} has no room for the letters of its codes "
            "and the characters that have no code. Raise `size`."
        )

    name_of = {chars[0]: code for code, chars in codes.items()}
    used = [codes[name_of[char]] for char in seen if char in name_of]
    scripts = [script_of(char, "[") for char in others]
    scripts += [script and f"coded {script}" for script in (script_of(c[0], "") for c in used)]
    runs = unigram_runs(corpus, options.sample_chars, others + used, scripts)
    pieces = learn_pieces(runs, room, optional=range(1 + len(others), len(runs.names)))

    lowest = min(pieces.values(), default=0.0)  # so that no entry is ever spelled in parts
    scores = {
        f"[{''.join(map(name_of.__getitem__, piece))}]" if piece[0] in name_of else piece: score
        for piece, score in pieces.items()
    } | {f"[{part}]": score + lowest for part, score in parts.items()}
    model = {
        "codes": table,
        "homophone_numbers": options.homophone_numbers,
        "first_part_id": len(CONTROL_TOKENS) + len(pieces),
        "scores": [0.0] * len(CONTROL_TOKENS) + list(scores.values()),
    }
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if len(tokens := CONTROL_TOKENS + list(scores)) < options.size:
        about["why_smaller"] = "no further string is seen twice or more"
    return Vocabulary("subchar", tokens, model, about=about)


def encoder(vocabulary: Vocabulary) -> "Encoder":
    from zhtok.arms.subchar_encoder import SubcharEncoder

    return SubcharEncoder(vocabulary)
