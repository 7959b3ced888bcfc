"""The config of click logs."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from zhtok.config.sections import Count, Int64, Section, Within
from zhtok.config.sources import Source


@dataclass(frozen=True, kw_only=True)
class LogSource(Source):
    common: Annotated[str, Within(min_length=1)] | None = field(default=None, repr=False)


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
    input: tuple[LogSource, ...] = field(default=(), repr=False)
    labels: tuple[str, ...]
    single: SingleFields | None = None
    weighted: tuple[WeightedField, ...] = ()
    unweighted: tuple[UnweightedField, ...] = ()
    drop_unclicked_conversions: bool = False
    min_count: Count | None = field(default=None, repr=False)
    vocab_from: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        outputs = [*self.labels, *([self.single.ids] if self.single else [])]
        outputs += [entry.ids for entry in (*self.weighted, *self.unweighted)]
        outputs += [entry.weights for entry in self.weighted]
        for what, names in (("output", outputs), ("field", [each.field for each in self.fields])):
            if repeated := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the {what} {repeated[0]!r} is named twice")
        if self.drop_unclicked_conversions and len(self.labels) < 2:
            raise ValueError("drop_unclicked_conversions needs two labels: click, conversion")
        if self.renumbers and not self.fields:
            raise ValueError("there are no fields whose ids could be numbered")
        is_counted = self.min_count and not self.vocab_from
        if is_counted and self.input and all(source.eval_only for source in self.input):
            raise ValueError("min_count needs a source that is not eval_only, or a vocab_from")

    @property
    def renumbers(self) -> bool:
        return bool(self.min_count or self.vocab_from)

    @property
    def first_id(self) -> int:
        """Of a vocabulary: the first that is positive, and above every default."""
        return max([0, *(each.default for each in self.fields)]) + 1

    @property
    def singles(self) -> tuple[SingleField, ...]:
        return self.single.fields if self.single else ()

    @property
    def common_sources(self) -> tuple[Source, ...]:
        """The common files of each source that has some, as a source of the same name."""
        return tuple(
            replace(source, path=source.common, eval_only=False)
            for source in self.input
            if source.common
        )

    @property
    def fields(self) -> tuple[SingleField, ...]:
        return (*self.singles, *self.weighted, *self.unweighted)
