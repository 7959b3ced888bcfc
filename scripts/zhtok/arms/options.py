"""What the options of all kinds share, and the built-in arms."""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from zhtok.config import Section, Within
from zhtok.words.user_dict import UserWords, read_user_dict

Size = Annotated[int, Within(ge=1, le=1_000_000)]

BUILT_IN: dict[str, dict[str, Any]] = {
    "char": {"kind": "char"},
    "bpe8k": {"kind": "bpe", "size": 8000},
    "bpe32k": {"kind": "bpe", "size": 32000},
    "word50k": {"kind": "word", "size": 50000},
    "wordfb": {"kind": "word", "size": 50000, "fallback": True},
    "charfold": {"kind": "char", "min_count": 5, "fold": True},
}


@dataclass(frozen=True, kw_only=True)
class ArmOptions(Section):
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
    def lacking_controls(self) -> set[str]:
        """The roles of control tokens that the arm is known not to have."""
        return set()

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
        return read_user_dict(*self.local_files()) if self.user_dict else ()

    def local_files(self) -> list[Path]:
        return [Path(self.user_dict).expanduser()] if self.user_dict else []
