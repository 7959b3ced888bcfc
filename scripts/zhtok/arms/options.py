"""What the options of all kinds share, and the built-in arms."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

from zhtok.config.sections import Count, Section, Within
from zhtok.words.user_dict import UserWords, read_user_dict

Size = Annotated[int, Within(ge=1, le=1_000_000)]

BUILT_IN: dict[str, dict[str, Any]] = {
    "char": {"kind": "char"},
    "bpe8k": {"kind": "bpe", "size": 8000},
    "bpe32k": {"kind": "bpe", "size": 32000},
    "word50k": {"kind": "word", "size": 50000},
    "wordfb": {"kind": "word", "size": 50000, "fallback": True},
    "charfold": {"kind": "char", "min_count": 5, "fold": True},
    "byte32k": {"kind": "bytebpe", "size": 32000},
}


@dataclass(frozen=True, kw_only=True)
class ArmOptions(Section):
    size_key: ClassVar[str] = "size"  # the option that may be a list, for an arm of each value

    @property
    def kind(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def needs_corpus(self) -> bool:
        return True

    @property
    def has_tokenizer_json(self) -> bool:
        """Whether Hugging Face's format can express the arm."""
        return hasattr(sys.modules[type(self).__module__], "huggingface")

    @property
    def roles(self) -> set[str]:
        """Of its control tokens."""
        return {"cls", "sep", "bos", "eos"}

    @property
    def patterns(self) -> list[str] | None:
        """Its split, if it is byte-level BPE."""
        return None

    @property
    def encodes_with_jieba(self) -> bool:
        """If it trains with jieba at all."""
        return True

    def user_words(self) -> UserWords | None:
        """The additions to jieba's dictionary, or None if the arm does not segment."""
        return None

    def local_files(self) -> list[Path]:
        """Other files that training reads."""
        return []


@dataclass(frozen=True, kw_only=True)
class JiebaOptions(ArmOptions):
    user_dict: str | None = field(default=None, repr=False)

    def user_words(self) -> UserWords | None:
        return read_user_dict(Path(self.user_dict).expanduser()) if self.user_dict else ()

    def local_files(self) -> list[Path]:
        return [Path(self.user_dict).expanduser()] if self.user_dict else []


@dataclass(frozen=True, kw_only=True)
class ByteTrainingOptions(JiebaOptions):
    """How byte-level merges are learned."""

    min_pair_count: Count = 2
    count_long_runs_once: bool = True
    max_han_length: Count | None = 12
    learn_within_words: bool = False
    sample_chars: Annotated[int, Within(ge=1, le=1_000_000_000)] = 500_000_000

    def __post_init__(self) -> None:
        if self.user_dict and not self.learn_within_words:
            raise ValueError("user_dict has an effect only with `learn_within_words: true`")

    @property
    def encodes_with_jieba(self) -> bool:
        return False

    def user_words(self) -> UserWords | None:
        return super().user_words() if self.learn_within_words else None
