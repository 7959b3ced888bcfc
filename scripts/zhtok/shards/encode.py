"""Encoding pieces into shards. A shard that is already right is left untouched."""

from functools import cache
from pathlib import Path
from threading import Lock

from zhtok import layout
from zhtok.arms.encoder import Encoder, encoder_for
from zhtok.arms.vocabulary import Header, read_vocabulary
from zhtok.config import SPLITS
from zhtok.corpus.piece_arrays import load_texts, load_word_ends
from zhtok.corpus.pieces import Piece, Words
from zhtok.files import read_json
from zhtok.jobs.job import Job
from zhtok.shards import megatron
from zhtok.shards.listing import LISTING, Shard

_BATCH = 1 << 18  # characters whose ids are written while they are still in the CPU's cache


def encode_pieces(job: Job, vocabulary: Path, pieces: list[Piece], words: Words) -> list[Shard]:
    arm: Header = read_json(vocabulary / "arm.json")
    folder, loading = layout.SHARDS / vocabulary.name, Lock()

    @cache
    def start_writing() -> Encoder:
        # These vouch for the shards as a whole, so they go until the set is complete again.
        (folder / LISTING).unlink(missing_ok=True)
        layout.MANIFEST.unlink(missing_ok=True)
        return encoder_for(read_vocabulary(vocabulary))

    def shard_of(piece: Piece, split: str) -> Shard:
        prefix = folder / split / piece["name"]

        def write() -> int:
            with loading:
                encoder = start_writing()
            word_ends = load_word_ends(words, piece, split) if words else None
            batches = load_texts(piece, split).in_batches(_BATCH, word_ends)
            encoded = (encoder.ids(*batch) for batch in batches)
            return megatron.write_shard(prefix, encoded, megatron.id_type(arm["size"]), job.stream)

        paths = megatron.pair(prefix)
        tokens = job.once((arm["digest"], piece["file"]), paths, write)
        return Shard(
            name=piece["name"],
            split=split,
            source=piece["source"],
            documents=piece["documents"][split],
            characters=piece["characters"][split],
            tokens=tokens,
            sha256=job.record(paths[0])["sha256"],
            index_sha256=job.record(paths[1])["sha256"],
        )

    # Megatron cannot open an empty shard.
    wanted = [(piece, split) for split in SPLITS for piece in pieces if piece["documents"][split]]
    return list(job.map(lambda pair: shard_of(*pair), wanted))
