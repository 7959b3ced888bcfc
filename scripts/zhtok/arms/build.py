"""The jobs that make each arm's folder."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhtok import layout
from zhtok.arms.kinds import kind_module
from zhtok.arms.options import ArmOptions
from zhtok.arms.vocabulary import FILE_NAMES, BuiltArm, Vocabulary, read_vocabulary
from zhtok.corpus.listing import Piece, in_corpus_order
from zhtok.files import read_json, write_bytes, write_json
from zhtok.job import Job
from zhtok.user_dict import UserWords

if TYPE_CHECKING:
    from zhtok.arms.training import TrainingCorpus


def _corpus(
    job: Job, batches: list[list[Piece]], lanes: list[dict[str, str]], user_words: UserWords | None
) -> "TrainingCorpus":
    from zhtok.arms.training import TrainingCorpus  # a frozen arm is copied without NumPy

    segments = {piece: folder for lane in lanes for piece, folder in lane.items()}
    return TrainingCorpus(job, in_corpus_order(batches), segments, user_words)


def learn_merges(
    job: Job, options: Any, size: int, user_words: UserWords | None, batches: Any, segments: Any
) -> str:
    """Returns the file that holds the merges."""
    corpus = _corpus(job, batches, segments, user_words)
    path = job.own_folder() / "merges.json"
    write_json(path, kind_module(options.kind).learn_merges(replace(options, size=size), corpus))
    return str(path)


def _publish(job: Job, vocabulary: Vocabulary, files: dict[str, bytes]) -> BuiltArm:
    for name, content in files.items():
        write_bytes(job.result(layout.VOCAB / job.name / name), content)
    return BuiltArm(
        name=job.name,
        digest=vocabulary.digest,
        size=len(vocabulary.tokens),
        controls=vocabulary.controls,
    )


def _train(corpus: "TrainingCorpus", options: ArmOptions, normalize: str | None) -> Vocabulary:
    kind = kind_module(options.kind)
    vocabulary: Vocabulary = kind.train(options, corpus)
    vocabulary.normalize = normalize
    if corpus.user_words is not None:
        vocabulary.model["user_words"] = corpus.user_words
    if hasattr(kind, "huggingface"):
        vocabulary.tokenizer_json = kind.huggingface(vocabulary)
    settings = {key: value for key, value in asdict(options).items() if key != "user_dict"}
    origin = {"name": corpus.job.name, "options": settings, "corpus_characters": corpus.characters}
    vocabulary.about = origin | vocabulary.about
    return vocabulary


def build_vocabulary(
    job: Job,
    frozen: Path | None = None,
    options: ArmOptions | None = None,
    normalize: str | None = None,
    user_words: UserWords | None = None,
    batches: Any = (),
    segments: Any = (),
    merges: str | None = None,
) -> BuiltArm:
    """Copy a frozen arm, or train one."""
    if frozen:
        present = [name for name in FILE_NAMES if (frozen / name).exists()]
        files = {name: (frozen / name).read_bytes() for name in present}
        return _publish(job, read_vocabulary(frozen), files)
    assert options
    corpus = _corpus(job, batches, segments, user_words)
    corpus.merges = read_json(Path(merges)) if merges else None
    vocabulary = _train(corpus, options, normalize)
    return _publish(job, vocabulary, vocabulary.files())
