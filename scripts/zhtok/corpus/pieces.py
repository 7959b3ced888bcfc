"""A piece is a bounded run of documents, kept in the store. This is what its list says of it."""

from pathlib import Path
from typing import TypedDict

from zhtok.jobs.lists import items_in

Words = dict[str, str]  # a piece's file -> the file of its words


class Contents(TypedDict):
    documents: dict[str, int]  # by split
    characters: dict[str, int]  # by split
    records: dict[str, int]  # kept, blank, duplicate, rejected


class Piece(Contents):
    name: str  # sorts in corpus order
    source: str
    eval_only: bool
    file: str


def pieces_in(lists: list[Path]) -> list[Piece]:
    """In corpus order."""
    return sorted(items_in(lists), key=lambda piece: piece["name"])


def share_of(lists: list[Path], share: tuple[int, int]) -> list[Piece]:
    index, count = share
    return pieces_in(lists)[index::count]
