"""An arm's shards in the form that another trainer reads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from zhtok.arms.vocabulary import Header, read_vocabulary, separators_of
from zhtok.config import SPLITS
from zhtok.config.exports import Export
from zhtok.corpus.piece_arrays import load_texts
from zhtok.corpus.pieces import Piece
from zhtok.errors import InputError
from zhtok.files import read_json, replacing
from zhtok.jobs.job import Job
from zhtok.shards import megatron
from zhtok.shards.listing import Listing, Shard, in_order
from zhtok.text.arrays import Array, batches, bounds_of
from zhtok.text.rows import padded_rows

_TOKENS_AT_A_TIME = 1 << 20
_NO_WORD = -1


@dataclass
class Rows:
    """The sequences to export. Every feature has the same bounds."""

    features: dict[str, Array]
    bounds: Array


WordsOf = Callable[[int, int], Array]  # each token's word, for a range of a shard's documents


def _windows(
    ids: Array, bounds: Array, width: int, controls: dict[str, int], words: Array | None
) -> Rows:
    """Each document as `[CLS] ... [SEP]` rows, of which the last is padded."""
    room, lengths = width - 2, np.diff(bounds)
    counts = -(-lengths // room)
    kept = np.full(counts.sum(), room)
    kept[bounds_of(counts)[1:][counts > 0] - 1] = (lengths[counts > 0] - 1) % room + 1
    padding, frame = controls.get("pad", controls["eos"]), ([controls["bos"]], [controls["eos"]])
    padded = padded_rows(ids, kept, width, padding, frame)
    features = {name: grid.ravel() for name, grid in padded._asdict().items()}
    if words is not None:
        in_row = words - np.repeat(words[bounds_of(kept)[:-1]], kept)
        no_word = ([_NO_WORD], [_NO_WORD])
        features["word_ids"] = padded_rows(in_row, kept, width, _NO_WORD, no_word)[0].ravel()
    return Rows(features, np.arange(len(kept) + 1) * width)


def _word_finder(vocabulary: Path, pieces: list[Piece]) -> Callable[[Shard], WordsOf]:
    from zhtok.arms.encoder import encoder_for
    from zhtok.words.token_words import token_words

    encoder = encoder_for(read_vocabulary(vocabulary))
    named = {piece["name"]: piece for piece in pieces}

    def in_shard(shard: Shard) -> WordsOf:
        texts = load_texts(named[shard["name"]], shard["split"])

        def words_of(first: int, last: int) -> Array:
            part = texts.between(first, last)
            return token_words(encoder.tokens(part), part, encoder.vocabulary.user_words)

        return words_of

    return in_shard


def rows_of(
    prefix: Path, export: Export, controls: dict[str, int], words_of: WordsOf | None = None
) -> Iterator[Rows]:
    all_ids, all_bounds = megatron.read_shard(prefix)
    padded_bounds = all_bounds + np.arange(len(all_bounds)) * (export.window or 0)
    for first, last in batches(padded_bounds, _TOKENS_AT_A_TIME):
        ids = all_ids[all_bounds[first] : all_bounds[last]]
        bounds = all_bounds[first : last + 1] - all_bounds[first]
        if export.window:
            words = words_of(first, last) if words_of else None
            yield _windows(ids, bounds, export.window, controls, words)
        elif export.end_with_sep:
            ended = np.insert(ids, bounds[1:], controls["eos"])
            yield Rows({"input_ids": ended}, bounds + np.arange(len(bounds)))
        else:
            yield Rows({"input_ids": ids}, bounds)


def _write_parquet(path: Path, parts: Iterable[Rows]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    with ExitStack() as stack:
        writer = None
        for rows in parts:
            offsets = rows.bounds.astype(np.int32)
            columns = {
                name: pa.ListArray.from_arrays(offsets, values.astype(np.int32))
                for name, values in rows.features.items()
            }
            table = pa.table(columns)
            writer = writer or stack.enter_context(parquet.ParquetWriter(path, table.schema))
            writer.write_table(table)


def write_tfrecord(path: Path, parts: Iterable[Rows]) -> None:
    from zhtok.shards.tfrecord import examples

    with path.open("wb") as file:
        for rows in parts:
            values = np.concatenate(list(rows.features.values()), dtype=np.int64)
            shifts = np.arange(len(rows.features)) * rows.bounds[-1]
            starts, ends = rows.bounds[:-1, None] + shifts, rows.bounds[1:, None] + shifts
            file.write(examples(dict.fromkeys(rows.features, False), values, starts, ends).data)


_WRITERS: dict[str, Callable[[Path, Iterable[Rows]], None]] = {
    "parquet": _write_parquet,
    "tfrecord": write_tfrecord,
}


def write_merged(prefix: Path, parts: Iterable[Rows], vocabulary_size: int) -> None:
    data, index = megatron.pair(prefix)
    index.unlink(missing_ok=True)
    with replacing(index) as partial_index, replacing(data) as partial, partial.open("wb") as file:

        def lengths() -> Iterator[Array]:
            for rows in parts:
                file.write(rows.features["input_ids"].data)
                yield np.diff(rows.bounds)

        megatron.write_index(partial_index, lengths(), megatron.id_type(vocabulary_size))


def export_shards(
    job: Job, export: Export, vocabulary: Path, listing: Path, pieces: list[Piece], folder: Path
) -> None:
    """`pieces` are needed only for `word_ids`."""
    arm: Header = read_json(vocabulary / "arm.json")
    listed: Listing = read_json(listing)
    controls = arm["controls"] | separators_of(arm["controls"])
    if lacking := export.needed_roles - set(controls):
        raise InputError(
            f"Export {export.name}: arm {listing.parent.name} has no {lacking.pop()} token."
        )

    words_in = _word_finder(vocabulary, pieces) if export.word_ids else lambda shard: None
    text_of = {piece["name"]: piece["file"] for piece in pieces}

    def parts(shard: Shard) -> Iterator[Rows]:
        prefix = listing.parent / shard["split"] / shard["name"]
        return rows_of(prefix, export, controls, words_in(shard))

    def export_shard(shard: Shard) -> None:
        path = folder / shard["split"] / f"{shard['name']}.{export.format}"

        def write() -> None:
            with replacing(path) as partial:
                _WRITERS[export.format](partial, parts(shard))

        ids = shard["sha256"], shard["index_sha256"]
        words = export.word_ids and (arm["digest"], text_of[shard["name"]])
        job.once((export.name, controls, ids, words), [path], write)

    for split in SPLITS:
        shards = in_order(listed["shards"], split)
        if export.format != "megatron":
            list(job.map(export_shard, shards))
        elif shards:
            for path in megatron.pair(folder / split):
                job.result(path)
            write_merged(folder / split, chain.from_iterable(map(parts, shards)), arm["size"])
