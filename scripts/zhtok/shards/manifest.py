"""The last step of `shards`: the record of what was read and made."""

from collections import Counter
from importlib.metadata import version
from typing import Any

from zhtok import layout
from zhtok.arms.vocabulary import BuiltArm
from zhtok.cleanup import remove_unclaimed
from zhtok.config import SPLITS
from zhtok.corpus.listing import Piece, in_corpus_order, rejected_in
from zhtok.files import write_json
from zhtok.job import Job
from zhtok.shards.listing import FORMAT_VERSION, LISTING, Listing, Shard, in_order
from zhtok.tables import write_csv
from zhtok.version import __version__

# The packages that ids depend on.
_PACKAGES = ("jieba", "numba", "numpy", "sentencepiece", "tokenizers", "unicodedata2", "xxhash")
_OUTCOMES = ("kept", "blank", "duplicate", "rejected")


def _write_account(job: Job, pieces: list[Piece], sources: list[str]) -> None:
    """What became of every record."""
    totals: dict[str, Counter[str]] = {source: Counter() for source in sources}
    for piece in pieces:
        total = totals[piece["source"]]
        total.update(piece["records"], records=sum(piece["records"].values()))
        for split in SPLITS:
            total[f"{split}_documents"] += piece["documents"][split]
            total[f"{split}_characters"] += piece["characters"][split]
    columns = ["records", *_OUTCOMES]
    columns += [f"{split}_{unit}" for split in SPLITS for unit in ("documents", "characters")]
    rows = ([source, *(total[name] for name in columns)] for source, total in totals.items())
    write_csv(job.result(layout.METRICS / "corpus.csv"), ["source", *columns], rows)
    if any(total["rejected"] for total in totals.values()):
        rejected = ([piece["source"], *entry] for piece in pieces for entry in rejected_in(piece))
        header = ["source", "file", "line", "reason"]
        write_csv(job.result(layout.METRICS / "rejected.csv"), header, rejected)


def write_manifest(
    job: Job,
    config: dict[str, Any],
    inputs: dict[str, Any],
    batches: list[list[Piece]],
    arms: dict[str, BuiltArm],
    shards: dict[str, list[list[Shard]]],
    exports: list[None],
    demo: dict[str, str] | None = None,
) -> None:
    if demo:  # its files did not exist when the run was planned
        for source in (
            *inputs["corpus"].values(),
            *inputs["gold"].values(),
            *inputs["labelled"].values(),
        ):
            source["files"] = {name: known or demo[name] for name, known in source["files"].items()}
    _write_account(job, in_corpus_order(batches), list(inputs["corpus"]))
    listings = {}
    for name, arm in arms.items():
        ordered = [shard for split in SPLITS for shard in in_order(shards[name], split)]
        listing = Listing(format=FORMAT_VERSION, vocabulary=arm["digest"], shards=ordered)
        write_json(job.result(layout.SHARDS / name / LISTING), listing)
        listings[name] = {"vocabulary": arm["digest"], "vocab_size": arm["size"], "shards": ordered}
    job.result(layout.MANIFEST)
    remove_unclaimed(job)
    manifest = {
        "format": FORMAT_VERSION,
        "packages": {"zhtok": __version__} | {name: version(name) for name in _PACKAGES},
        "config": config,
        "inputs": inputs,
        "arms": listings,
    }
    write_json(layout.MANIFEST, manifest)
