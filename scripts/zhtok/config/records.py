"""The config of click logs."""

from dataclasses import dataclass, field
from typing import Annotated

from zhtok.config.sections import Int64, Section, Within
from zhtok.config.sources import Source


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
