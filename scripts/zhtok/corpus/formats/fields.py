"""A source's text and label in a record of JSON, Parquet or Arrow."""

from collections.abc import Iterator, Sequence
from typing import Any

from zhtok.config.sources import Source


def text_paths(value: Any, path: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from text_paths(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from text_paths(inner, path)
    elif isinstance(value, str | bytes):
        yield path


def missing_field(name: str, source: Source, found: Sequence[str]) -> str:
    option = "text_field" if name in source.text_fields else "label_field"
    return f"no field {name!r}; found {list(found)[:20]}. Set `{option}:` to the right one"


def _leaves(value: Any, path: str) -> Iterator[Any]:
    """Lists on the way are walked. A key that has dots in it goes before a path."""
    if isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, path)
        if not value:
            yield ""
    elif not path:
        yield value
    elif isinstance(value, dict):
        key, _, rest = (path, "", "") if path in value else path.partition(".")
        if key in value:
            yield from _leaves(value[key], rest)


def _text(record: dict[str, Any], source: Source) -> str:
    values = []
    for name in source.text_fields:
        if not (found := list(_leaves(record, name))):
            raise ValueError(missing_field(name, source, list(dict.fromkeys(text_paths(record)))))
        values += [(name, value) for value in found]
    # Beside other text a null is nothing, as in a chat's turn that only calls a tool.
    values = [pair for pair in values if pair[1] is not None] or values
    for name, value in values:
        if not isinstance(value, str | bytes):
            kind = "null" if value is None else f"a {type(value).__name__}"
            paths = list(dict.fromkeys(text_paths(record)))[:20]
            raise ValueError(f"{name!r} is {kind}, not text; the fields with text are {paths}")
    try:
        return "\n".join(
            each.decode() if isinstance(each, bytes) else each for _, each in values if each
        )
    except UnicodeDecodeError:
        raise ValueError(f"the bytes of {values[0][0]!r} are not valid UTF-8") from None


def values_of(record: Any, source: Source) -> list[str]:
    """The text, and the label if the source has one; or ValueError, with the reason."""
    if not isinstance(record, dict):
        raise ValueError("not a JSON object; each record must be one")
    text = record.get(source.text_field)
    values = [text if isinstance(text, str) else _text(record, source)]
    for name in source.label_fields:
        if not (found := list(_leaves(record, name))):
            raise ValueError(missing_field(name, source, list(record)))
        if len(found) > 1 or not isinstance(found[0], str | int | float):
            raise ValueError(f"{name!r} is not one label; the fields are {list(record)[:20]}")
        values.append(str(found[0]))
    return values
