"""`zhtok peek`: how each source will be read, before a run."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from zhtok.config.sources import Source
from zhtok.config.validate import validate_config
from zhtok.corpus.discover import find_files
from zhtok.corpus.formats.blocks import as_read, blocks_of
from zhtok.corpus.formats.parse import parse
from zhtok.corpus.input_file import InputFile, how_to_read
from zhtok.errors import InputError

_DOCUMENTS, _CHARACTERS = 3, 70
_FILES_CHECKED = 100  # of each format, for a fault at their start such as another encoding
# The formats that have no fields. In text, the source says what a document is.
_UNITS = {"text": "", "wikiextractor": "<doc>", "conllu": "line", "tagged": "line", "bmes": "line"}


def _documents(files: list[InputFile], source: Source) -> Iterator[str]:
    for file in files:
        for block in blocks_of(file, source, 1 << 12):
            for text, *label in zip(*parse(block, source).columns, strict=True):
                if text.strip():
                    shown = json.dumps(text[:_CHARACTERS], ensure_ascii=False) + "…" * (
                        len(text) > _CHARACTERS
                    )
                    label = label or [file.name.partition("/")[0]] * hasattr(source, "label_from")
                    yield shown + "".join(
                        f"  label: {json.dumps(each, ensure_ascii=False)}" for each in label
                    )


def _show_format(files: list[InputFile], source: Source) -> None:
    read_as = as_read(files[0], source).format
    if read_as in _UNITS:
        how = f"a document per {_UNITS[read_as] or source.document}"
    else:
        how = f"fields {', '.join(source.fields)}"
    count, size = len(files), sum(file.size for file in files) / 1e6
    print(f"  {count:,} file{'s' * (count > 1)} of {read_as}, {size:,.1f} MB, {how}")
    for document in islice(_documents(files, source), _DOCUMENTS):
        print(f"    {document}")
    for file in files[1:_FILES_CHECKED]:
        next(_documents([file], source), None)


@contextmanager
def _noting(errors: list[InputError]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"  stops: {error}")
        errors.append(error)


def _show(role: str, source: Source, errors: list[InputError]) -> None:
    files, unread = find_files(source, role)
    for form in dict.fromkeys(file.format for file in files):
        with _noting(errors):
            _show_format([file for file in files if file.format == form], source)
    if unread:
        more = f", and {len(unread) - 5:,} more" if len(unread) > 5 else ""
        print(f"  not read: {', '.join(unread[:5])}{more}. {how_to_read(unread)}")


def peek(paths: list[str], configfile: Path, **keys: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a GBK terminal has no emoji
    given = {key: value for key, value in keys.items() if value}
    if paths:
        raw = {"corpus": [{"path": path} | given for path in paths]}
    elif given:
        raise InputError(f"--{next(iter(given)).replace('_', '-')} needs a file or folder to read.")
    elif configfile.exists():
        try:
            raw = yaml.safe_load(configfile.read_bytes()) or {}
        except yaml.YAMLError as error:
            raise InputError(f"{configfile}: {error}") from None
    else:
        raise InputError(f"Name a file or folder, or a --configfile. There is no {configfile}.")
    config, errors = validate_config(raw), list[InputError]()
    roles = ("corpus", "gold", "labelled")
    sources = [(role, source) for role in roles for source in getattr(config, role) or ()]
    if not sources:
        raise InputError(f"{configfile} has no `corpus`. Add one, or name a file or folder.")
    for role, source in sources:
        print(f"{source.name}: {source.path} ({role}, {source.encoding})")
        with _noting(errors):
            _show(role, source, errors)
    if errors:
        sys.exit(1)
