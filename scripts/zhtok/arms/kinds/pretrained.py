"""Someone else's tokenizer: Hugging Face's files, from a folder or the hub, or tiktoken's ranks."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhtok.arms.options import ArmOptions
from zhtok.arms.vocabulary import Vocabulary, gap_token
from zhtok.errors import InputError
from zhtok.splits.patterns import Split, check_split, patterns_of

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

# tokenizer.json does not say which special token does what. The first name found is taken.
_USUAL_NAMES = {
    "pad": ["[PAD]", "<pad>", "<|pad|>", "<｜▁pad▁｜>"],
    "unk": ["[UNK]", "<unk>"],
    "cls": ["[CLS]", "<s>", "<bos>", "<|begin_of_text|>", "<｜begin▁of▁sentence｜>"],
    "sep": ["[SEP]", "</s>", "<eos>", "<|endoftext|>", "<|end_of_text|>", "<｜end▁of▁sentence｜>"],
    "mask": ["[MASK]", "<mask>"],
}
FOLDER_FILES = (
    "tokenizer.json", "vocab.txt", "tokenizer_config.json", "special_tokens_map.json",
    "chat_template.jinja",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class SourceOptions(ArmOptions):
    source: str  # a file, a folder, or a name on the hub
    revision: str | None = None
    sep_token: str | None = None
    split: Split | None = None  # with it, `source` is a file of tiktoken's ranks
    special_tokens: tuple[str, ...] | dict[str, int] | None = None

    def __post_init__(self) -> None:
        if self.split:
            check_split(self.split)
        elif self.source.endswith(".tiktoken"):
            raise ValueError(
                "a .tiktoken file does not say how text is split; add `split: qwen` or another"
            )
        if (self.split and self.source.endswith(".json")) or (
            self.special_tokens and not self.split
        ):
            raise ValueError("split and special_tokens are only for a file of tiktoken's ranks")

    @property
    def path(self) -> Path | None:
        path = Path(self.source).expanduser()
        is_path = self.source.startswith(("/", ".", "~")) or path.suffix == ".json" or self.split
        return path if is_path or path.exists() else None

    def local_files(self) -> list[Path]:
        if self.path and self.path.is_dir():
            return [path for name in FOLDER_FILES if (path := self.path / name).exists()]
        return [self.path] if self.path else []


@dataclass(frozen=True, kw_only=True)
class Options(SourceOptions):
    @property
    def needs_corpus(self) -> bool:
        return False


def _controls(
    definition: dict[str, Any], ids: dict[str, int], settings: dict[str, Any]
) -> dict[str, int]:
    # A byte-level vocabulary can have "<s>" as ordinary text.
    special = {entry["content"] for entry in definition["added_tokens"] if entry["special"]}
    special |= {name for usual in _USUAL_NAMES.values() for name in usual if name[0] == "["}
    special |= {definition["model"].get("unk_token")}
    controls = {}
    for role, usual in _USUAL_NAMES.items():
        if found := [name for name in usual if name in special and name in ids]:
            controls[role] = ids[found[0]]
    for role in (*_USUAL_NAMES, "eos", "bos"):
        named = settings.get(f"{role}_token")
        if (name := named["content"] if isinstance(named, dict) else named) in ids:
            controls[role] = ids[name]
    return controls


def load_vocabulary(options: SourceOptions, arm: str) -> Vocabulary:
    from zhtok.arms import pretrained_files

    if options.split and options.path:
        special = ("<|endoftext|>",) if options.special_tokens is None else options.special_tokens
        definition = pretrained_files.from_ranks(options.path, patterns_of(options.split), special)
        ends = [name for name in _USUAL_NAMES["sep"] if name in special] or list(special)
        settings, about = {"eos_token": next(iter(ends), None)}, dict[str, Any]()
    else:
        try:
            path = options.path or pretrained_files.download(
                options.source, options.revision, FOLDER_FILES
            )
            definition, settings = pretrained_files.load(path)
            about = {} if options.path else {"revision": path.name}
        except Exception as error:  # `tokenizers` raises nothing narrower
            raise InputError(
                f"Arm {arm}: cannot load {options.source!r} as a tokenizer.json, a folder with "
                "one, or a hub name. Check its spelling; a file of tiktoken's ranks needs a "
                f"`split:`. The cause: {error}"
            ) from error
    definition |= {"padding": None, "truncation": None}
    if "dropout" in definition["model"]:
        definition["model"]["dropout"] = None
    listed = definition["model"]["vocab"]
    ids = (
        dict(listed)
        if isinstance(listed, dict)
        else {name: id for id, (name, _) in enumerate(listed)}
    )
    ids |= {entry["content"]: entry["id"] for entry in definition["added_tokens"]}
    names = {id: token for token, id in sorted(ids.items())}
    tokens = [names.get(id, gap_token(id)) for id in range(max(names) + 1)]
    controls = _controls(definition, ids, settings)
    if options.sep_token:
        if options.sep_token not in ids:
            raise InputError(f"Arm {arm}: {options.sep_token!r} is not a token of it.")
        controls |= {
            role: ids[options.sep_token] for role in ("sep", "eos") if role in {"sep", *controls}
        }
    about |= {
        key: settings[key] for key in ("chat_template", "model_max_length") if key in settings
    }
    return Vocabulary("pretrained", tokens, {"definition": definition}, controls, about=about)


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    return load_vocabulary(options, corpus.job.name)


def huggingface(vocabulary: Vocabulary) -> dict[str, Any]:
    definition = dict(vocabulary.model["definition"])
    if vocabulary.normalize:
        steps = filter(None, [{"type": vocabulary.normalize}, definition["normalizer"]])
        definition["normalizer"] = {"type": "Sequence", "normalizers": list(steps)}
    return definition


def encoder(vocabulary: Vocabulary) -> "Encoder":
    from zhtok.arms.outside_bytes import byte_encoder

    if quick := byte_encoder(vocabulary):
        return quick
    from zhtok.arms.outside import OutsideEncoder
    from zhtok.arms.outside_words import word_encoder

    return word_encoder(vocabulary) or OutsideEncoder(vocabulary)
