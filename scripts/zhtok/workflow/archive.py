"""Keeping every vocabulary that a run may replace, since a model may have been trained on it."""

import shutil
from pathlib import Path

from zhtok import layout
from zhtok.arms.vocabulary import FILE_NAMES, read_vocabulary
from zhtok.files import read_json, replacing


def _copy(folder: Path, target: Path) -> None:
    with replacing(target) as partial:
        partial.mkdir()
        for name in FILE_NAMES:
            if (folder / name).exists():
                shutil.copyfile(folder / name, partial / name)


def archive_vocabularies() -> dict[str, Path]:
    """Returns each arm's folder in the archive."""
    archived = {}
    for header in layout.VOCAB.glob("*/arm.json"):
        folder = header.parent
        try:
            target = layout.ARCHIVE / read_json(header)["digest"]
            if not target.exists():
                read_vocabulary(folder)
                _copy(folder, target)
        except (ValueError, KeyError):
            continue  # a killed job's half-written folder, which no shard was made with
        archived[folder.name] = target
    return archived
