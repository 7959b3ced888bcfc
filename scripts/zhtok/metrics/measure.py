"""The job that runs every metric on one arm."""

from pathlib import Path

import numpy as np

from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.config.evaluation import Evaluation
from zhtok.files import read_json
from zhtok.jobs.job import Job
from zhtok.metrics import (
    audit,
    code_length,
    compression,
    distribution,
    extension,
    homophones,
    probe,
    segmentation,
)
from zhtok.metrics.evidence import METRICS, Evidence
from zhtok.metrics.examples import cut_example, frequent_losses
from zhtok.metrics.findings import Measured
from zhtok.metrics.references import load_references
from zhtok.metrics.scored_text import load_sample
from zhtok.shards.listing import in_order

# Importing a module registers its metrics.
_MODULES = (
    audit,
    code_length,
    compression,
    distribution,
    extension,
    homophones,
    probe,
    segmentation,
)


def measure_arm(
    job: Job,
    settings: Evaluation,
    folder: Path,
    shards: Path | None,
    sample: str,
    references: Path | None,
    entries_table: Path,
) -> Measured:
    vocabulary, train = read_vocabulary(folder), None
    if shards:
        listed = in_order(read_json(shards)["shards"], "train")
        train = [shards.parent / "train" / shard["name"] for shard in listed]
    evidence = Evidence(
        folder.name,
        encoder_for(vocabulary),
        settings,
        load_sample(sample, settings.resamples),
        train,
        *load_references(references, settings.resamples),
    )
    scores = {}
    with job.progress(len(METRICS), " metrics") as bar:
        for name, metric in sorted(METRICS.items()):
            scores[name] = list(metric(evidence))
            bar.update()
    spellings = evidence.encoder.spellings
    return Measured(
        name=folder.name,
        kind=vocabulary.kind,
        about=vocabulary.about,
        scores=scores,
        notable=audit.write_entries(evidence, job.result(entries_table)),
        examples=[cut_example(evidence.encoder, text) for _, text in evidence.sample.examples],
        losses=frequent_losses(evidence.scored),
        entries=[spellings[id] for id in np.flatnonzero(evidence.is_entry)],
    )
