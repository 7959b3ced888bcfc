"""Encoding pieces into shards. A shard that is already right is left untouched."""

from functools import cache
from threading import Lock

from zhtok import layout
from zhtok.arms.encoder import Encoder, encoder_for
from zhtok.arms.vocabulary import BuiltArm, read_vocabulary
from zhtok.config import SPLITS
from zhtok.corpus.listing import Piece
from zhtok.corpus.pieces import load_texts, load_word_ends
from zhtok.job import Job
from zhtok.shards import megatron
from zhtok.shards.listing import LISTING, Shard


def encode_batch(
    job: Job, arm: BuiltArm, batch: list[Piece], lane: slice, segments: dict[str, str] | None = None
) -> list[Shard]:
    folder, loading = layout.SHARDS / arm["name"], Lock()

    @cache
    def start_writing() -> Encoder:
        # These vouch for the shards as a whole, so they go until the set is complete again.
        (folder / LISTING).unlink(missing_ok=True)
        layout.MANIFEST.unlink(missing_ok=True)
        return encoder_for(read_vocabulary(layout.VOCAB / arm["name"]))

    def shard_of(piece: Piece, split: str) -> Shard:
        prefix = folder / split / piece["name"]

        def write() -> int:
            with loading:
                encoder = start_writing()
            word_ends = load_word_ends(segments, piece, split) if segments else None
            ids, bounds = encoder.ids(load_texts(piece["folder"], split), word_ends)
            megatron.write_shard(prefix, ids, bounds, megatron.id_type(arm["size"]))
            return len(ids)

        paths = megatron.pair(prefix)
        tokens = job.once((arm["digest"], piece["folder"]), paths, write)
        return Shard(
            name=piece["name"],
            split=split,
            source=piece["source"],
            documents=piece["documents"][split],
            characters=piece["characters"][split],
            tokens=tokens,
            sha256=job.digest(paths[0]),
            index_sha256=job.digest(paths[1]),
        )

    # Megatron cannot open an empty shard.
    wanted = [
        (piece, split) for split in SPLITS for piece in batch[lane] if piece["documents"][split]
    ]
    return list(job.map(lambda pair: shard_of(*pair), wanted))
