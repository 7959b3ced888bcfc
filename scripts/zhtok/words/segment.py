"""Segmenting pieces into jieba words, once for all the arms that share a dictionary."""

from pathlib import Path

import numpy as np

from zhtok.config import SPLITS
from zhtok.corpus.array_file import narrowed, save_arrays
from zhtok.corpus.piece_arrays import load_texts
from zhtok.corpus.pieces import Piece
from zhtok.jobs.job import Job, log
from zhtok.words.counting import WordCounter
from zhtok.words.segmenter import Segmenter
from zhtok.words.user_dict import UserWords


def _segment_piece(segmenter: Segmenter, piece: Piece, file: Path) -> None:
    log.info("segmenting %s", piece["name"])
    train, heldout = (load_texts(piece, split) for split in SPLITS)
    word_ends = segmenter.word_ends(train)
    counter = WordCounter().add_text(train, word_ends)
    save_arrays(
        file,
        train_ends=np.packbits(word_ends),
        heldout_ends=np.packbits(segmenter.word_ends(heldout)),
        words=counter.words,
        counts=narrowed(counter.counts),
    )


def segment_pieces(job: Job, pieces: list[Piece], user_words: UserWords) -> list[tuple[str, str]]:
    """Returns each piece's file, with the file of its words."""
    files = [(piece, job.stored(piece["file"], user_words)) for piece in pieces]
    if new := [(piece, file) for piece, file in files if not file.exists()]:
        segmenter = Segmenter(user_words)
        for _ in job.map(lambda pair: _segment_piece(segmenter, *pair), new):
            pass
    return [(piece["file"], str(file)) for piece, file in files]
