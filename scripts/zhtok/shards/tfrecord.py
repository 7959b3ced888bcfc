"""Rows of lists as `tf.train.Example` messages in TFRecord framing."""

import numpy as np

from zhtok.compiled.cpu import leading_zeros
from zhtok.compiled.jit import helper, kernel, signed, unsigned
from zhtok.text.arrays import Array, bounds_of

# Protobuf tags of length-delimited fields. Most nesting here is field 1.
FIELD_1, FIELD_2, FIELD_3 = 0x0A, 0x12, 0x1A
FRAMING = 16  # a 64-bit length and two checksums
SLACK = 4  # bytes that a short varint may write beyond its end


def _crc_tables() -> Array:
    """CRC-32C of each byte followed by 0 to 7 zero bytes."""
    tables = [np.arange(256, dtype=np.uint32)]
    for _ in range(8):
        row = tables[-1]
        for _ in range(8):
            row = row >> 1 ^ (row & 1) * np.uint32(0x82F63B78)
        tables.append(row)
    return np.array(tables[1:])


CRC_TABLES = _crc_tables()


@helper
def _put_integer(out: Array, at: int, value: int, size: int) -> int:
    for byte in range(size):
        out[unsigned(at) + unsigned(byte)] = value >> 8 * byte
    return at + size


@helper
def _put_checksum(out: Array, start: int, end: int) -> int:
    """Append the masked CRC-32C of `out[start:end]`."""
    crc, tail = np.uint32(0xFFFFFFFF), end - (end - start) % 8
    for at in range(start, tail, 8):
        word = unsigned(0)
        for byte in range(8):
            word |= unsigned(out[unsigned(at) + unsigned(byte)]) << unsigned(8 * byte)
        word ^= unsigned(crc)
        crc = np.uint32(0)
        for byte in range(8):
            crc = np.uint32(crc ^ CRC_TABLES[7 - byte, word >> unsigned(8 * byte) & unsigned(0xFF)])
    for at in range(tail, end):
        crc = np.uint32(CRC_TABLES[0, (crc ^ out[at]) & 0xFF] ^ crc >> 8)
    plain = signed(crc) ^ 0xFFFFFFFF
    return _put_integer(out, end, (plain >> 15 | plain << 17) + 0xA282EAD8, 4)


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


@kernel
def _examples(
    names: Array, name_bounds: Array, is_float: Array, values: Array, starts: Array, ends: Array
) -> Array:
    rows, features = starts.shape
    list_sizes, feature_sizes = np.empty((rows, features), np.int64), np.zeros(rows, np.int64)
    total = 0
    for row in range(rows):
        for feature in range(features):
            size = 4 * (ends[row, feature] - starts[row, feature])
            if not is_float[feature]:
                size = 0
                for item in range(unsigned(starts[row, feature]), unsigned(ends[row, feature])):
                    size += _varint_size(values[item])
            list_sizes[row, feature] = size
            name_size = name_bounds[feature + 1] - name_bounds[feature]
            feature_sizes[row] += _wrapped(_entry_size(name_size, size))
        total += FRAMING + _wrapped(feature_sizes[row])

    out, at = np.empty(total + SLACK, np.uint8), 0
    for row in range(rows):
        at = payload = _put_checksum(
            out, at, _put_integer(out, at, _wrapped(feature_sizes[row]), 8)
        )
        at = _open_field(out, at, FIELD_1, feature_sizes[row])  # Example.features
        for feature in range(features):
            size, name_size = (
                list_sizes[row, feature],
                name_bounds[feature + 1] - name_bounds[feature],
            )
            at = _open_field(out, at, FIELD_1, _entry_size(name_size, size))  # an entry of the map
            at = _open_field(out, at, FIELD_1, name_size)
            for byte in range(name_size):
                out[unsigned(at + byte)] = names[unsigned(name_bounds[feature] + byte)]
            at = _open_field(out, at + name_size, FIELD_2, _wrapped(_wrapped(size)))  # its Feature
            at = _open_field(out, at, FIELD_2 if is_float[feature] else FIELD_3, _wrapped(size))
            at = _open_field(out, at, FIELD_1, size)  # the packed list
            for item in range(unsigned(starts[row, feature]), unsigned(ends[row, feature])):
                if is_float[feature]:
                    at = _put_integer(out, at, values[item], 4)
                else:
                    at = _put_varint(out, at, values[item])
        at = _put_checksum(out, payload, at)
    return out[:total]


def examples(is_float: dict[str, bool], values: Array, starts: Array, ends: Array) -> Array:
    """The bytes of a record a row. Feature `f` of row `r` is `values[starts[r, f]:ends[r, f]]`.

    `values` is int64. A float feature's values are the bits of a float32.
    """
    names = [name.encode() for name in is_float]
    joined, bounds = (
        np.frombuffer(b"".join(names), np.uint8),
        bounds_of(np.array(list(map(len, names)))),
    )
    return _examples(joined, bounds, np.array(list(is_float.values())), values, starts, ends)
