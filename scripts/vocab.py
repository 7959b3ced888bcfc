from pathlib import Path
from typing import Any

from zhtok.arms.build import frozen_vocabulary, train_vocabulary
from zhtok.arms.kinds import options_of
from zhtok.corpus.pieces import pieces_in
from zhtok.files import read_json
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.words.user_dict import saved_words


def main(
    job: Job,
    pieces: list[Path],
    words: list[Path],
    dictionary: Path | None,
    merges: Path | None,
    header: Path,
    kind: str,
    options: dict[str, Any],
    weights: dict[str, float],
    normalize: str | None,
    frozen: str | None,
) -> None:
    if frozen:
        files = frozen_vocabulary(Path(frozen))
    else:
        from zhtok.arms.training import TrainingCorpus  # only training needs NumPy

        corpus = TrainingCorpus(job, pieces_in(pieces), dict(items_in(words)), weights)
        corpus.user_words = saved_words(dictionary) if dictionary else None
        corpus.merges = read_json(merges) if merges else None
        files = train_vocabulary(corpus, options_of(kind, options), normalize)
    job.publish(header.parent, files, outdates=[f"tokenizer_json.{job.name}"])


if __name__ == "__main__":
    run(main)
