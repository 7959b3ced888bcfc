"""Any compression and encoding, as blocks of whole UTF-8 lines that end in LF."""

import codecs
import io
from collections.abc import Iterator

import numpy as np
from xopen import xopen

from zhtok.config import MIB, Source
from zhtok.corpus.discover import InputFile
from zhtok.errors import InputError

DOCUMENT_LIMIT = 256 * MIB
# Bytes that do not decode stay invalid in UTF-8, so the line that holds them can be named.
codecs.register_error("keep-invalid", lambda error: ("\udcff", getattr(error, "end", 0)))


def too_long(file: InputFile, line: int) -> InputError:
    return InputError(
        f"{file.path}, line {line}: a document is over the limit of {DOCUMENT_LIMIT // MIB} MiB. "
        "Split it into smaller documents."
    )


def wrong_encoding(source: Source) -> str:
    return (
        f"not valid {source.encoding}. Name the file's encoding in its source, as in "
        f"`{{path: {source.path}, encoding: gb18030}}`: `encoding: gb18030` for GBK and GB2312, "
        "`encoding: big5` for Big5, `encoding: utf-16` for what Windows calls Unicode"
    )


def _is_unmarked_utf16(data: bytes) -> bool:
    """Such text can pass for UTF-8, but has a zero byte beside its line ends."""
    return b"\0" in data and 2 * (data.count(b"\n\0") + data.count(b"\0\n")) > data.count(b"\n")


def line_blocks(file: InputFile, source: Source, size: int) -> Iterator[tuple[int, bytes]]:
    """Blocks of at least `size` bytes, but for the last, each with its first line's number."""
    is_utf8 = codecs.lookup(source.encoding).name in ("utf-8", "utf-8-sig")
    # Latin-1 passes bytes through, which leaves the cost of decoding to parallel workers.
    read_as, pass_as = ("latin-1", "latin-1") if is_utf8 else (source.encoding, "utf-8")
    line = 1
    try:
        with io.TextIOWrapper(xopen(file.path, "rb", threads=0), read_as, "keep-invalid") as stream:
            while text := stream.read(size):
                if not text.endswith("\n"):
                    room = DOCUMENT_LIMIT - (len(text) - text.rfind("\n") - 1)
                    rest = stream.readline(max(room + 1, 0))
                    if len(rest) - rest.endswith("\n") > room:
                        raise too_long(file, line + text.count("\n"))
                    text += rest
                data = text.encode(pass_as, "surrogatepass")
                if line == 1:
                    data = data.removeprefix(codecs.BOM_UTF8)
                    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or _is_unmarked_utf16(data):
                        raise InputError(f"{file.path}, line 1: {wrong_encoding(source)}.")
                yield line, data
                line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    except (InputError, MemoryError):
        raise
    except UnicodeError as error:
        hint = "For UTF-16 without a byte order mark, use `encoding: utf-16-le`"
        raise InputError(f"{file.path}, line {line}: {error}. {hint}.") from error
    except Exception as error:  # each decompressor has errors of its own
        raise InputError(
            f"{file.path}, at or after line {line}: cannot be read to its end ({error}). "
            "If it is truncated or damaged, fetch it again."
        ) from error
