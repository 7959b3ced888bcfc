"""Reading numbers from bytes. The bytes must end with something that is no part of a number."""

from typing import Any

import numpy as np
from numba import types

from zhtok.compiled.jit import helper, signed, unsigned
from zhtok.text.arrays import Array

FAILED = -1
PLUS, MINUS, DOT, ZERO, EXPONENT = map(ord, "+-.0e")
SAFE_DIGITS = 18  # fit an int64
LARGEST_POWER = 60
POWERS_OF_TEN = np.array(
    [float(f"1e{power}") for power in range(-LARGEST_POWER, LARGEST_POWER + 1)]
)
ESTIMATE_ERROR = 2.0**-50
_strtod: Any = types.ExternalFunction("strtod", types.float64(types.intp, types.intp))


@helper
def byte_at(data: Array, at: int) -> int:
    return signed(data[unsigned(at)])


@helper
def _digits(data: Array, at: int, value: int) -> tuple[int, int]:
    """Append the digits at `at` to `value`, modulo 2**64. Returns that, and where they end."""
    while unsigned(byte_at(data, at) - ZERO) < unsigned(10):
        value = signed(unsigned(value) * unsigned(10) + unsigned(byte_at(data, at) - ZERO))
        at += 1
    return value, at


@helper
def _sign(data: Array, at: int) -> tuple[bool, int]:
    byte = byte_at(data, at)
    if byte >= ZERO:
        return False, at
    return byte == MINUS, at + ((byte == MINUS) | (byte == PLUS))


@helper
def read_int64(data: Array, at: int) -> tuple[int, int]:
    """The number and where it ends; or FAILED for that, if there is none or it does not fit."""
    is_negative, first = _sign(data, at)
    value, end = _digits(data, first, 0)
    if end - first > SAFE_DIGITS:
        while byte_at(data, first) == ZERO and first < end - 1:
            first += 1
        if end - first > SAFE_DIGITS + 1 or unsigned(value) > unsigned(2**63 - 1) + unsigned(
            is_negative
        ):
            return 0, FAILED
    return -value if is_negative else value, end if end > first else FAILED


@helper
def read_float32(data: Array, at: int) -> tuple[int, int]:
    """The bits of `float32(float(text))`, and where the text ends or FAILED if not finite."""
    is_negative, first = _sign(data, at)
    mantissa, end = _digits(data, first, 0)
    digits, power = end - first, 0
    if byte_at(data, end) == DOT:
        point = end + 1
        mantissa, end = _digits(data, point, mantissa)
        digits, power = digits + end - point, point - end
    if digits == 0:
        return 0, FAILED
    if byte_at(data, end) | 0x20 == EXPONENT:
        exponent, end = read_int64(data, end + 1)
        if end == FAILED:
            return 0, FAILED
        power += max(min(exponent, 1 << 40), -1 << 40)
    estimate = (
        mantissa
        * POWERS_OF_TEN[unsigned(LARGEST_POWER + max(min(power, LARGEST_POWER), -LARGEST_POWER))]
    )
    value = np.float32(estimate * (1 + ESTIMATE_ERROR))
    # The estimate decides unless it is next to a rounding boundary. Then the C library does.
    is_exact = digits <= SAFE_DIGITS and abs(power) <= LARGEST_POWER
    if not is_exact or value != np.float32(estimate * (1 - ESTIMATE_ERROR)):
        value = np.float32(_strtod(np.intp(data.ctypes.data) + first, 0))
    bits = signed(np.float32(value).view(np.uint32)) | signed(is_negative) << 31
    return bits, end if value < np.inf else FAILED
