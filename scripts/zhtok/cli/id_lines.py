"""Reading lines of ids."""

import numpy as np

from zhtok.compiled.jit import kernel, unsigned
from zhtok.text.arrays import Array

_ZERO, _LINE_END = ord("0"), ord("\n")
_BLANKS = np.array([chr(byte).isspace() for byte in range(128)] + [False] * 128)


@kernel
def parse_ids(text: Array, size: int) -> tuple[Array, Array]:
    """Ids and their bounds by line, up to the first line with anything but ids below `size`.

    `text` is UTF-8, and ends with a line end.
    """
    ids, bounds = np.empty(len(text) // 2 + 1, np.uint32), np.empty(len(text) + 1, np.int64)
    count = lines = value = follows_digit = unsigned(0)
    bounds[0] = 0
    for byte in text:  # without a branch on the end of an id, which cannot be predicted
        digit = unsigned(byte) - unsigned(_ZERO)
        is_digit = unsigned(digit < 10)
        ids[count] = value
        count += follows_digit & ~is_digit
        value, follows_digit = (value * unsigned(10) + digit) * is_digit, is_digit
        if (value >= size) | ((is_digit | _BLANKS[byte]) == 0):
            break
        if byte == _LINE_END:
            lines += unsigned(1)
            bounds[lines] = count
    return ids[: bounds[lines]], bounds[: lines + unsigned(1)]
