"""What every section of the config is made of."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar


class Within:
    """Limits for Pydantic (`ge`, `lt`, `pattern`, ...), stated without importing it."""

    def __init__(self, **limits: object) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return handler(source) | self.limits


Count = Annotated[int, Within(ge=1)]
FolderName = Annotated[str, Within(pattern=r"^\w[\w.-]{0,63}$")]
Int64 = Annotated[int, Within(ge=-(2**63), lt=2**63)]


@dataclass(frozen=True, kw_only=True)
class Section:
    """A field with `repr=False`, such as the place of a corpus, is no reason to rerun a job."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid"}
