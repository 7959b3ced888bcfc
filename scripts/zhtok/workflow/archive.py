"""Keeping every vocabulary that a run may replace, since a model may have been trained on it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from zhtok import layout
from zhtok.arms.vocabulary import HUGGINGFACE_FILES, OWN_FILES, read_vocabulary
from zhtok.clicklogs import vocabulary as record_ids
from zhtok.files import read_json, write_bytes

RECORD_IDS = str(layout.RECORDS_VOCAB)  # stands among the arms' names, none of which has a slash


def _archive(header: Path, names: Sequence[str], check: Callable[[Path], object]) -> str:
    target, files = layout.ARCHIVE / read_json(header)["digest"], map(header.with_name, names)
    if new := [path for path in files if path.exists() and not (target / path.name).exists()]:
        check(header.parent)
    for path in new:
        write_bytes(target / path.name, path.read_bytes())
    return target.name


def archive_vocabularies() -> dict[str, str]:
    """Returns each vocabulary's digest, which names its folder in the archive."""
    archived = {}
    # The errors are those of a killed job's half-written folder, which no shard was made with.
    for header in sorted(layout.VOCAB.glob("*/arm.json")):
        with suppress(ValueError, KeyError):
            names = OWN_FILES + HUGGINGFACE_FILES
            archived[header.parent.name] = _archive(header, names, read_vocabulary)
    if all((layout.RECORDS_VOCAB / name).exists() for name in record_ids.FILES):
        with suppress(ValueError, KeyError):
            header = layout.RECORDS_VOCAB / record_ids.HEADER
            archived[RECORD_IDS] = _archive(header, record_ids.FILES, record_ids.check_folder)
    return archived
