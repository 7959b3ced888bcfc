"""Rows of lists as `tf.train.Example` messages in TFRecord framing."""

from typing import NamedTuple

import numpy as np

from zhtok.compiled.cpu import leading_zeros
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.shards import crc32c
from zhtok.text.arrays import Array, bounds_of

# Protobuf tags of length-delimited fields. Most nesting here is field 1.
FIELD_1, FIELD_2, FIELD_3 = 0x0A, 0x12, 0x1A
FRAMING = 16  # a 64-bit length and two checksums
SLACK = 4  # bytes that a short varint may write beyond its end
PACKED_LIST = np.dtype([(name, np.uint32) for name in ("size", "crc", "factor")])


class Tails(NamedTuple):
    """Values that many rows end their lists with, packed beforehand by `pack`."""

    data: Array  # uint8
    starts: Array  # by row: where its tails lie in `data`, one after the other
    lists: Array  # a PACKED_LIST for each row and feature


NO_TAILS = Tails(np.empty(0, np.uint8), np.empty(0, np.int64), np.empty((0, 0), PACKED_LIST))


@helper
def _put_integer(out: Array, at: int, value: int, size: int) -> int:
    for byte in range(size):
        out[unsigned(at) + unsigned(byte)] = value >> 8 * byte
    return at + size


@helper
def _put_checksum(out: Array, at: int, state: int) -> int:
    """TFRecord's masked form of a CRC-32C."""
    crc = state ^ crc32c.START
    return _put_integer(out, at, (crc >> 15 | crc << 17) + 0xA282EAD8, 4)


@helper
def _varint_size(value: int) -> int:
    return signed(
        (unsigned(70) - leading_zeros(unsigned(value) | unsigned(1))) * unsigned(37) >> unsigned(8)
    )  # bits / 7, rounded up


@helper
def _put_varint(out: Array, at: int, value: int) -> int:
    size = _varint_size(value)
    if size <= 4:  # without a branch on the size, which ids make unpredictable
        spread = value & 0x7F | (value & 0x3F80) << 1 | (value & 0x1FC000) << 2 | value >> 21 << 24
        _put_integer(out, at, spread | 0x808080 >> 8 * (4 - size), 4)
    else:
        for byte in range(size):
            out[at + byte] = unsigned(value) >> unsigned(7 * byte) & unsigned(0x7F) | unsigned(
                0x80 * (byte < size - 1)
            )
    return at + size


@helper
def _wrapped(size: int) -> int:
    """The size of a field with this much content."""
    return 1 + _varint_size(size) + size


@helper
def _open_field(out: Array, at: int, tag: int, size: int) -> int:
    out[at] = tag
    return _put_varint(out, at + 1, size)


@helper
def _entry_size(name_size: int, list_size: int) -> int:
    return _wrapped(name_size) + _wrapped(_wrapped(_wrapped(list_size)))


@helper
def _list_size(is_float: bool, values: Array, start: int, end: int) -> int:
    if is_float:
        return 4 * (end - start)
    size = 0
    for item in range(unsigned(start), unsigned(end)):
        size += _varint_size(values[item])
    return size


@helper
def _put_list(out: Array, at: int, is_float: bool, values: Array, start: int, end: int) -> int:
    for item in range(unsigned(start), unsigned(end)):
        if is_float:
            at = _put_integer(out, at, values[item], 4)
        else:
            at = _put_varint(out, at, values[item])
    return at


@helper
def _put_bytes(out: Array, at: int, data: Array, start: int, size: int) -> int:
    for byte in range(unsigned(size)):
        out[unsigned(at) + byte] = data[unsigned(start) + byte]
    return at + size


@kernel
def pack(is_float: Array, values: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The bytes of each row's lists, and a PACKED_LIST for each. See `examples`."""
    rows, features = starts.shape
    lists, total = np.zeros((rows, features), PACKED_LIST), 0
    for row in range(rows):
        for feature in range(features):
            total += _list_size(is_float[feature], values, starts[row, feature], ends[row, feature])
    out, at = np.empty(total + SLACK, np.uint8), 0
    for row in range(rows):
        for feature in range(features):
            start, packed = at, lists[row, feature]
            at = _put_list(
                out, at, is_float[feature], values, starts[row, feature], ends[row, feature]
            )
            packed.size, packed.factor = at - start, crc32c.factor_of(at - start)
            packed.crc = crc32c.advance(0, out, start, at)
    return out[:total], lists


@kernel
def _examples(
    names: Array,
    name_bounds: Array,
    is_float: Array,
    values: Array,
    starts: Array,
    ends: Array,
    tails: Tails,
) -> Array:
    (rows, features), has_tails = starts.shape, len(tails.starts) > 0
    list_sizes, feature_sizes = np.empty((rows, features), np.int64), np.zeros(rows, np.int64)
    total = 0
    for row in range(rows):
        for feature in range(features):
            size = _list_size(is_float[feature], values, starts[row, feature], ends[row, feature])
            size += tails.lists[row, feature].size if has_tails else 0
            list_sizes[row, feature] = size
            name_size = name_bounds[feature + 1] - name_bounds[feature]
            feature_sizes[row] += _wrapped(_entry_size(name_size, size))
        total += FRAMING + _wrapped(feature_sizes[row])

    out, at = np.empty(total + SLACK, np.uint8), 0
    for row in range(rows):
        at = _put_integer(out, at, _wrapped(feature_sizes[row]), 8)
        at = _put_checksum(out, at, crc32c.advance(crc32c.START, out, at - 8, at))
        state, checked, tail_start = crc32c.START, at, tails.starts[row] if has_tails else 0
        at = _open_field(out, at, FIELD_1, feature_sizes[row])  # Example.features
        for feature in range(features):
            size = list_sizes[row, feature]
            name_size = name_bounds[feature + 1] - name_bounds[feature]
            at = _open_field(out, at, FIELD_1, _entry_size(name_size, size))  # an entry of the map
            at = _open_field(out, at, FIELD_1, name_size)
            for byte in range(name_size):
                out[unsigned(at + byte)] = names[unsigned(name_bounds[feature] + byte)]
            at = _open_field(out, at + name_size, FIELD_2, _wrapped(_wrapped(size)))  # its Feature
            at = _open_field(out, at, FIELD_2 if is_float[feature] else FIELD_3, _wrapped(size))
            at = _open_field(out, at, FIELD_1, size)  # the packed list
            at = _put_list(
                out, at, is_float[feature], values, starts[row, feature], ends[row, feature]
            )
            if has_tails and tails.lists[row, feature].size:
                tail = tails.lists[row, feature]
                state = crc32c.advance(state, out, checked, at)
                state = crc32c.multiply(state, signed(tail.factor)) ^ signed(tail.crc)
                at = checked = _put_bytes(out, at, tails.data, tail_start, signed(tail.size))
                tail_start += tail.size
        at = _put_checksum(out, at, crc32c.advance(state, out, checked, at))
    return out[:total]


def examples(
    is_float: dict[str, bool], values: Array, starts: Array, ends: Array, tails: Tails = NO_TAILS
) -> Array:
    """The bytes of a record per row. Feature `f` of row `r` is `values[starts[r, f]:ends[r, f]]`.

    `values` is int64. A float feature's values are the bits of a float32.
    """
    names = [name.encode() for name in is_float]
    joined, bounds = (
        np.frombuffer(b"".join(names), np.uint8),
        bounds_of(np.array([*map(len, names)])),
    )
    return _examples(joined, bounds, np.array([*is_float.values()]), values, starts, ends, tails)
