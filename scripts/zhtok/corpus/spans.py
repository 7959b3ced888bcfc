"""Sharing out one large file among jobs. This needs only the standard library."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.checks import HEAD, are_json_lines
from zhtok.corpus.input_file import InputFile, Span

Mark = tuple[int, int]  # where a piece starts: its byte, and the number of its line
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh|\xfd7zXZ\0|\x28\xb5\x2f\xfd")
# Hub data sets have Parquet files of about a job's size, which are best left whole.
_JOBS_BEFORE_SHARING_PARQUET = 4


def is_full(filled: int, piece_bytes: int) -> bool:
    """Whether blocks of so many bytes make a piece. A full block falls a little short, or over."""
    return 2 * filled >= piece_bytes


def end_of_lines(window: bytes) -> int:
    """After the last line end, or 0. A CR at the very end may be half of a CRLF."""
    return max(end := window.rfind(b"\n"), window.rfind(b"\r", end + 1, -1)) + 1


def has_plain_lines(file: InputFile, source: Source) -> bool:
    """Whether reading can begin at any line: a record per line, in UTF-8 that is not compressed."""
    with file.path.open("rb") as opened:
        head = opened.read(HEAD).removeprefix(codecs.BOM_UTF8)
    if not source.is_utf8 or _COMPRESSED.match(head):
        return False
    if file.format in ("json", "wikiextractor"):
        return are_json_lines(head, file)
    return file.format == "jsonl" or (file.format == "text" and source.document == "line")


def survey(path: Path, piece_bytes: int) -> tuple[str, list[Mark]]:
    """The file's SHA-256, and where `blocks.pieces_of` starts its pieces, from one reading."""
    digest, marks = hashlib.sha256(), [(0, 1)]
    offset, line, after_cr = 0, 1, False
    with path.open("rb") as file, ThreadPoolExecutor(1) as hasher:
        # The piece's bytes that its blocks lack: the byte order mark, and the CR of each CRLF.
        lost = len(codecs.BOM_UTF8) * file.peek().startswith(codecs.BOM_UTF8)
        hashed = hasher.submit(digest.update, b"")
        while window := file.read(piece_bytes):
            hashed.result()
            hashed, cut = hasher.submit(digest.update, window), end_of_lines(window)
            if after_cr and window.startswith(b"\n"):
                line, lost = line - 1, lost + 1
            pairs = window.count(b"\r\n") if (has_cr := b"\r" in window) else 0
            line += window.count(b"\n") + (window.count(b"\r", 0, cut) - pairs if has_cr else 0)
            lost += pairs
            is_cut = cut and len(window) == piece_bytes
            if is_cut and is_full(offset + cut - marks[-1][0] - lost, piece_bytes):
                marks.append((offset + cut, line))
                lost = 0
            after_cr = window.endswith(b"\r")
            offset, line = offset + len(window), line + after_cr
    return digest.hexdigest(), [mark for mark in marks if mark[0] < offset]


def _line_spans(marks: list[Mark], size: int, job_bytes: int) -> Iterator[Span]:
    starts, first = [*(start for start, _ in marks), size], 0
    for piece in range(1, len(starts)):
        if piece == len(marks) or starts[piece + 1] - starts[first] > job_bytes:
            yield Span(starts[first], starts[piece], marks[first][1], first)
            first = piece


def split_group(group: FileGroup, marks: list[Mark] | None, job_bytes: int) -> list[FileGroup]:
    """A job's worth at a time, where the format allows. A file with `marks` keeps its pieces."""
    file = group.files[0]
    if len(group.files) == 1 and marks and len(marks) > 1:
        spans = _line_spans(marks, file.size, job_bytes)
        return [replace(group, files=(replace(file, span=span),)) for span in spans]
    is_large = file.size > _JOBS_BEFORE_SHARING_PARQUET * job_bytes
    if len(group.files) == 1 and file.format == "parquet" and is_large:
        count = -(-file.text_size // job_bytes)
        bounds = pairwise(file.size * index // count for index in range(count + 1))
        return [
            FileGroup(group.source, f"{group.stem}+{index:06d}", (replace(file, span=Span(*ends)),))
            for index, ends in enumerate(bounds)
        ]
    return [group]
