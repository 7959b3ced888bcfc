"""Segmenting pieces into jieba words, once for all the arms that share a dictionary."""

from pathlib import Path

import numpy as np

from zhtok.config import SPLITS
from zhtok.corpus.listing import Piece, Segments
from zhtok.corpus.pieces import load_texts, save_arrays, save_texts
from zhtok.files import replacing
from zhtok.job import Job, log
from zhtok.kernels.words import count_words, cuts_of
from zhtok.segmenter import Segmenter
from zhtok.texts import Texts
from zhtok.user_dict import UserWords


def _segment_piece(segmenter: Segmenter, piece: Piece, folder: Path) -> None:
    log.info("segmenting %s", piece["name"])
    with replacing(folder) as partial:
        for split in SPLITS:
            texts = load_texts(piece["folder"], split)
            word_ends = segmenter.word_ends(texts)
            save_arrays(partial, **{f"{split}.ends": np.packbits(word_ends)})
            if split == "train":
                words = Texts(texts.chars, cuts_of(word_ends))
                first, counts, _ = count_words(words)
                save_texts(partial, "words", words.select(first))
                save_arrays(partial, counts=counts)


def segment_batch(job: Job, batch: list[Piece], lane: slice, user_words: UserWords) -> Segments:
    folders = [(piece, job.stored(piece["folder"], user_words)) for piece in batch[lane]]
    if new := [(piece, folder) for piece, folder in folders if not folder.exists()]:
        segmenter = Segmenter(user_words)
        for _ in job.map(lambda pair: _segment_piece(segmenter, *pair), new):
            pass
    return {piece["folder"]: str(folder) for piece, folder in folders}
