"""Keeping every vocabulary that a run may replace, since a model may have been trained on it."""

from zhtok import layout
from zhtok.arms.vocabulary import HUGGINGFACE_FILES, OWN_FILES, read_vocabulary
from zhtok.files import read_json, write_bytes


def archive_vocabularies() -> dict[str, str]:
    """Returns each arm's digest, which names its folder in the archive."""
    archived = {}
    for header in sorted(layout.VOCAB.glob("*/arm.json")):
        try:
            target = layout.ARCHIVE / read_json(header)["digest"]
            files = map(header.with_name, OWN_FILES + HUGGINGFACE_FILES)
            if new := [
                path for path in files if path.exists() and not (target / path.name).exists()
            ]:
                read_vocabulary(header.parent)
        except (ValueError, KeyError):
            continue  # a killed job's half-written folder, which no shard was made with
        for path in new:
            write_bytes(target / path.name, path.read_bytes())
        archived[header.parent.name] = target.name
    return archived
