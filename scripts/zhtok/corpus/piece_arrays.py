"""The arrays that the store keeps of a piece, and of its words."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xxhash

from zhtok.corpus.array_file import ArrayFile, save_arrays
from zhtok.corpus.pieces import Contents, Piece, Words
from zhtok.text.arrays import Array, Texts

Rejected = tuple[str, int, str]  # file, line and reason


def describe(file: Path, name: str, source: str, eval_only: bool) -> Piece:
    contents: Contents = ArrayFile(file).about
    return Piece(name=name, source=source, eval_only=eval_only, file=str(file), **contents)


def load_texts(piece: Piece, split: str) -> Texts:
    return ArrayFile(piece["file"]).texts(split)


def load_lengths(piece: Piece, split: str) -> Array:
    return ArrayFile(piece["file"]).lengths(split)


def load_hashes(piece: Piece, split: str) -> Array:
    return ArrayFile(piece["file"])[f"{split}_hashes"]


def load_alphabet(piece: Piece) -> Array:
    """Rows of (code point, count) for the training text, in order of first sight."""
    return ArrayFile(piece["file"])["alphabet"]


def load_rejected(piece: Piece) -> list[Rejected]:
    return json.loads(ArrayFile(piece["file"])["rejected"].tobytes())


def load_file_counts(piece: Piece) -> list[tuple[str, int, int]]:
    """For each block of the piece: its file's name, and its good and its bad records."""
    return json.loads(ArrayFile(piece["file"])["file_counts"].tobytes())


def load_word_ends(words: Words, piece: Piece, split: str) -> Array:
    packed = ArrayFile(words[piece["file"]])[f"{split}_ends"]
    return np.unpackbits(packed, count=piece["characters"][split])


def load_word_counts(words: Words, piece: Piece) -> tuple[Texts, Array]:
    """The training text's distinct words, in order of first sight."""
    arrays = ArrayFile(words[piece["file"]])
    return arrays.texts("words"), arrays["counts"].astype(np.int64)


def hash_documents(texts: Texts) -> Array:
    """128 bits per document, as two columns: one decides the split, the other any sample."""
    view, bounds = texts.chars.data, texts.bounds.tolist()
    documents = map(view.__getitem__, map(slice, bounds, bounds[1:]))
    digests = b"".join(map(xxhash.xxh3_128_digest, documents))
    return np.frombuffer(digests, ">u8").astype(np.uint64).reshape(-1, 2)


def write_piece(
    file: Path,
    splits: dict[str, tuple[Texts, Array]],
    left_out: dict[str, int],
    rejected: list[Rejected],
    file_counts: Sequence[tuple[str, int, int]] = (),
) -> None:
    """Store each split's texts and hashes, with an account of the records that are not in them."""
    from zhtok.corpus.packed_text import count_characters

    documents = {split: len(texts) for split, (texts, _) in splits.items()}
    contents = Contents(
        documents=documents,
        characters={split: len(texts.chars) for split, (texts, _) in splits.items()},
        records=left_out | {"kept": sum(documents.values())},
    )
    save_arrays(
        file,
        contents,
        alphabet=count_characters(splits["train"][0].chars),
        rejected=np.frombuffer(json.dumps(rejected).encode(), np.uint8),
        file_counts=np.frombuffer(json.dumps(file_counts).encode(), np.uint8),
        **{split: texts for split, (texts, _) in splits.items()},
        **{f"{split}_hashes": hashes for split, (_, hashes) in splits.items()},
    )
