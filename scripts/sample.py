from pathlib import Path

from zhtok.corpus.pieces import pieces_in
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.metrics.scored_text import write_sample


def main(job: Job, pieces: list[Path], sample: Path, train_chars: int, heldout_chars: int) -> None:
    listed = pieces_in(pieces)
    if not (file := job.stored(listed, train_chars, heldout_chars)).exists():
        write_sample(file, listed, train_chars, heldout_chars)
    job.write_list(sample, [str(file)])


if __name__ == "__main__":
    run(main)
