"""Documents' ids as rows of one length."""

from typing import NamedTuple

import numpy as np

from zhtok.text.arrays import Array, positions_in


class Padded(NamedTuple):
    input_ids: Array
    attention_mask: Array


def padded_rows(
    ids: Array, lengths: Array, width: int, padding: int, frame: tuple[int, int] | None
) -> Padded:
    """`ids` cut into rows of these lengths, each between the two ids of `frame` if there is one."""
    rows, margin = np.arange(len(lengths)), int(frame is not None)
    grid = np.full((len(rows), width), padding, ids.dtype)
    grid.ravel()[positions_in(rows * width + margin, lengths)] = ids
    if frame:
        grid[:, 0], grid[rows, lengths + 1] = frame
    return Padded(grid, (np.arange(width) < (lengths + 2 * margin)[:, None]).astype(ids.dtype))
