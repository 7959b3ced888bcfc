"""The splits of well-known models. A split is a list of regexes, each cutting the last's pieces."""

from importlib.util import find_spec

Split = str | dict[str, str]  # in a config: a name, or {regex: ...}

_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_PREFIX = r"[^\r\n\p{L}\p{N}]?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
_THREE_DIGITS = r"\p{N}{1,3}"


def _either(*alternatives: str) -> str:
    return "|".join(alternatives)


SPLITS = {
    "qwen": [_either(_CONTRACTION, _PREFIX + r"\p{L}+", r"\p{N}", _SYMBOLS + r"[\r\n]*", _SPACES)],
    "llama3": [
        _either(_CONTRACTION, _PREFIX + r"\p{L}+", _THREE_DIGITS, _SYMBOLS + r"[\r\n]*", _SPACES)
    ],
    "deepseek": [
        _THREE_DIGITS,
        "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
        _either(
            r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+""",
            r"[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+",
            r" ?[\p{P}\p{S}]+[\r\n]*",
            _SPACES,
        ),
    ],
    "gpt2": [r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"],
    "o200k": [
        _either(
            f"{_PREFIX}{_UPPER}*{_LOWER}+{_CONTRACTION}?",
            f"{_PREFIX}{_UPPER}+{_LOWER}*{_CONTRACTION}?",
            _THREE_DIGITS,
            _SYMBOLS + r"[\r\n/]*",
            _SPACES,
        )
    ],
}


def patterns_of(split: Split) -> list[str]:
    return SPLITS[split] if isinstance(split, str) else [split["regex"]]


def check_split(split: Split) -> None:
    if split not in list(SPLITS) and not (isinstance(split, dict) and set(split) == {"regex"}):
        raise ValueError(f"split must be one of {', '.join(SPLITS)}, or {{regex: ...}}")
    if isinstance(split, dict) and find_spec("tokenizers"):  # under conda, only jobs have it
        from tokenizers import Regex

        try:
            Regex(split["regex"])
        except Exception as error:  # `tokenizers` raises nothing narrower
            raise ValueError(f"split is no valid regex: {error}") from None
