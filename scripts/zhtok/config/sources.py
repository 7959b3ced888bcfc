"""The config of files to read."""

import codecs
from dataclasses import dataclass, field
from typing import Annotated, Literal

from zhtok.config.sections import Count, Section, Within

Format = Literal[
    "text",
    "jsonl",
    "json",
    "csv",
    "tsv",
    "parquet",
    "arrow",
    "wikiextractor",
    "conllu",
    "tagged",
    "bmes",
]


@dataclass(frozen=True, kw_only=True)
class Source(Section):
    path: str = field(repr=False)
    name: str = ""
    format: Format | None = None
    encoding: str = "utf-8"
    text_field: str | tuple[str, ...] = "text"
    document: Literal["line", "paragraph", "file"] = "line"
    columns: tuple[str, ...] = ()
    header_line: Count | None = None
    quoting: bool | None = None  # None: yes, but stop where a TSV reads both ways
    skip_bad: bool = False
    checks: bool = True
    eval_only: bool = False
    weight: Annotated[float, Within(ge=0.0001, le=1000)] = field(default=1, repr=False)

    def __post_init__(self) -> None:
        if not self.text_field:
            raise ValueError("text_field is empty")
        try:
            codecs.lookup(self.encoding)
        except LookupError:
            hint = "common ones are utf-8, gb18030, big5 and utf-16"
            raise ValueError(f"unknown encoding {self.encoding!r}; {hint}") from None

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @property
    def text_fields(self) -> tuple[str, ...]:
        return (self.text_field,) if isinstance(self.text_field, str) else self.text_field

    @property
    def label_fields(self) -> tuple[str, ...]:
        return ()

    @property
    def fields(self) -> tuple[str, ...]:
        return self.text_fields + self.label_fields

    @property
    def width(self) -> int:
        """The values in a record: its text, and perhaps its label."""
        return 1 + len(self.label_fields)


@dataclass(frozen=True, kw_only=True)
class LabelledSource(Source):
    label_field: str = "label"
    label_from: Literal["field", "folder"] = "field"

    @property
    def label_fields(self) -> tuple[str, ...]:
        return (self.label_field,) if self.label_from == "field" else ()
