from pathlib import Path
from typing import Any

from zhtok.arms.kinds import kind_module, options_of
from zhtok.arms.training import TrainingCorpus
from zhtok.corpus.pieces import pieces_in
from zhtok.files import json_bytes, write_bytes
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.words.user_dict import saved_words


def main(
    job: Job,
    pieces: list[Path],
    words: list[Path],
    dictionary: Path | None,
    merges: Path,
    kind: str,
    options: dict[str, Any],
    weights: dict[str, float],
) -> None:
    corpus = TrainingCorpus(job, pieces_in(pieces), dict(items_in(words)), weights)
    corpus.user_words = saved_words(dictionary) if dictionary else None
    write_bytes(
        merges, json_bytes(kind_module(kind).learn_merges(options_of(kind, options), corpus), None)
    )


if __name__ == "__main__":
    run(main)
