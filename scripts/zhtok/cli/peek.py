"""`zhtok peek`: how each source will be read, before a run."""

import io
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from zhtok.config.sources import Source
from zhtok.config.validate import validate_config
from zhtok.corpus.discover import find_files
from zhtok.corpus.formats.blocks import as_read, blocks_of
from zhtok.corpus.formats.parse import parse
from zhtok.corpus.input_file import InputFile
from zhtok.errors import InputError

_DOCUMENTS, _CHARACTERS = 3, 70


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


def _show(role: str, source: Source) -> None:
    files, unread = find_files(source, role)
    for form, count in Counter(file.format for file in files).items():
        own = [file for file in files if file.format == form]
        read_as = as_read(own[0], source).format
        has_fields = read_as not in ("text", "wikiextractor", "conllu", "tagged", "bmes")
        unit = (
            source.document
            if read_as == "text"
            else "<doc>"
            if read_as == "wikiextractor"
            else "line"
        )
        how = f"fields {', '.join(source.fields)}" if has_fields else f"a document a {unit}"
        size = sum(file.size for file in own) / 1e6
        print(f"  {count:,} file{'s' * (count > 1)} of {read_as}, {size:,.1f} MB, {how}")
        for document in islice(_documents(own, source), _DOCUMENTS):
            print(f"    {document}")
    if unread:
        more = f", and {len(unread) - 5:,} more" if len(unread) > 5 else ""
        print(f"  not read: {', '.join(unread[:5])}{more}")


def peek(paths: list[str], configfile: Path, **keys: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a GBK terminal has no emoji
    if paths:
        given = {key: value for key, value in keys.items() if value}
        raw = {"corpus": [{"path": path} | given for path in paths]}
    elif configfile.exists():
        try:
            raw = yaml.safe_load(configfile.read_bytes()) or {}
        except yaml.YAMLError as error:
            raise InputError(f"{configfile}: {error}") from None
    else:
        raise InputError(f"Name a file or folder, or a --configfile. There is no {configfile}.")
    config, has_failed = validate_config(raw), False
    for role in ("corpus", "gold", "labelled"):
        for source in getattr(config, role) or ():
            print(f"{source.path} ({role}, {source.encoding})")
            try:
                _show(role, source)
            except InputError as error:
                print(f"  stops: {error}")
                has_failed = True
    if has_failed:
        sys.exit(1)
