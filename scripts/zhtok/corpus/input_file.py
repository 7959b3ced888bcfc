"""A file of a source, or the part of one that a job reads."""

import glob
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from zhtok.config.sources import Format

COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
# With `document: file`, a folder that has such files is read as source code.
CODE_ENDINGS = (
    ".c", ".cc", ".cpp", ".cs", ".css", ".cu", ".cxx", ".dart", ".go", ".h", ".hpp", ".hs", ".java",
    ".jl", ".js", ".jsx", ".kt", ".lua", ".m", ".php", ".pl", ".py", ".pyi", ".r", ".rb", ".rs",
    ".scala", ".sh", ".sql", ".swift", ".ts", ".tsx", ".vue", ".zig",
)  # fmt: skip


@dataclass(frozen=True)
class Span:
    """Bytes of a file. Of a Parquet file, the row groups that fall there if all are alike."""

    start: int
    end: int
    first_line: int = 1
    first_piece: int = 0


@dataclass(frozen=True)
class InputFile:
    path: Path = field(repr=False)
    name: str  # relative to the source
    format: Format
    size: int
    sha256: str = ""
    mtime_ns: int | None = field(default=None, repr=False)  # None: a job is yet to make it
    span: Span | None = None  # None: all of it

    @property
    def text_size(self) -> int:
        """A guess at the size when unpacked, for sizing jobs."""
        is_packed = self.format == "parquet" or self.name.lower().endswith(COMPRESSED)
        size = self.span.end - self.span.start if self.span else self.size
        return size * (3 if is_packed else 1)


def how_to_read(unread: list[str]) -> str:
    if any(name.lower().endswith(CODE_ENDINGS) for name in unread):
        return "To read source code, give its folder a source of its own with `document: file`."
    return "A source with a `format:` reads files of any ending."


def root_of(pattern: str) -> Path:
    """The folder that a source's file names are relative to."""
    path = Path(pattern).expanduser()
    if path.exists():
        return path if path.is_dir() else path.parent
    return Path(*takewhile(lambda part: not glob.has_magic(part), path.parts[:-1]))
