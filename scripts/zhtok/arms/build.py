"""Making an arm's folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from zhtok.arms.kinds import kind_module
from zhtok.arms.options import ArmOptions
from zhtok.arms.vocabulary import HUGGINGFACE_FILES, OWN_FILES, Vocabulary, read_vocabulary
from zhtok.config import to_json
from zhtok.files import json_bytes

if TYPE_CHECKING:  # a frozen arm is copied without NumPy
    from zhtok.arms.training import TrainingCorpus


def train_vocabulary(
    corpus: "TrainingCorpus", options: ArmOptions, normalize: str | None
) -> dict[str, bytes]:
    vocabulary: Vocabulary = kind_module(options.kind).train(options, corpus)
    vocabulary.normalize = normalize
    if corpus.user_words is not None and options.encodes_with_jieba:
        vocabulary.model["user_words"] = corpus.user_words
    origin = {"name": corpus.job.name, "options": to_json(options)}
    vocabulary.about = origin | {"corpus_characters": corpus.characters} | vocabulary.about
    return vocabulary.files()


def frozen_vocabulary(frozen: Path) -> dict[str, bytes]:
    read_vocabulary(frozen)  # refuses a folder that was changed
    return {name: (frozen / name).read_bytes() for name in OWN_FILES}


def frozen_huggingface_files(frozen: Path) -> dict[str, bytes] | None:
    """A frozen arm keeps the files that it came with."""
    paths = [frozen / name for name in HUGGINGFACE_FILES]
    return (
        {path.name: path.read_bytes() for path in paths} if all(map(Path.exists, paths)) else None
    )


def huggingface_files(vocabulary: Vocabulary) -> dict[str, bytes]:
    about, tokens = vocabulary.about, vocabulary.tokens
    config: dict[str, object] = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        # The text "[MASK]" stays text, but a chat template needs its markers to be read.
        "split_special_tokens": not ("eos" in vocabulary.controls or "chat_template" in about),
        "clean_up_tokenization_spaces": False,
        **{f"{role}_token": tokens[id] for role, id in vocabulary.controls.items()},
        **{key: about[key] for key in ("chat_template", "model_max_length") if key in about},
    }
    definition = kind_module(vocabulary.kind).huggingface(vocabulary)
    return dict(
        zip(HUGGINGFACE_FILES, (json_bytes(definition, None), json_bytes(config)), strict=True)
    )
