"""A vocabulary for tiktoken, for llama.cpp, or for BERT's collators."""

import json
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from zhtok.arms.build import huggingface_files
from zhtok.arms.vocabulary import frame_of, read_vocabulary
from zhtok.errors import InputError
from zhtok.exports.fit import LLAMA_CPP_SPLITS
from zhtok.files import json_bytes, replacing
from zhtok.splits.patterns import SPLITS

if TYPE_CHECKING:
    from zhtok.arms.byte_level import ByteLevelEncoder


def _byte_level(folder: Path) -> "ByteLevelEncoder":
    from zhtok.arms.byte_level import ByteLevelEncoder
    from zhtok.arms.encoder import encoder_for

    if not isinstance(encoder := encoder_for(read_vocabulary(folder)), ByteLevelEncoder):
        raise InputError(
            f"Arm {folder.name} is not plain byte-level BPE, so it has no such export."
        )
    return encoder


def tiktoken_files(folder: Path) -> dict[str, bytes]:
    encoder = _byte_level(folder)
    (pattern,), tokens = encoder.patterns, encoder.vocabulary.tokens
    if [pattern] not in SPLITS.values():  # tiktoken would drop the text between matches
        pattern = rf"(?:{pattern})|(?:(?!{pattern})[\s\S])+"
    # tiktoken takes a piece that is an entry as it is, even where merging would not reach it.
    left_out = encoder.added | (set() if encoder.takes_whole_pieces else encoder.unreachable)
    ranks = enumerate(encoder.spellings)
    lines = [b"%s %d\n" % (b64encode(spelling), id) for id, spelling in ranks if id not in left_out]
    special = {tokens[id]: id for id in sorted(encoder.vocabulary.special_ids)}
    encoding = {"name": folder.name, "pat_str": pattern, "special_tokens": special}
    return {"vocab.tiktoken": b"".join(lines), "encoding.json": json_bytes(encoding)}


def write_gguf(folder: Path, path: Path) -> None:
    from gguf import GGUFWriter, TokenType

    encoder = _byte_level(folder)
    vocabulary, tokens = encoder.vocabulary, encoder.vocabulary.tokens
    split = next(name for name, known in LLAMA_CPP_SPLITS.items() if known == encoder.patterns)
    if encoder.takes_whole_pieces != (split == "llama-bpe") and encoder.unreachable:
        raise InputError(
            f"Arm {folder.name} has entries that no merge reaches, and llama.cpp would treat them "
            "differently. List the other arms under the gguf export's `arms:`."
        )
    types = dict.fromkeys(encoder.added, TokenType.USER_DEFINED)
    types |= dict.fromkeys(vocabulary.gaps, TokenType.UNUSED)
    types |= dict.fromkeys(vocabulary.special_ids, TokenType.CONTROL)
    with replacing(path) as partial:
        writer = GGUFWriter(partial, "llama")
        writer.add_name(folder.name)
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(split)
        writer.add_token_list(tokens)
        writer.add_token_types([types.get(id, TokenType.NORMAL) for id in range(len(tokens))])
        writer.add_token_merges([f"{tokens[a]} {tokens[b]}" for a, b, _ in encoder.merges.tolist()])
        frame = frame_of(vocabulary.controls)
        if "eos" in frame:  # llama.cpp would take id 11 for a start token that is not named
            writer.add_eos_token_id(frame["eos"])
            writer.add_bos_token_id(frame.get("bos", frame["eos"]))
            writer.add_pad_token_id(vocabulary.controls.get("pad", frame["eos"]))
        writer.add_add_bos_token(False)
        if template := vocabulary.about.get("chat_template"):
            writer.add_chat_template(template)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()


def bert_files(folder: Path) -> dict[str, bytes]:
    """Hugging Face's files, set to give `[CLS] A [SEP] B [SEP]` with token type ids."""
    vocabulary = read_vocabulary(folder)
    definition, config = map(json.loads, huggingface_files(vocabulary).values())
    controls = vocabulary.controls
    cls, sep = ([config[f"{role}_token"], controls[role]] for role in ("cls", "sep"))
    definition["post_processor"] = {"type": "BertProcessing", "cls": cls, "sep": sep}
    config["model_input_names"] = ["input_ids", "token_type_ids", "attention_mask"]
    config["split_special_tokens"] = False  # as in BERT, whose users write [MASK] in their text
    return {
        "tokenizer.json": json_bytes(definition, None),
        "tokenizer_config.json": json_bytes(config),
    }
