"""What jobs tell each other about a piece."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from zhtok.files import read_json

Segments = dict[str, str]  # a piece's folder -> the folder of its words


class Contents(TypedDict):
    documents: dict[str, int]  # by split
    characters: dict[str, int]  # by split
    records: dict[str, int]  # kept, blank, duplicate, rejected


class Piece(Contents):
    name: str  # sorts in corpus order
    source: str
    eval_only: bool
    folder: str


def in_corpus_order(batches: Iterable[list[Piece]]) -> list[Piece]:
    return sorted((piece for batch in batches for piece in batch), key=lambda piece: piece["name"])


def describe(folder: Path, name: str, source: str, eval_only: bool) -> Piece:
    contents: Contents = read_json(folder / "contents.json")
    return Piece(name=name, source=source, eval_only=eval_only, folder=str(folder), **contents)


def rejected_in(piece: Piece) -> list[tuple[str, int, str]]:
    """File, line and reason."""
    listed = Path(piece["folder"], "rejected.json")
    return list(map(tuple, read_json(listed))) if piece["records"]["rejected"] else []
