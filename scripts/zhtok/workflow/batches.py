"""Finding and hashing the sources' files, and sharing them out among jobs."""

from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.config import Config, to_json
from zhtok.config.sources import Format, LabelledSource, Source
from zhtok.corpus.discover import FileGroup, find_files, group_files, in_job_sized_groups
from zhtok.corpus.input_file import InputFile
from zhtok.corpus.listing import listing_files
from zhtok.corpus.spans import has_plain_lines, split_group
from zhtok.files import digest_of, json_bytes
from zhtok.workflow.digests import DigestCache

_DEMO_FILE_BYTES = 4_000_000


@dataclass(frozen=True)
class Batch:
    """Files of one source that one job reads."""

    name: str
    text_size: int  # in bytes, roughly
    digest: str  # of its listing
    eval_only: bool

    @property
    def source(self) -> int:
        """The source's place in its list."""
        return int(self.name.partition("-")[0])


@dataclass(frozen=True)
class Part:
    """What one job segments or encodes: some small batches, or a share of a large one."""

    batches: list[Batch]
    share: tuple[int, int]  # (2, 3) is the last of every three pieces
    text_size: int


def with_demo(config: Config) -> Config:
    def path(name: str) -> str:
        return str(layout.DEMO / name)

    return replace(
        config,
        corpus=tuple(Source(name=name, path=path(f"{name}.txt")) for name in ("news", "reviews")),
        gold=config.gold or (Source(name="news", path=path("gold.txt")),),
        labelled=config.labelled or (LabelledSource(name="reviews", path=path("labelled.jsonl")),),
    )


def _find_groups(
    number: int, source: Source, role: str, config: Config, digests: DigestCache
) -> tuple[list[FileGroup], list[str]]:
    """A source's files with their digests, large ones in spans; and the names of those not read."""
    if (path := Path(source.path)).parent == layout.DEMO:  # a job makes it
        form: Format = "jsonl" if path.suffix == ".jsonl" else "text"
        return group_files(number, source, [InputFile(path, path.name, form, _DEMO_FILE_BYTES)]), []
    files, unread = find_files(source, role)
    is_shared_out = role in ("corpus", "logs")  # one job reads all of any other role's source
    large = [file for file in files if is_shared_out and file.size > config.job_bytes]
    with_lines = [file.path for file in large if has_plain_lines(file, source)]
    marks = digests.marks_of(with_lines, config.piece_bytes)
    found = zip(files, digests.of_all([file.path for file in files]), strict=True)
    groups = group_files(number, source, [replace(file, sha256=digest) for file, digest in found])
    if large:
        split = (split_group(g, marks.get(g.files[0].path), config.job_bytes) for g in groups)
        groups = [group for parts in split for group in parts]
    return groups, unread


def list_sources(
    folder: Path, sources: tuple[Source, ...], role: str, config: Config, digests: DigestCache
) -> dict[Path, bytes]:
    """The contents of `folder`: a listing for each batch, `batches.json` and `files.json`."""
    contents: dict[Path, bytes] = {}
    batches, inventory = [], dict[str, Any]()
    for number, source in enumerate(sources):
        found, unread = _find_groups(number, source, role, config, digests)
        files = {file.name: file.sha256 for group in found for file in group.files}
        inventory[source.name] = {"files": files, "not_read": unread}
        for index, groups in enumerate(in_job_sized_groups(found, config.job_bytes)):
            listing, size = folder / f"{number}-{index}.json", sum(g.text_size for g in groups)
            contents |= listing_files(listing, groups)
            batches.append(
                Batch(listing.stem, size, digest_of(contents[listing]), source.eval_only)
            )
    batches.sort(key=lambda batch: batch.eval_only)
    contents[folder / "batches.json"] = json_bytes(to_json(batches))
    return contents | {folder / "files.json": json_bytes(inventory)}


def parts_of(batches: list[Batch], job_bytes: int) -> dict[str, Part]:
    """Evaluation-only text has parts of its own, so that adding some retrains nothing."""
    parts = {}
    for _, alike in groupby(batches, lambda batch: batch.eval_only):
        for members in in_job_sized_groups(alike, job_bytes):
            size = sum(batch.text_size for batch in members)
            for index in range(count := max(1, -(-size // job_bytes))):
                parts[f"{members[0].name}.{index}"] = Part(members, (index, count), size // count)
    return parts
