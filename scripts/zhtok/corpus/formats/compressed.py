"""Opening a file that may be compressed."""

import bz2
import io
import lzma
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from xopen import xopen

_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\xfd7zXZ\0": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
    b"BZh": bz2.BZ2Decompressor,
}


class _AllStreams(io.RawIOBase):
    """Python's own xz and bz2 readers stop in silence at padding, or at a damaged later stream."""

    def __init__(self, path: Path, new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new, self._stream = path.open("rb"), new_decompressor, new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._stream.eof:
                packed = self._stream.unused_data.lstrip(b"\0")
                while not packed and (more := self._file.read(1 << 16)):
                    packed = more.lstrip(b"\0")
                if not packed:
                    return 0
                self._stream = self._new()
            elif self._stream.needs_input and not (packed := self._file.read(1 << 16)):
                raise EOFError("it ends inside a stream")
            if data := self._stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def open_unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        start = file.read(8)
    for magic, new_decompressor in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return io.BufferedReader(_AllStreams(path, new_decompressor))
    return xopen(path, "rb", threads=0)
