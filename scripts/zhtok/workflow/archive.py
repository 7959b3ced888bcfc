"""Keeping every vocabulary that a run may replace, since a model may have been trained on it."""

import shutil

from zhtok import layout
from zhtok.arms.vocabulary import FILE_NAMES, read_vocabulary
from zhtok.files import read_json, replacing


def archive_vocabularies() -> None:
    for header in layout.VOCAB.glob("*/arm.json"):
        folder = header.parent
        try:
            target = layout.ARCHIVE / read_json(header)["digest"]
            if target.exists():
                continue
            read_vocabulary(folder)
        except (ValueError, KeyError):
            continue  # a killed job's half-written folder, which no shard was made with
        with replacing(target) as partial:
            partial.mkdir()
            for name in FILE_NAMES:
                if (folder / name).exists():
                    shutil.copyfile(folder / name, partial / name)
