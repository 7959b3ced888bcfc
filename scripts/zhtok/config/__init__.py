"""The config, as plain dataclasses. `zhtok.config.validate` fills them through Pydantic.

Jobs and the Snakefile import this module, so it needs nothing outside the standard library.
"""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Annotated, Any, Literal, get_args, get_type_hints

from zhtok.config.evaluation import Evaluation, LanguageModel
from zhtok.config.exports import Export
from zhtok.config.records import Records
from zhtok.config.sections import Count, Section, Within
from zhtok.config.sources import LabelledSource, Source

MIB = 1 << 20
OVERALL = "all"  # in metrics, the source that stands for the whole corpus
SPLITS = ("train", "heldout")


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
    evaluation: Evaluation = field(default_factory=Evaluation)
    shards: tuple[str, ...] | None = None  # None: all arms
    exports: tuple[Export, ...] = ()
    records: Records | None = None
    lm: LanguageModel = field(default_factory=LanguageModel)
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
