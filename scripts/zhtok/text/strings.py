"""A Python string, for kernels."""

import numpy as np
from numba.cpython.unicode import _get_code_point

from zhtok.compiled.jit import brief_kernel
from zhtok.text.arrays import Array


@brief_kernel
def document_of(text: str) -> tuple[Array, Array]:
    """The fields of `Texts`."""
    chars, bounds = np.empty(len(text), np.uint32), np.empty(2, np.int64)
    bounds[0], bounds[1] = 0, len(text)
    for position in range(len(text)):
        chars[position] = _get_code_point(text, position)
    return chars, bounds
