"""A listing names the files of one batch by their SHA-256, so it changes just when they do.

Where the files are and when they were last touched is kept beside it, and is no reason to rerun.
"""

import json
from pathlib import Path

from zhtok.config import from_json, to_json
from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.input_file import InputFile
from zhtok.files import json_bytes, read_json


def _places(listing: Path) -> Path:
    return listing.with_suffix(".places.json")


def listing_files(listing: Path, groups: list[FileGroup]) -> dict[Path, bytes]:
    """The contents of a listing and of its places."""
    places = [[(str(file.path), file.mtime_ns) for file in each.files] for each in groups]
    return {
        listing: json_bytes(to_json(groups)),
        _places(listing): json.dumps(
            [groups[0].source.path, places]
        ).encode(),  # any bytes as a name
    }


def read_listing(listing: Path, source_type: type[Source] = Source) -> list[FileGroup]:
    source_path, places = read_json(_places(listing))
    groups = []
    for group, found in zip(read_json(listing), places, strict=True):
        files = tuple(
            from_json(InputFile, file | {"path": Path(path), "mtime_ns": mtime_ns})
            for file, (path, mtime_ns) in zip(group["files"], found, strict=True)
        )
        source = from_json(source_type, group["source"] | {"path": source_path})
        groups.append(FileGroup(source, group["stem"], files))
    return groups
