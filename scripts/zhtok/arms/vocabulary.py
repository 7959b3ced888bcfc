"""A vocabulary and its folder, which holds all that is needed to encode with it."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

from zhtok.collector import collector_paused
from zhtok.errors import InputError
from zhtok.files import json_bytes, read_json
from zhtok.words.user_dict import UserWords

FORMAT_VERSION = 1
CONTROL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
CONTROL_IDS = {"pad": 0, "unk": 1, "cls": 2, "sep": 3, "mask": 4}
UNKNOWN = CONTROL_IDS["unk"]
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
OWN_FILES = ("vocab.json", "model.json", "arm.json")
HUGGINGFACE_FILES = ("tokenizer.json", "tokenizer_config.json")


def user_words_in(model: dict[str, Any]) -> UserWords | None:
    words = model.get("user_words")
    return None if words is None else tuple((word, frequency) for word, frequency in words)


def gap_token(id: int) -> str:
    return f"[NO TOKEN {id}]"


def frame_of(controls: dict[str, int]) -> dict[str, int]:
    """The ids that start and end a document, as `bos` and `eos`. [CLS] and [SEP] serve as those."""
    found = {
        "bos": controls.get("bos", controls.get("cls")),
        "eos": controls.get("eos", controls.get("sep")),
    }
    return {role: id for role, id in found.items() if id is not None}


def separators_of(controls: dict[str, int]) -> dict[str, int]:
    """As `frame_of`, but [CLS] and [SEP] go first where a vocabulary has both pairs."""
    return frame_of(controls) | frame_of(
        {role: controls[role] for role in ("cls", "sep") if role in controls}
    )


class Header(TypedDict):
    """`arm.json`, which is all that many jobs need of a vocabulary."""

    format: int
    digest: str
    kind: str
    size: int
    controls: dict[str, int]
    normalize: str | None
    about: dict[str, Any]


@dataclass
class Vocabulary:
    kind: str
    tokens: list[str]  # by id
    model: dict[str, Any] = field(default_factory=dict)  # what else the kind needs to encode
    controls: dict[str, int] = field(default_factory=CONTROL_IDS.copy)  # role -> id
    normalize: str | None = None
    about: dict[str, Any] = field(default_factory=dict)  # how it was made; no effect on ids

    @property
    def digest(self) -> str:
        """Of all that decides ids. Part of the format: shards and archives are filed under it."""
        content = [self.kind, self.tokens, self.model, self.controls, self.normalize]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def special_ids(self) -> set[int]:
        """The ids that no text is encoded as, and [UNK]."""
        added = self.model["definition"]["added_tokens"] if "definition" in self.model else ()
        listed = (entry["id"] for entry in added if entry["special"])
        return {*self.controls.values(), *self.model.get("special_ids", ()), *listed}

    def hidden(self, keep_special: bool) -> set[int]:
        """The ids that decoding leaves out."""
        roles = () if keep_special else ("pad", "cls", "sep", "bos", "eos")
        return {self.controls[role] for role in roles if role in self.controls}

    @property
    def gaps(self) -> set[int]:
        """Ids that someone else's tokenizer skips."""
        return {
            id
            for id, token in enumerate(self.tokens)
            if token[:1] == "[" and token == gap_token(id)
        }

    @property
    def user_words(self) -> UserWords | None:
        return user_words_in(self.model)

    def files(self) -> dict[str, bytes]:
        """The contents of OWN_FILES, in the order to write them."""
        header = Header(
            format=FORMAT_VERSION,
            digest=self.digest,
            kind=self.kind,
            size=len(self.tokens),
            controls=self.controls,
            normalize=self.normalize,
            about=self.about,
        )
        # An entry a line. `indent` would give that too, but in Python's slow encoder.
        ids = {token: id for id, token in enumerate(self.tokens)}
        entries = json.dumps(ids, ensure_ascii=False, separators=(",\n", ": "))[1:-1]
        return {
            "vocab.json": f"{{\n{entries}\n}}\n".encode(),
            "model.json": json_bytes(self.model, None),
            "arm.json": json_bytes(header),
        }


@collector_paused()
def read_vocabulary(folder: Path) -> Vocabulary:
    try:
        header = read_json(folder / "arm.json")
        if header["format"] > FORMAT_VERSION:
            raise InputError(f"{folder} has format {header['format']}. Upgrade zhtok to read it.")
        ids = read_json(folder / "vocab.json")
        vocabulary = Vocabulary(
            kind=header["kind"],
            tokens=sorted(ids, key=ids.get),
            model=read_json(folder / "model.json"),
            controls=header["controls"],
            normalize=header["normalize"],
            about=header["about"],
        )
    except (OSError, KeyError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{folder} is not a whole vocabulary folder ({error}).") from error
    if vocabulary.digest != header["digest"]:
        raise InputError(f"{folder} was changed after it was written. Restore it from a copy.")
    return vocabulary
