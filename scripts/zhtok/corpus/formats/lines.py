"""Any compression and encoding, as blocks of whole UTF-8 lines that end in LF."""

import codecs
import io
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from zhtok.config import MIB
from zhtok.config.sources import Source
from zhtok.corpus.formats.checks import HEAD, check_head
from zhtok.corpus.formats.compressed import open_unpacked
from zhtok.corpus.input_file import InputFile, Span
from zhtok.corpus.spans import end_of_lines
from zhtok.errors import InputError

DOCUMENT_LIMIT = 256 * MIB
UNDECODED = re.compile("[\udc80-\udcff]")
_LINE_END = re.compile(b"[\r\n]")
_ARCHIVE = re.compile(rb"PK\x03\x04|.{257}ustar(  )?\x00", re.DOTALL)
# Bytes that do not decode stay invalid in UTF-8, so the line that holds them can be named.
codecs.register_error("keep-invalid", lambda error: ("\udcff", getattr(error, "end", 0)))


def too_long(file: InputFile, line: int) -> InputError:
    return InputError(
        f"{file.path}, line {line}: a document is over the limit of {DOCUMENT_LIMIT // MIB} MiB. "
        "Split it into smaller documents."
    )


def wrong_encoding(source: Source) -> str:
    return (
        f"not valid {source.encoding}. Name the file's encoding in its source: "
        "`encoding: gb18030` for GBK and GB2312, `encoding: big5` for Big5 (or cp950 from Windows, "
        "big5hkscs from Hong Kong), `encoding: utf-16` for what Windows calls Unicode, or "
        "`encoding: utf-8`. It holds for all of a source's files, so give each encoding a source "
        "of its own"
    )


def _is_unmarked_utf16(data: bytes) -> bool:
    """Such text can pass for UTF-8, but has a zero byte beside its line ends."""
    return b"\0" in data and 2 * (data.count(b"\n\0") + data.count(b"\0\n")) > data.count(b"\n")


def _decoded(file: InputFile, source: Source, size: int) -> Generator[bytes, None, None]:
    """UTF-8 passes as it is, which leaves the cost of decoding it to parallel workers."""
    with open_unpacked(file.path) as stream:
        if source.is_utf8:
            yield from iter(lambda: stream.read(size), b"")
        else:
            text = io.TextIOWrapper(stream, source.encoding, "keep-invalid")
            yield from iter(lambda: text.read(size).encode(errors="surrogatepass"), b"")


def _span_windows(path: Path, span: Span, size: int) -> Iterator[bytes]:
    """They end where those of the whole file do, so that the blocks are the same."""
    with path.open("rb") as file:
        file.seek(span.start)
        ends = range(span.start - span.start % size + size, span.end, size)
        yield from (file.read(end - file.tell()) for end in (*ends, span.end))


def _checked(head: bytes, file: InputFile, source: Source) -> None:
    if _ARCHIVE.match(head):
        raise InputError(
            f"{file.path}: is a tar or zip archive, or an Office file. "
            "Unpack it, or save it as text or CSV."
        )
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or _is_unmarked_utf16(head):
        raise InputError(f"{file.path}, line 1: {wrong_encoding(source)}.")
    if source.checks:
        check_head(head, file, source)


def head_of(file: InputFile, source: Source) -> bytes:
    """The first bytes, as UTF-8."""
    windows = utf8_windows(replace(file, span=None), source, HEAD)
    return next(windows, b"").removeprefix(codecs.BOM_UTF8)


def utf8_windows(file: InputFile, source: Source, size: int) -> Iterator[bytes]:
    try:
        with closing(_decoded(file, source, HEAD)) as start:
            _checked(next(start, b"").removeprefix(codecs.BOM_UTF8), file, source)
        if file.span:
            yield from _span_windows(file.path, file.span, size)
        else:
            yield from _decoded(file, source, size)
    except (InputError, MemoryError):
        raise
    except UnicodeError as error:
        hint = "For UTF-16 without a byte order mark, use `encoding: utf-16-le`"
        raise InputError(f"{file.path}, line 1: {error}. {hint}.") from error
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(
            f"{file.path}: cannot be read to its end ({error}). "
            "If it is truncated or damaged, fetch it again."
        ) from error


def _whole_lines(windows: Iterator[bytes], size: int) -> Iterator[bytes | None]:
    """The lines that end in each window. None stands for a line that is over the limit."""
    begun: list[bytes] = []
    begun_size = 0
    for window in windows:
        cut = end_of_lines(window)
        first_end = _LINE_END.search(window) if cut else None
        if begun_size + (first_end.start() if first_end else len(window)) > DOCUMENT_LIMIT:
            yield None
        if cut and len(window) >= size:
            yield b"".join([*begun, memoryview(window)[:cut]])
            begun, begun_size, window = [], 0, window[cut:]
        begun.append(window)
        begun_size += len(window)
    if begun_size:
        yield b"".join(begun)


def line_blocks(file: InputFile, source: Source, size: int) -> Iterator[tuple[int, bytes]]:
    """Blocks of about `size` bytes, each with its first line's number."""
    line = file.span.first_line if file.span else 1
    for data in _whole_lines(utf8_windows(file, source, size), size):
        if data is None:
            raise too_long(file, line)
        if line == 1:
            data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        yield line, data
        line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def text_lines(file: InputFile, source: Source) -> Iterator[str]:
    """Each with its line end. Bytes that do not decode match UNDECODED."""
    for _, data in line_blocks(file, source, MIB):
        text = data.decode(errors="surrogateescape").removesuffix("\n")
        yield from (line + "\n" for line in text.split("\n"))
