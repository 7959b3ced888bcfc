"""Byte-level BPE, as production models use it: 256 bytes, merges, then special tokens."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from zhtok.arms import tokenizer_json
from zhtok.arms.options import ByteTrainingOptions, Size
from zhtok.arms.vocabulary import Vocabulary
from zhtok.bpe.byte_names import BYTE_NAMES
from zhtok.config.sections import Within
from zhtok.files import text_lines
from zhtok.splits.patterns import Split, check_split, patterns_of

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

_CHAT_MARKERS = ("<|im_start|>", "<|im_end|>")
_CHATML = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"
)


@dataclass(frozen=True, kw_only=True)
class Options(ByteTrainingOptions):
    size: Size
    split: Split = "qwen"
    special_tokens: tuple[str, ...] = ("<|endoftext|>", *_CHAT_MARKERS)
    eos_token: str | None = None  # None: the first special token
    bos_token: str | None = None
    pad_token: str | None = None  # None: the end token
    reserved: Annotated[int, Within(ge=0, le=100_000)] = 0
    chat_template: str | None = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_split(self.split)
        names = self.all_special
        if len(set(names)) < len(names) or any(len(name) < 2 for name in names):
            raise ValueError("special tokens must differ, and have two characters or more")
        if unknown := set(self.named_roles.values()) - set(names):
            raise ValueError(f"{unknown.pop()!r} has a role, so list it under special_tokens")
        if self.chat_template == "chatml" and not set(_CHAT_MARKERS) <= set(names):
            raise ValueError(f"chatml needs the special tokens {' and '.join(_CHAT_MARKERS)}")
        if self.size < len(BYTE_NAMES) + len(names):
            raise ValueError(f"size must hold 256 bytes and {len(names)} special tokens")

    @property
    def all_special(self) -> list[str]:
        return [*self.special_tokens, *(f"<|reserved_{n}|>" for n in range(self.reserved))]

    @property
    def named_roles(self) -> dict[str, str]:
        end = self.eos_token or next(iter(self.special_tokens), None)
        named = {"eos": end, "bos": self.bos_token, "pad": self.pad_token or end}
        return {role: name for role, name in named.items() if name}

    @property
    def roles(self) -> set[str]:
        return set(self.named_roles)

    @property
    def patterns(self) -> list[str]:
        return patterns_of(self.split)

    def template_file(self) -> list[Path]:
        is_named = self.chat_template in (None, "auto", "chatml")
        return [] if is_named else [Path(str(self.chat_template)).expanduser()]

    def local_files(self) -> list[Path]:
        return super().local_files() + self.template_file()


def learn_merges(options: Options, corpus: "TrainingCorpus") -> list[tuple[str, str]]:
    from zhtok.arms.byte_training import learn_byte_merges

    room = options.size - len(BYTE_NAMES) - len(options.all_special)
    return learn_byte_merges(options, corpus, options.patterns, room, options.all_special)


def _chat_template(options: Options) -> str | None:
    if files := options.template_file():
        return "\n".join(text_lines(files[0]))
    return (
        _CHATML
        if options.chat_template and set(_CHAT_MARKERS) <= set(options.all_special)
        else None
    )


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    pairs = corpus.merges[: options.size - len(BYTE_NAMES) - len(options.all_special)]
    tokens = [*BYTE_NAMES, *(left + right for left, right in pairs), *options.all_special]
    ids = {token: id for id, token in enumerate(tokens)}
    model = {
        "merges": [[ids[left], ids[right]] for left, right in pairs],
        "split": options.patterns,
    }
    about: dict[str, Any] = {"sampled_characters": min(corpus.characters, options.sample_chars)}
    if len(tokens) < options.size:
        about["why_smaller"] = f"no further pair is seen {options.min_pair_count} times or more"
    if template := _chat_template(options):
        about["chat_template"] = template
    model["special_ids"] = [ids[name] for name in options.all_special]
    controls = {role: ids[name] for role, name in options.named_roles.items()}
    return Vocabulary("bytebpe", tokens, model, controls, about=about)


def huggingface(vocabulary: Vocabulary) -> tokenizer_json.Json:
    tokens, model = vocabulary.tokens, vocabulary.model
    special = {tokens[id]: id for id in model["special_ids"]}
    plain = tokens[: len(tokens) - len(special)]
    return tokenizer_json.byte_level(
        plain, model["merges"], model["split"], special, vocabulary.normalize
    )


def encoder(vocabulary: Vocabulary) -> "Encoder":
    import numpy as np

    from zhtok.arms.byte_level import ByteLevelEncoder

    pairs = np.array(vocabulary.model["merges"], np.int64).reshape(-1, 2)
    merges = np.column_stack([pairs, len(BYTE_NAMES) + np.arange(len(pairs))])
    return ByteLevelEncoder(vocabulary, merges, vocabulary.model["split"], vocabulary.special_ids)
