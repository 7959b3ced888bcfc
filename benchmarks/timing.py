"""Shared by both sides of a comparison. It needs only the standard library."""

import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SHORT = 20  # characters in a single call
BATCH, PADDED = 256, 128  # texts in a padded batch, and ids in each of its rows
SEQUENCE = 2048  # ids in a packed sequence
_CALLS = 20_000


def read_lines(path: str | Path) -> list[str]:
    return Path(path).read_text("utf-8").removesuffix("\n").split("\n")


def read_documents(path: Path) -> list[str]:
    """A file has a document per line, and a folder a document per file."""
    return (
        [file.read_text("utf-8") for file in sorted(path.iterdir())]
        if path.is_dir()
        else read_lines(path)
    )


def in_batches(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]


def seconds(work: Callable[[], object]) -> float:
    """The best of up to five runs, or of those that start within five seconds."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 5:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result  # freeing it is not counted
    return min(times)


def seconds_when_fresh(load: Callable[[], Any], work: Callable[[Any], object]) -> float:
    """Each run has a new tokenizer, because one that has seen the text answers from its cache."""
    fresh = iter(tokenizers := [load() for _ in range(5)])
    for tokenizer in tokenizers:
        tokenizer.encode_batch(["warm", "up"])
    return seconds(lambda: work(next(fresh)))


def seconds_piped(command: list[str | Path], source: str | Path, name: str) -> float:
    """Of a whole process, from a file to the file `<name>.out`."""

    def work() -> None:
        with open(source, "rb") as given, open(f"{name}.out", "wb") as made:
            subprocess.run(command, stdin=given, stdout=made, check=True)

    return seconds(work)


def seconds_a_call(encode: Callable[[str], object], texts: list[str], again: bool) -> float:
    """On strings that the tokenizer is yet to see; or `again`, on ones that it has seen."""
    whole = "".join(texts)[: 5 * _CALLS * SHORT]
    parts = list({whole[start : start + SHORT] for start in range(0, len(whole), SHORT)})
    rounds = (parts[0 if again else turn :: 5] for turn in range(5))

    def work() -> None:
        for part in next(rounds):
            encode(part)

    return seconds(work) / (len(parts) / 5)


def seconds_an_item(item: Callable[[int], object], count: int) -> float:
    """Of a data set that is read in random order."""
    order = random.Random(0).choices(range(count), k=_CALLS)

    def work() -> None:
        for index in order:
            item(index)

    return seconds(work) / _CALLS
