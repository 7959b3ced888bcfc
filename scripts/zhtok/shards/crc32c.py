"""CRC-32C, with a way to append bytes whose checksum is known without reading them.

A state is a polynomial over GF(2), with its lowest power in the highest of 32 bits.
"""

import numpy as np

from zhtok.compiled.cpu import eight_bytes
from zhtok.compiled.jit import helper, signed, unsigned
from zhtok.text.arrays import Array

POLYNOMIAL = 0x82F63B78
START = 0xFFFFFFFF  # the first state, and what the last one is inverted with
X_TO_THE_0, X_TO_THE_8 = 1 << 31, 1 << 23


def _tables() -> Array:
    """The state after each byte followed by 0 to 7 zero bytes."""
    tables = [np.arange(256, dtype=np.uint32)]
    for _ in range(8):
        row = tables[-1]
        for _ in range(8):
            row = row >> 1 ^ (row & 1) * np.uint32(POLYNOMIAL)
        tables.append(row)
    return np.array(tables[1:])


TABLES = _tables()


@helper
def advance(state: int, data: Array, start: int, end: int) -> int:
    """The state after `data[start:end]`."""
    crc, tail = np.uint32(state), end - (end - start) % 8
    for at in range(start, tail, 8):
        word = eight_bytes(data, at) ^ unsigned(crc)
        crc = np.uint32(0)
        for byte in range(8):
            crc = np.uint32(crc ^ TABLES[7 - byte, word >> unsigned(8 * byte) & unsigned(0xFF)])
    for at in range(tail, end):
        crc = np.uint32(TABLES[0, (crc ^ data[unsigned(at)]) & 0xFF] ^ crc >> 8)
    return signed(crc)


@helper
def multiply(left: int, right: int) -> int:
    product = 0
    for power in range(32):
        product ^= right & -(left >> 31 - power & 1)
        right = right >> 1 ^ POLYNOMIAL & -(right & 1)
    return product


@helper
def factor_of(size: int) -> int:
    """Any `size` bytes take a state to `multiply(state, factor) ^ advance(0, those bytes)`."""
    factor, square = X_TO_THE_0, X_TO_THE_8
    while size:
        if size & 1:
            factor = multiply(factor, square)
        square, size = multiply(square, square), size >> 1
    return factor
