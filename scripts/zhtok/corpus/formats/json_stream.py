"""JSON arrays and indented JSON of any size, a record at a time."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain
from typing import Any

import ijson

from zhtok.config import MIB
from zhtok.config.sources import Source
from zhtok.corpus.formats.fields import values_of
from zhtok.corpus.formats.lines import DOCUMENT_LIMIT, utf8_windows, wrong_encoding
from zhtok.corpus.formats.parse import Fault, Row
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError

DEEPEST = 200  # as in JSON lines
MOST_VALUES = 4_000_000  # in a record: each takes far more memory than its bytes
_DEPTH_STEPS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# The parser would turn half a surrogate pair into "?", so a mark passes through it instead.
_HALF_PAIR = re.compile(rb"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_HALF_PAIR_MARK = "\uffffhalf a pair\uffff"
_UNFINISHED_ESCAPE = re.compile(rb"\\+(ud[89ab]\w\w\\?)?(u\w{0,3})?\Z", re.IGNORECASE)


def _marked(windows: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for window in chain(windows, [b""]):
        data = rest + window
        unfinished = window and _UNFINISHED_ESCAPE.search(data, max(0, len(data) - 256))
        data, rest = (data[: unfinished.start()], unfinished[0]) if unfinished else (data, b"")
        if b"\\ud" in data or b"\\uD" in data:
            data = _HALF_PAIR.sub(lambda found: found[1] or _HALF_PAIR_MARK.encode(), data)
        if data:
            yield data


def _records(file: InputFile, source: Source) -> Iterator[Any]:
    """Each element of a top-level array, and each other top-level value."""
    events, builder = ijson.sendable_list(), ijson.ObjectBuilder()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    depth = size = count = 0
    is_in_array, is_first, line, held = False, True, 1, [b""]
    try:
        for window in chain(_marked(utf8_windows(file, source, MIB // 4)), [b""]):
            # The parser reads an unfinished string again at each call, so it gets more at a time.
            held.append(window)
            if (
                window
                and 4 * (waiting := sum(map(len, held))) < size
                and size + waiting <= DOCUMENT_LIMIT
            ):
                continue
            data, held = b"".join(held), []
            data = data.removeprefix(BOM_UTF8) if is_first else data
            is_first = False
            size += len(data)
            if data:
                parser.send(data)
            if not window:
                parser.close()
            for event, value in events:
                if not depth and event == ("end_array" if is_in_array else "start_array"):
                    is_in_array = not is_in_array
                    continue
                builder.event(event, value)
                depth, count = depth + _DEPTH_STEPS.get(event, 0), count + 1
                if not depth:
                    yield builder.value
                    builder, size, count = ijson.ObjectBuilder(), 0, 0
                elif depth > DEEPEST:
                    break
            if depth > DEEPEST or count > MOST_VALUES or size > DOCUMENT_LIMIT:
                raise InputError(
                    f"{file.path}, at or after line {line}: a record is over the limit of "
                    f"{DOCUMENT_LIMIT // MIB} MiB, {MOST_VALUES:,} values or {DEEPEST} levels. "
                    "Save the documents as a top-level array, or as JSON lines."
                )
            events.clear()
            line += data.count(b"\n")
    except (ijson.JSONError, UnicodeDecodeError) as error:
        cause = next(iter(str(error).removeprefix("b'").replace("\\n", "\n").splitlines()), "")
        reason = wrong_encoding(source) if "utf" in cause.lower() else f"not valid JSON ({cause})"
        raise InputError(f"{file.path}, at or after line {line}: {reason}.") from None


def json_rows(file: InputFile, source: Source) -> Iterator[Row]:
    for number, record in enumerate(_records(file, source), 1):
        try:
            is_bare = isinstance(record, str) and not source.label_fields
            values = [record] if is_bare else values_of(record, source)
            if _HALF_PAIR_MARK in "".join(values):
                raise ValueError("the text has half of a surrogate pair, such as a cut emoji")
            yield number, values
        except ValueError as error:
            yield Fault(number, str(error))
