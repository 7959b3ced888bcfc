"""Files of logs as pieces, and what becomes of their bad rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from zhtok.clicklogs.parser import Chunk, LogParser
from zhtok.config.sources import Source
from zhtok.corpus.discover import FileGroup
from zhtok.corpus.formats.blocks import pieces_of
from zhtok.corpus.formats.checks import check_most_is_kept
from zhtok.corpus.formats.parse import Block, Fault, refusal
from zhtok.corpus.input_file import InputFile


@dataclass
class LogPiece:
    source: Source
    name: str
    blocks: list[Block]

    @property
    def identity(self) -> tuple[object, ...]:
        source = replace(self.source, name="", eval_only=False)
        return source, [block.identity for block in self.blocks]

    def chunks(self, parser: LogParser) -> Iterator[tuple[InputFile, Chunk]]:
        for block in self.blocks:
            assert isinstance(block.content, bytes)
            for chunk in parser.parse(block.content, block.first_line):
                yield block.file, chunk


def log_pieces(groups: list[FileGroup], piece_bytes: int) -> Iterator[LogPiece]:
    for group in groups:
        for name, blocks in pieces_of(group, piece_bytes):
            yield LogPiece(group.source, name, blocks)


class RejectedRows:
    """A bad row is an error unless the source skips them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._rows: list[tuple[str, int, str]] = []
        self._file_counts: list[tuple[str, int, int]] = []

    def note(self, file: InputFile, good: int, faults: list[Fault]) -> None:
        if faults and not self._source.skip_bad:
            raise refusal(file, faults[0])
        self._rows += [(file.name, *fault) for fault in faults]
        self._file_counts.append((file.name, good, len(faults)))

    def extend(self, account: Mapping[str, Any]) -> None:
        self._rows += account["rejected"]
        self._file_counts += account["file_counts"]

    def account(self) -> dict[str, Any]:
        return {"rejected": self._rows, "file_counts": self._file_counts}


def check_pieces(groups: list[FileGroup], accounts: Iterable[Mapping[str, Any]]) -> None:
    counts = (row for account in accounts for row in account["file_counts"])
    check_most_is_kept(groups[0].source, counts, (group.files[0] for group in groups))
