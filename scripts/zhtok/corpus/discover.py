"""Which files a source names, and how they are grouped into shards and jobs."""

import glob
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from zhtok import layout
from zhtok.config import MIB
from zhtok.config.sources import Format, Source
from zhtok.corpus.formats.checks import check_files
from zhtok.corpus.input_file import CODE_ENDINGS, COMPRESSED, InputFile, root_of
from zhtok.errors import InputError

_TABLE_FORMATS: dict[str, Format] = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".csv": "csv", ".tsv": "tsv",
    ".parquet": "parquet", ".arrow": "arrow", ".feather": "arrow",
}  # fmt: skip
_CORPUS_FORMATS: dict[str, Format] = {
    **dict.fromkeys((".txt", ".text", ".md"), "text"),
    **_TABLE_FORMATS,
}
_ALL_FORMATS: dict[str, Format] = {**_CORPUS_FORMATS, ".conllu": "conllu"}
_LOG_FORMATS: dict[str, Format] = dict.fromkeys((".csv", ".tsv", ".txt", ".log", ""), "text")
_FORMATS_BY_ROLE = {
    "corpus": _CORPUS_FORMATS,
    "gold": _ALL_FORMATS,
    "labelled": _TABLE_FORMATS,
    "logs": _LOG_FORMATS,
    "common": _LOG_FORMATS,
}
_CODE_FORMATS: dict[str, Format] = dict.fromkeys(
    [*CODE_ENDINGS, ".md", ".rst", ".txt", ".text"], "text"
)
_WITHOUT_ENDING: dict[Format, tuple[Format, ...]] = {
    "text": ("wikiextractor",),
    "conllu": ("tagged", "bmes"),
}
# Files that describe a data set, and `datasets`' cache of its own results.
_ABOUT_DATA = re.compile(
    r"(?i)(readme|licen[cs]e|changelog|contributing)\b.*\.md|dataset_(infos?|dict)\.json|cache-\w+\.arrow"
)
OWN_FOLDERS = (layout.RESULTS, layout.WORK, layout.ARCHIVE)
# A file has shards of its own, so that adding one leaves the others' untouched. Only where a
# source has many small files do they share.
SMALL_FILE, FILES_BEFORE_SHARING, MEAN_FILES_SHARING = MIB, 64, 512
_LONGEST_STEM = 160  # bytes


class _HasText(Protocol):
    @property
    def text_size(self) -> int: ...


Sized = TypeVar("Sized", bound=_HasText)


@dataclass(frozen=True)
class FileGroup:
    """Files that are read as one stream of pieces. Stems sort in corpus order."""

    source: Source
    stem: str
    files: tuple[InputFile, ...]

    @property
    def text_size(self) -> int:
        return sum(file.text_size for file in self.files)


def _is_inside(path: Path, prefixes: tuple[str, ...]) -> bool:
    return f"{os.path.abspath(path)}/".startswith(prefixes)


def _walk(
    path: Path, own: tuple[str, ...], visited: set[object], passed_over: list[Path]
) -> Iterator[Path]:
    """Each file at or below `path` once, in path order, following links. `own` is left out."""
    if _is_inside(path, own):
        return
    stat = path.stat()
    if (stat.st_dev, stat.st_ino) in visited or not (path.is_dir() or path.is_file()):
        passed_over.append(path)
        return
    visited.add((stat.st_dev, stat.st_ino))
    if path.is_file():
        yield path
        return
    for name in sorted(os.listdir(path)):
        if name.startswith((".", "~$")):  # hidden files, and Excel's locks
            passed_over.append(path / name)
        else:
            yield from _walk(path / name, own, visited, passed_over)


def _format_of(path: Path, formats: dict[str, Format]) -> Format | None:
    name = Path(path.name.lower())
    return formats.get((name.with_suffix("") if name.suffix in COMPRESSED else name).suffix)


def _outermost(paths: Iterable[Path]) -> Iterator[Path]:
    """In order. `**` matches a folder and then all that is in it."""
    last = None
    for path in sorted(paths):
        if not (last and path.is_relative_to(last)):
            yield (last := path)


def _describes_data(path: Path) -> bool:
    is_state = path.name == "state.json" and path.with_name("dataset_info.json").exists()
    return is_state or bool(_ABOUT_DATA.fullmatch(path.name))


