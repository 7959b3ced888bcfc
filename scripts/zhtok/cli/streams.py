"""Standard input and output, for the commands that work in a pipe."""

import codecs
import io
import os
import select
import sys
from collections.abc import Iterator

from zhtok.errors import InputError

_BYTES_AT_A_TIME = 1 << 22
_PAUSE = 0.002  # seconds without input, after which its writer may be waiting for the answer


def _arrivals() -> Iterator[bytes]:
    """Large blocks while the input flows, and whatever has come when it pauses."""
    source, parts, size = sys.stdin.fileno(), [], 0
    while part := os.read(source, _BYTES_AT_A_TIME):
        parts.append(part)
        size += len(part)
        if size >= _BYTES_AT_A_TIME or not select.select([source], [], [], _PAUSE)[0]:
            yield b"".join(parts)
            parts, size = [], 0
    yield b"".join(parts)


def _whole_lines() -> Iterator[str]:
    utf8 = codecs.getincrementaldecoder("utf-8-sig")("surrogateescape")
    decoder, begun = io.IncrementalNewlineDecoder(utf8, translate=True), list[str]()
    for text in map(decoder.decode, _arrivals()):
        if cut := text.rfind("\n") + 1:
            yield "".join([*begun, text[:cut]])
            begun = []
        begun.append(text[cut:])
    if rest := "".join([*begun, decoder.decode(b"", final=True)]):
        yield rest.removesuffix("\n") + "\n"


def input_blocks() -> Iterator[tuple[int, int, str]]:
    """Whole lines as they arrive: the first one's number, their count, and their text."""
    number = 1
    for text in _whole_lines():
        try:
            text.isascii() or text.encode("utf-16")
        except UnicodeEncodeError as error:
            line = number + text.count("\n", 0, error.start)
            raise InputError(
                f"standard input, line {line}: not valid UTF-8. Convert it with iconv."
            ) from None
        yield number, (count := text.count("\n")), text
        number += count


def write(content: bytes | memoryview) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()
