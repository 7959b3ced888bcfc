"""The job that prepares one arm's examples."""

import pickle
from pathlib import Path

from zhtok.arms.encoder import encoder_for
from zhtok.arms.vocabulary import read_vocabulary
from zhtok.config.evaluation import LanguageModel
from zhtok.errors import InputError
from zhtok.files import write_bytes
from zhtok.jobs.job import Job
from zhtok.lm.budget import ArmData
from zhtok.lm.causal_data import causal_examples
from zhtok.lm.masked_data import masked_examples
from zhtok.metrics.references import load_references
from zhtok.metrics.scored_text import load_sample


def prepare_arm(
    job: Job,
    settings: LanguageModel,
    folder: Path,
    sample: str,
    references: Path | None,
    homophone_share: float,
) -> ArmData:
    text, vocabulary = load_sample(sample, resamples=0), read_vocabulary(folder)
    if not len(text.train):
        raise InputError("The target `lm` needs training text, and all sources are eval_only.")
    encoder = encoder_for(vocabulary)
    if settings.objective == "causal":
        examples, symbols = causal_examples(encoder, text)
        tokens = len(examples.train.ids)
    else:
        texts = text.train, load_references(references, resamples=0)
        examples, symbols = masked_examples(encoder, settings, *texts, homophone_share)
        # Hidden spans cut tokens up, and the arm is not to pay for that.
        tokens = len(encoder.ids(text.train)[0]) + 2 * len(text.train)
    tasks = references and references.read_text("utf-8")
    path = job.stored(vocabulary.digest, sample, settings, tasks, homophone_share)
    write_bytes(path, pickle.dumps(examples))
    return ArmData(
        arm=folder.name, size=len(vocabulary.tokens), symbols=symbols, tokens=tokens, path=str(path)
    )
