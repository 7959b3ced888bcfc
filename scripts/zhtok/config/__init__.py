"""The config, as plain dataclasses. `zhtok.config.validate` fills them through Pydantic.

Jobs and the Snakefile import this module, so it needs nothing outside the standard library.
"""

import codecs
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Annotated, Any, ClassVar, Literal, get_args, get_type_hints

MIB = 1 << 20
OVERALL = "all"  # in metrics, the source that stands for the whole corpus
SPLITS = ("train", "heldout")
ROW_FORMATS = ("megatron", "parquet", "tfrecord")


class Within:
    """Limits for Pydantic (`ge`, `lt`, `pattern`, ...), stated without importing it."""

    def __init__(self, **limits: object) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | self.limits


Count = Annotated[int, Within(ge=1)]
FolderName = Annotated[str, Within(pattern=r"^\w[\w.-]{0,63}$")]
Int64 = Annotated[int, Within(ge=-(2**63), lt=2**63)]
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
class Section:
    """A field with `repr=False`, such as the place of a corpus, is no reason to rerun a job."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}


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


@dataclass(frozen=True, kw_only=True)
class Evaluation(Section):
    train_chars: Annotated[int, Within(ge=1, le=500_000_000)] = 10_000_000
    heldout_chars: Annotated[int, Within(ge=1, le=100_000_000)] = 5_000_000
    embedding_width: Count = 1024
    resamples: Annotated[int, Within(ge=100)] = 1000


@dataclass(frozen=True, kw_only=True)
class Export(Section):
    format: Literal["blend", "megatron", "parquet", "tfrecord", "bert", "gguf", "tiktoken"]
    arms: tuple[str, ...] = field(default=(), repr=False)
    end_with_sep: bool = False
    window: Annotated[int, Within(ge=3)] | None = None
    sequence_length: Count = 4096

    def __post_init__(self) -> None:
        if (self.window or self.end_with_sep) and self.format not in ROW_FORMATS:
            raise ValueError(f"window and end_with_sep are for {', '.join(ROW_FORMATS)}")
        if self.window and self.end_with_sep:
            raise ValueError("each window already ends with [SEP]; leave out end_with_sep")

    @property
    def name(self) -> str:
        suffix = f"-window{self.window}" if self.window else "-sep" * self.end_with_sep
        return self.format + suffix

    @property
    def needed_roles(self) -> set[str]:
        has_ends = self.end_with_sep or self.format == "blend"
        return {"bos", "eos"} if self.window else {"eos"} if has_ends else set()

    @property
    def needs_shards(self) -> bool:
        return self.format in (*ROW_FORMATS, "blend")


@dataclass(frozen=True, kw_only=True)
class SingleField(Section):
    field: Annotated[str, Within(pattern=r"^[^\x00-\x20,:]+$")]
    default: Int64


@dataclass(frozen=True, kw_only=True)
class SingleFields(Section):
    ids: str
    fields: Annotated[tuple[SingleField, ...], Within(min_length=1)]


@dataclass(frozen=True, kw_only=True)
class UnweightedField(SingleField):
    ids: str


@dataclass(frozen=True, kw_only=True)
class WeightedField(UnweightedField):
    weights: str


@dataclass(frozen=True, kw_only=True)
class Records(Section):
    input: tuple[Source, ...] = field(default=(), repr=False)
    labels: tuple[str, ...]
    single: SingleFields | None = None
    weighted: tuple[WeightedField, ...] = ()
    unweighted: tuple[UnweightedField, ...] = ()

    def __post_init__(self) -> None:
        outputs = [*self.labels, *([self.single.ids] if self.single else [])]
        outputs += [entry.ids for entry in (*self.weighted, *self.unweighted)]
        outputs += [entry.weights for entry in self.weighted]
        for what, names in (("output", outputs), ("field", [each.field for each in self.fields])):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the {what} {repeated[0]!r} is named twice")

    @property
    def fields(self) -> tuple[SingleField, ...]:
        return (*(self.single.fields if self.single else ()), *self.weighted, *self.unweighted)


@dataclass(frozen=True, kw_only=True)
class LanguageModel(Section):
    budget: Literal["text", "compute"] = "text"
    train_chars: Count = 400_000
    seeds: Annotated[tuple[Annotated[int, Within(ge=0)], ...], Within(min_length=1)] = (1, 2)
    layers: Count = 2
    width: Count = 64
    heads: Count = 2
    context: Annotated[int, Within(ge=2)] = 128
    batch: Count = 8
    learning_rate: Annotated[float, Within(gt=0)] = 0.006
    device: Literal["cpu", "cuda"] = "cpu"

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is no multiple of heads {self.heads}")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")


@dataclass(frozen=True, kw_only=True)
class Config(Section):
    corpus: tuple[Source, ...] | None = None  # None: the demo
    heldout: Annotated[float, Within(ge=0, lt=1)] = 0.02
    normalize: Literal["NFC", "NFKC", "NFD", "NFKD"] | None = None
    deduplicate: bool = False
    arms: tuple[dict[str, Any], ...] | None = None  # each kind has a model of its own
    vocab_from: str | None = None
    gold: tuple[Source, ...] = ()
    labelled: tuple[LabelledSource, ...] = ()
    evaluation: Evaluation = Evaluation()
    shards: tuple[str, ...] | None = None  # None: all arms
    exports: tuple[Export, ...] = ()
    records: Records | None = None
    lm: LanguageModel = LanguageModel()
    piece_bytes: Annotated[int, Within(ge=1, le=256 * MIB)] = 16 * MIB
    job_bytes: Count = 512 * MIB
    replace: bool = False


def section_in(annotation: Any) -> Any:
    """The dataclass in a type such as `tuple[Source, ...] | None`, if it has one."""
    inner = (section_in(argument) for argument in get_args(annotation))
    return annotation if is_dataclass(annotation) else next(filter(None, inner), None)


def to_json(value: Any) -> Any:
    if not isinstance(value, str | int) and is_dataclass(value):
        return {
            each.name: to_json(getattr(value, each.name)) for each in fields(value) if each.repr
        }
    return list(map(to_json, value)) if isinstance(value, list | tuple) else value


def from_json(annotation: Any, value: Any) -> Any:
    """Undoes `to_json`. Lists become tuples."""
    if isinstance(value, list):
        return tuple(from_json(annotation, each) for each in value)
    if isinstance(value, dict) and (section := section_in(annotation)):
        hints = get_type_hints(section)
        return section(**{key: from_json(hints[key], each) for key, each in value.items()})
    return value
