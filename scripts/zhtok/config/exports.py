"""The config of exports."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from zhtok.config.sections import Count, Section, Within

ROW_FORMATS = ("megatron", "parquet", "tfrecord")


@dataclass(frozen=True, kw_only=True)
class Export(Section):
    format: Literal["blend", "megatron", "parquet", "tfrecord", "bert", "gguf", "tiktoken"]
    arms: tuple[str, ...] = field(default=(), repr=False)
    end_with_sep: bool = False
    window: Annotated[int, Within(ge=3)] | None = None
    word_ids: bool = False
    sequence_length: Count = 4096

    def __post_init__(self) -> None:
        if (self.window or self.end_with_sep) and self.format not in ROW_FORMATS:
            raise ValueError(f"window and end_with_sep are for {', '.join(ROW_FORMATS)}")
        if self.window and self.end_with_sep:
            raise ValueError("each window already ends with [SEP]; leave out end_with_sep")
        if self.word_ids and not (self.window and self.format != "megatron"):
            raise ValueError("word_ids is for parquet or tfrecord, with a window")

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
