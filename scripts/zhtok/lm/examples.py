"""What `lm_data` hands to `train_lm`. It needs only NumPy, which both environments have."""

from dataclasses import dataclass

from zhtok.text.arrays import Array

NO_TARGET = -1


@dataclass
class Sequences:
    """Documents as ids, and what the model is to say at each of them."""

    ids: Array
    targets: Array
    bounds: Array  # by document
    characters: Array  # by document

    def __len__(self) -> int:
        return len(self.characters)


@dataclass
class HeldOut:
    """The text that a causal model is scored on. Documents of the overall score come first."""

    sequences: Sequences
    lost_bits: Array  # by document, as are the next two
    sources: Array
    hashes: Array
    names: list[str]
    overall: list[str]


@dataclass
class Task:
    """A class for each text, at its [CLS]; or for each token, whether a word ends with it."""

    name: str
    classes: int
    train: Sequences
    test: Sequences
    misspelled: Sequences  # the test texts, with homophones
    hashes: Array  # by test text
    sizes: Array  # by test text, the answers that are scored: one class, or its characters
    words: Array | None = None  # by test text, for word boundaries


@dataclass
class Examples:
    train: Sequences
    held_out: HeldOut | None  # for a causal model
    tasks: list[Task]  # for a masked one
