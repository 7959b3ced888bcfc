"""Planning what is read: each source's files, with their digests."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.config import Config, Format, LabelledSource, Source
from zhtok.corpus.discover import (
    ALL_FORMATS,
    CORPUS_FORMATS,
    LABELLED_FORMATS,
    FileGroup,
    InputFile,
    find_files,
    group_files,
    root_of,
)
from zhtok.errors import InputError
from zhtok.files import read_json
from zhtok.workflow.digests import DigestCache

_DEMO_FILE_BYTES = 4_000_000


@dataclass
class Inputs:
    groups: list[FileGroup] = field(default_factory=list)
    listing: dict[str, Any] = field(default_factory=dict)  # for the manifest
    unread: list[str] = field(default_factory=list)


def with_demo(config: Config) -> Config:
    def path(name: str) -> str:
        return str(layout.DEMO / name)

    return replace(
        config,
        corpus=tuple(Source(name=name, path=path(f"{name}.txt")) for name in ("news", "reviews")),
        gold=config.gold or (Source(name="news", path=path("gold.txt")),),
        labelled=config.labelled or (LabelledSource(name="reviews", path=path("labelled.jsonl")),),
    )


def check_demo_replaces_nothing() -> None:
    """A forgotten `--config` must not put the demo's shards where a trainer reads."""
    sources = read_json(layout.MANIFEST)["config"]["corpus"] if layout.MANIFEST.exists() else []
    if own := [each["path"] for each in sources if Path(each["path"]).parent != layout.DEMO]:
        raise InputError(
            f"No corpus is set, and the demo would replace the results of {own[0]}. Give the "
            "config of that run again, or run the demo elsewhere with `--directory demo`."
        )


def find_inputs(
    sources: tuple[Source, ...], digests: DigestCache, formats: dict[str, Format]
) -> Inputs:
    inputs = Inputs()
    for number, source in enumerate(sources):
        unread: list[str] = []
        if (path := Path(source.path)).parent == layout.DEMO:  # a job makes it
            files = [InputFile(path, path.name, formats[path.suffix], _DEMO_FILE_BYTES)]
        else:
            files, unread = find_files(source, formats)
            found = zip(files, digests.of_all([file.path for file in files]), strict=True)
            files = [replace(file, sha256=digest) for file, digest in found]
        inputs.groups += group_files(number, source, files)
        listed = {file.name: file.sha256 for file in files}
        inputs.listing[source.name] = {"files": listed, "not_read": unread}
        inputs.unread += [str(root_of(source.path) / name) for name in unread]
    return inputs


def find_text_inputs(config: Config, digests: DigestCache) -> dict[str, Inputs]:
    return {
        "corpus": find_inputs(config.corpus or (), digests, CORPUS_FORMATS),
        "gold": find_inputs(config.gold, digests, ALL_FORMATS),
        "labelled": find_inputs(config.labelled, digests, LABELLED_FORMATS),
    }
