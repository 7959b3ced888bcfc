from pathlib import Path

from zhtok.corpus.pieces import share_of
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.shards.encode import encode_pieces


def main(
    job: Job,
    vocabulary: Path,
    pieces: list[Path],
    words: list[Path],
    shards: Path,
    share: tuple[int, int],
) -> None:
    written = encode_pieces(job, vocabulary.parent, share_of(pieces, share), dict(items_in(words)))
    job.write_list(shards, written)


if __name__ == "__main__":
    run(main)
