from pathlib import Path

from zhtok.corpus.pieces import share_of
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.words.segment import segment_pieces
from zhtok.words.user_dict import saved_words


def main(
    job: Job, pieces: list[Path], dictionary: Path, words: Path, share: tuple[int, int]
) -> None:
    job.write_list(words, segment_pieces(job, share_of(pieces, share), saved_words(dictionary)))


if __name__ == "__main__":
    run(main)
