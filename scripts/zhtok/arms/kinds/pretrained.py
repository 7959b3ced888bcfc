"""Someone else's tokenizer, from a `tokenizer.json` or the Hugging Face hub."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhtok.arms.options import ArmOptions
from zhtok.arms.vocabulary import Vocabulary
from zhtok.errors import InputError

if TYPE_CHECKING:
    from zhtok.arms.encoder import Encoder
    from zhtok.arms.training import TrainingCorpus

# tokenizer.json does not say which special token does what. The first name found is taken.
_USUAL_NAMES = {
    "pad": ["[PAD]", "<pad>", "<|pad|>"],
    "unk": ["[UNK]", "<unk>"],
    "cls": ["[CLS]", "<s>", "<bos>", "<|begin_of_text|>"],
    "sep": ["[SEP]", "</s>", "<eos>", "<|endoftext|>", "<|end_of_text|>"],
    "mask": ["[MASK]", "<mask>"],
}


@dataclass(frozen=True, kw_only=True)
class Options(ArmOptions):
    source: str  # a tokenizer.json, a folder that holds one, or a name on the hub
    revision: str | None = None
    sep_token: str | None = None

    @property
    def needs_corpus(self) -> bool:
        return False

    def local_files(self) -> list[Path]:
        path = Path(self.source).expanduser()
        if path.is_dir():
            return [path / "tokenizer.json"]
        is_path = self.source.startswith(("/", ".", "~")) or path.suffix == ".json"
        return [path] if is_path or path.exists() else []


def _fetch(options: Options) -> tuple[Path, dict[str, Any]]:
    if local := options.local_files():
        return local[0], {}
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download(options.source, "tokenizer.json", revision=options.revision))
    return path, {"revision": path.parent.name}  # the hub's cache files it under its commit


def train(options: Options, corpus: "TrainingCorpus") -> Vocabulary:
    import tokenizers

    try:
        path, about = _fetch(options)
        library = tokenizers.Tokenizer.from_str(path.read_text("utf-8-sig"))
    except Exception as error:  # `tokenizers` raises nothing narrower
        raise InputError(
            f"Arm {corpus.job.name}: cannot load {options.source!r} as a tokenizer.json, a folder "
            f"with one, or a hub name. Check its spelling. The cause: {error}"
        ) from error
    ids = library.get_vocab()
    names = {id: token for token, id in sorted(ids.items())}
    tokens = [names.get(id, f"[NO TOKEN {id}]") for id in range(max(names) + 1)]
    definition = json.loads(library.to_str()) | {"padding": None, "truncation": None}
    if "dropout" in definition["model"]:
        definition["model"]["dropout"] = None
    # A byte-level vocabulary can have "<s>" as ordinary text.
    special = {entry["content"] for entry in definition["added_tokens"] if entry["special"]}
    special |= {name for usual in _USUAL_NAMES.values() for name in usual if name[0] == "["}
    special |= {definition["model"].get("unk_token")}
    controls = {}
    for role, usual in _USUAL_NAMES.items():
        if found := [name for name in usual if name in special and name in ids]:
            controls[role] = ids[found[0]]
    if options.sep_token:
        if options.sep_token not in ids:
            raise InputError(f"Arm {corpus.job.name}: {options.sep_token!r} is not a token of it.")
        controls["sep"] = ids[options.sep_token]
    return Vocabulary("pretrained", tokens, {"definition": definition}, controls, about=about)


def huggingface(vocabulary: Vocabulary) -> dict[str, Any]:
    definition = dict(vocabulary.model["definition"])
    if vocabulary.normalize:
        steps = filter(None, [{"type": vocabulary.normalize}, definition["normalizer"]])
        definition["normalizer"] = {"type": "Sequence", "normalizers": list(steps)}
    return definition


def encoder(vocabulary: Vocabulary) -> "Encoder":
    from zhtok.arms.outside import OutsideEncoder

    return OutsideEncoder(vocabulary)
