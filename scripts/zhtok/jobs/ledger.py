"""`results/.written/` names every file that a job wrote. No other file there is ever deleted.

A job has a page, named like `export.char.parquet`, with a path per line. A line that starts with
`#` holds the basis of scores: a digest of the corpus and the settings that they describe.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from zhtok import layout
from zhtok.files import write_bytes


def pages() -> list[str]:
    return [path.name for path in layout.LEDGER.glob("[!.]*")]


def _lines(page: str) -> list[str]:
    with suppress(FileNotFoundError):
        return (layout.LEDGER / page).read_text("utf-8", "replace").split("\n")
    return []


def noted(*pages: str) -> set[str]:
    lines = (line for page in pages for line in _lines(page))
    return {line for line in lines if line.startswith(f"{layout.RESULTS}/") and "/../" not in line}


def basis_of(page: str) -> str:
    return next((line[1:] for line in _lines(page) if line.startswith("#")), "")


def note(page: str, path: Path) -> None:
    layout.LEDGER.mkdir(parents=True, exist_ok=True)
    with (layout.LEDGER / page).open("a", encoding="utf-8") as file:
        file.write(f"\n{path}\n")


def settle(page: str, kept: Iterable[str], basis: str = "", absorbed: Iterable[str] = ()) -> None:
    """Leave just `kept` on a page, and delete the other files of it and of the absorbed pages."""
    kept, own = set(kept), {page, *absorbed}
    for name in noted(*own) - kept:
        Path(name).unlink(missing_ok=True)
        with suppress(OSError):
            os.removedirs(os.path.dirname(name))
    if kept:
        write_bytes(layout.LEDGER / page, "\n".join([f"#{basis}", *sorted(kept)]).encode())
    for name in own - {page} if kept else own:
        (layout.LEDGER / name).unlink(missing_ok=True)
