"""The job that runs every metric on one arm."""

import pickle
from itertools import pairwise

import numpy as np

from zhtok import layout
from zhtok.arms.encoder import Encoder, encoder_for
from zhtok.arms.vocabulary import BuiltArm, read_vocabulary
from zhtok.config import Evaluation
from zhtok.files import write_bytes
from zhtok.job import Job
from zhtok.metrics import audit, code_length, compression, distribution, probe, segmentation
from zhtok.metrics.encoded import Encoded
from zhtok.metrics.evidence import METRICS, Evidence
from zhtok.metrics.findings import Measured
from zhtok.metrics.references import load_references
from zhtok.metrics.sample import load_sample
from zhtok.shards.listing import Shard, in_order
from zhtok.texts import Texts

# Importing a module registers its metrics.
_MODULES = (audit, code_length, compression, distribution, probe, segmentation)


def cut_example(encoder: Encoder, text: str) -> list[tuple[str, int, bool]]:
    """Stretches of the text, each with its number of tokens and whether it is lost."""
    encoded = Encoded(encoder, Texts.of([text]))
    starts = np.bincount(encoded.tokens.starts, minlength=len(text) + 1)
    cuts = {0, len(text), *encoded.tokens.starts.tolist(), *encoded.tokens.ends.tolist()}
    return [
        (text[start:end], int(starts[start]), bool(encoded.is_lost[start:end].any()))
        for start, end in pairwise(sorted(cuts))
    ]


def measure_arm(
    job: Job,
    settings: Evaluation,
    arm: BuiltArm,
    lanes: list[list[Shard]],
    sample: str,
    references: str | None = None,
) -> str:
    """Returns the file that holds the arm's `Measured`."""
    vocabulary = read_vocabulary(layout.VOCAB / arm["name"])
    evidence = Evidence(
        arm["name"],
        encoder_for(vocabulary),
        settings,
        load_sample(sample, settings.resamples),
        in_order(lanes, "train"),
        *load_references(references, settings.resamples),
    )
    scores = {}
    with job.progress(len(METRICS), " metrics") as bar:
        for name, metric in sorted(METRICS.items()):
            scores[name] = list(metric(evidence))
            bar.update()
    table = job.result(layout.METRICS / "vocabulary" / f"{arm['name']}.csv")
    spellings = evidence.encoder.spellings
    measured = Measured(
        name=arm["name"],
        kind=vocabulary.kind,
        about=vocabulary.about,
        scores=scores,
        notable=audit.write_entries(evidence, table),
        examples=[cut_example(evidence.encoder, text) for _, text in evidence.sample.examples],
        entries=[spellings[id] for id in np.flatnonzero(evidence.is_entry)],
    )
    write_bytes(path := job.own_folder() / "measured.pickle", pickle.dumps(measured))
    return str(path)