def find_files(source: Source, role: str = "corpus") -> tuple[list[InputFile], list[str]]:
    """The files to read, in order, and the names of those that are not read."""
    has_class_folders = role == "labelled" and not source.label_fields
    formats = _FORMATS_BY_ROLE[role] | (_CORPUS_FORMATS if has_class_folders else {})
    allowed = [
        each
        for form in dict.fromkeys(formats.values())
        for each in (form, *_WITHOUT_ENDING.get(form, ()))
    ]
    given, root = Path(source.path).expanduser(), root_of(source.path)
    matches = [given] if given.exists() else map(Path, glob.glob(str(given), recursive=True))
    own = tuple(f"{folder.absolute()}/" for folder in OWN_FOLDERS)
    if _is_inside(root, own):
        raise InputError(f"{source.path}: runs write to this folder. Keep input somewhere else.")
    chosen = source.format
    if given.is_file():
        chosen = chosen or _format_of(given, _ALL_FORMATS | formats) or "text"
    if chosen and chosen not in allowed:
        raise InputError(
            f"{source.path}: this source cannot be {chosen}. Give it a `format:` of "
            f"{', '.join(allowed)}, or name another file."
        )
    visited: set[object] = set()
    files: list[InputFile] = []
    passed_over: list[Path] = []

    def name_of(path: Path) -> str:
        return os.fsencode(path.relative_to(root)).decode(errors="backslashreplace")

    paths = [
        path for match in _outermost(matches) for path in _walk(match, own, visited, passed_over)
    ]
    is_whole = role == "corpus" and source.document == "file"
    if is_code := is_whole and any(path.suffix.lower() in CODE_ENDINGS for path in paths):
        formats = _CODE_FORMATS  # its .json and .csv files are settings and fixtures, not a corpus
    for path in paths:
        is_aside = path != given and not is_code and _describes_data(path)
        if not is_aside and (form := chosen or _format_of(path, formats)):
            stat = path.stat()
            files.append(InputFile(path, name_of(path), form, stat.st_size, "", stat.st_mtime_ns))
        else:
            passed_over.append(path)
    unread = sorted({name_of(path) for path in passed_over} - {file.name for file in files})
    if not files and unread:
        raise InputError(
            f"{source.path}: no file has a known ending ({', '.join(formats)}). It holds "
            f"{', '.join(unread[:5])}. To read them, add a `format:` to the source, as in "
            f"`format: {'wikiextractor' if 'wiki_' in unread[0] else allowed[0]}`."
            + " For source code, add `document: file` instead."
            * (role == "corpus" and any(Path(name).suffix in CODE_ENDINGS for name in unread))
            + " For a folder of text files for each class, add `label_from: folder`."
            * (role == "labelled" and not has_class_folders)
        )
    if not files:
        raise InputError(f"{source.path}: no file matches. Paths start from {Path.cwd()}.")
    check_files(source, files)
    return files, unread


def _stems(number: int, names: Iterable[str]) -> Iterator[str]:
    """Safe file names that sort as the paths do: `+` for `/`, and `,20` for a space."""
    cut_short: Counter[str] = Counter()
    for name in names:
        stem = re.sub(r"[\x00-,]", lambda match: f",{ord(match[0]):02x}", name).replace("/", "+")
        if len(stem.encode()) > _LONGEST_STEM:
            start = stem.encode()[:_LONGEST_STEM].decode(errors="ignore")
            cut_short[start] += 1
            stem = f"{start}~{cut_short[start]:06d}"
        yield f"{number:03d}-{stem}"


def group_files(number: int, source: Source, files: list[InputFile]) -> list[FileGroup]:
    groups: list[list[InputFile]] = []
    is_open = False
    for index, file in enumerate(files):
        shares = index >= FILES_BEFORE_SHARING and file.size < SMALL_FILE
        if not (shares and is_open):
            groups.append([])
        groups[-1].append(file)
        # Names decide where a group ends, so a new file changes only the group that it joins.
        is_open = shares and zlib.crc32(file.name.encode()) % MEAN_FILES_SHARING != 0
    stems = _stems(number, (group[0].name for group in groups))
    return [
        FileGroup(source, stem, tuple(group)) for stem, group in zip(stems, groups, strict=True)
    ]


def in_job_sized_groups(items: Iterable[Sized], job_bytes: int) -> list[list[Sized]]:
    """A job's worth at a time."""
    jobs: list[list[Sized]] = []
    size = 0
    for item in items:
        if not jobs or size + item.text_size > job_bytes:
            jobs.append([])
            size = 0
        jobs[-1].append(item)
        size += item.text_size
    return jobs
