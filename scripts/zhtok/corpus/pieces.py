"""A piece: a bounded run of documents, kept in the store as arrays that jobs map into memory."""

from pathlib import Path

import numpy as np
import xxhash

from zhtok.corpus.listing import Contents, Piece, Segments
from zhtok.files import replacing, write_json
from zhtok.texts import Array, Texts


def save_arrays(folder: Path, **arrays: Array) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array)


def load_array(folder: Path | str, name: str) -> Array:
    # Copy-on-write, because Numba would compile each kernel again for read-only arrays.
    return np.asarray(np.load(Path(folder, f"{name}.npy"), mmap_mode="c"))


def save_texts(folder: Path, name: str, texts: Texts) -> None:
    save_arrays(folder, **{f"{name}.chars": texts.chars, f"{name}.bounds": texts.bounds})


def load_texts(folder: Path | str, name: str) -> Texts:
    return Texts(load_array(folder, f"{name}.chars"), load_array(folder, f"{name}.bounds"))


def load_hashes(piece: Piece, split: str) -> Array:
    return load_array(piece["folder"], f"{split}.hashes")


def load_word_ends(segments: Segments, piece: Piece, split: str) -> Array:
    packed = load_array(segments[piece["folder"]], f"{split}.ends")
    return np.unpackbits(packed, count=piece["characters"][split])


def load_word_counts(segments: Segments, piece: Piece) -> tuple[Texts, Array]:
    """The training text's distinct words, in order of first sight."""
    folder = segments[piece["folder"]]
    return load_texts(folder, "words"), load_array(folder, "counts")


def hash_documents(texts: Texts) -> Array:
    """128 bits a document, as two columns: one decides the split, the other any sample."""
    view, bounds = texts.chars.data, texts.bounds.tolist()
    documents = map(view.__getitem__, map(slice, bounds, bounds[1:]))
    digests = b"".join(map(xxhash.xxh3_128_digest, documents))
    return np.frombuffer(digests, ">u8").astype(np.uint64).reshape(-1, 2)


def _count_characters(chars: Array) -> Array:
    """Rows of (code point, count), in order of first sight."""
    counts = np.zeros(int(chars.max(initial=0)) + 1, np.int64)
    seen: list[int] = []
    step = 1 << 16
    for start in range(0, len(chars), step):
        part = chars[start : start + step].astype(np.intp)
        seen += dict.fromkeys(part[counts[part] == 0].tolist())
        np.add.at(counts, part, 1)
    return np.column_stack([np.array(seen, np.int64), counts[seen]])


def write_piece(
    folder: Path,
    splits: dict[str, tuple[Texts, Array]],
    left_out: dict[str, int],
    rejected: list[tuple[str, int, str]],
) -> None:
    """Store each split's texts and hashes, with an account of the records that are not in them."""
    with replacing(folder) as partial:
        for split, (texts, hashes) in splits.items():
            save_texts(partial, split, texts)
            save_arrays(partial, **{f"{split}.hashes": hashes})
        save_arrays(partial, alphabet=_count_characters(splits["train"][0].chars))
        documents = {split: len(texts) for split, (texts, _) in splits.items()}
        contents = Contents(
            documents=documents,
            characters={split: len(texts.chars) for split, (texts, _) in splits.items()},
            records=left_out | {"kept": sum(documents.values())},
        )
        write_json(partial / "contents.json", contents)
        write_json(partial / "rejected.json", rejected)
