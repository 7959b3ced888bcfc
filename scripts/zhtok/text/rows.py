"""Documents' ids as rows of one length."""

from typing import NamedTuple

import numpy as np

from zhtok.text.arrays import Array, positions_in


class Padded(NamedTuple):
    input_ids: Array
    attention_mask: Array


def padded_rows(
    ids: Array, lengths: Array, width: int, padding: int, frame: tuple[list[int], list[int]]
) -> Padded:
    """`ids` cut into rows of these lengths, each between the two parts of `frame`."""
    rows, (before, after) = np.arange(len(lengths)), frame
    grid = np.full((len(rows), width), padding, ids.dtype)
    grid.ravel()[positions_in(rows * width + len(before), lengths)] = ids
    grid[:, : len(before)] = before
    grid[rows[:, None], (len(before) + lengths)[:, None] + np.arange(len(after))] = after
    is_filled = np.arange(width) < (lengths + len(before + after))[:, None]
    return Padded(grid, is_filled.astype(ids.dtype))
