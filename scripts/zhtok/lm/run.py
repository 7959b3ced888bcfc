"""The job that trains and scores one model. Its result keeps each document's score."""

import pickle
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch

from zhtok import layout
from zhtok.config.evaluation import Evaluation, LanguageModel
from zhtok.errors import InputError
from zhtok.files import digest_of
from zhtok.jobs.job import Job
from zhtok.lm.budget import ArmData, parameters, share_of_text, widened
from zhtok.lm.examples import Examples, HeldOut, Task
from zhtok.lm.hardware import take_device
from zhtok.lm.scoring import document_bits
from zhtok.lm.tasks import Tuned
from zhtok.lm.train import Training
from zhtok.metrics.findings import MODEL_BITS
from zhtok.text.arrays import bounds_of

_CURVE_SHARE = 0.1  # of the held-out text, which a point on a curve is scored on


def _causal(job: Job, training: Training, checkpoint: Path, text: HeldOut) -> dict[str, Any]:
    count = np.isin(text.sources, [text.names.index(name) for name in text.overall]).sum()
    characters = bounds_of(text.sequences.characters)
    scoring = training.model, training.settings, text
    few = int(np.searchsorted(characters, _CURVE_SHARE * characters[count]))
    curve = training.run(
        job,
        checkpoint,
        lambda: {"bits_per_char": float(document_bits(*scoring, few).sum() / characters[few])},
    )
    bits = document_bits(*scoring, len(text.sequences))
    score = {
        "bits_per_char": float(bits[:count].sum() / characters[count]),
        "lost_text_bits_per_char": float(text.lost_bits[:count].sum() / characters[count]),
        "scored_characters": int(characters[count]),
        "scored_tokens": int(text.sequences.bounds[count]),
    }
    documents = {
        "names": text.names,
        "overall": text.overall,
        "sources": text.sources.tolist(),
        "hashes": text.hashes.tolist(),
        "sizes": text.sequences.characters.tolist(),
    }
    outcomes = {MODEL_BITS: bits.round(3).tolist()}
    return {"score": score, "curve": curve, "documents": documents, "outcomes": outcomes}


def _masked(job: Job, training: Training, checkpoint: Path, tasks: list[Task]) -> dict[str, Any]:
    untrained = deepcopy(training.model)
    training.run(job, checkpoint, dict)
    documents: dict[str, list[Any]] = {"sources": [], "hashes": [], "sizes": []}
    accuracies = ("accuracy", "homophone_accuracy", "control_accuracy")
    outcomes: dict[str, list[int]] = {name: [] for name in accuracies}
    for source, task in enumerate(tasks):
        tuned = Tuned(training.model, training.settings, task, is_pretrained=True)
        control = Tuned(untrained, training.settings, task, is_pretrained=False)
        tests = (tuned, task.test), (tuned, task.misspelled), (control, task.test)
        for name, (model, text) in zip(accuracies, tests, strict=True):
            outcomes[name] += model.right_answers(text).tolist()
        documents["sources"] += [source] * len(task.test)
        documents["hashes"] += task.hashes.tolist()
        documents["sizes"] += task.sizes.tolist()
    documents |= {"names": [task.name for task in tasks], "overall": []}
    return {"score": {}, "curve": [], "documents": documents, "outcomes": outcomes}


def train_run(
    job: Job, settings: LanguageModel, user_model: Evaluation, own: ArmData, rivals: list[ArmData]
) -> dict[str, Any]:
    device = take_device(settings.device)
    torch.set_num_threads(job.threads)
    examples: Examples = pickle.loads(Path(own["path"]).read_bytes())
    settings = widened(settings, own["symbols"], max(arm["symbols"] for arm in [own, *rivals]))
    share = share_of_text(settings, user_model, own, rivals)
    tokens = max(round(share * len(examples.train.ids)), 1)
    training = Training(settings, examples.train, own["symbols"], tokens, device)
    checkpoint = layout.CHECKPOINTS / digest_of(job.code, settings, own, tokens)
    if examples.held_out:
        run = _causal(job, training, checkpoint, examples.held_out)
    else:
        run = _masked(job, training, checkpoint, examples.tasks)
    checkpoint.unlink()
    if not training.model.embeddings.isfinite().all():
        raise InputError(f"Training {job.name} diverged. Lower config.lm.learning_rate.")
    embedding_parameters, other_parameters = parameters(settings, own["symbols"])
    run["score"] |= {
        "objective": settings.objective,
        "budget": settings.budget,
        "train_characters": round(training.characters),
        "train_tokens": round(share * own["tokens"]),
        "embedding_parameters": embedding_parameters,
        "other_parameters": other_parameters,
        "layers": settings.layers,
        "width": settings.width,
        "context": settings.context,
    }
    return {"arm": own["arm"], "seed": settings.seeds[0], "size": own["size"], **run}
