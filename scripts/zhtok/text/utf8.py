"""UTF-8, for kernels."""

from zhtok.compiled.jit import helper, signed


@helper
def utf8_length(char: int) -> int:
    return 1 + (char >= 0x80) + (char >= 0x800) + (char >= 0x10000)


@helper
def utf8_byte(char: int, index: int) -> int:
    length = utf8_length(char)
    bits = signed(char) >> 6 * (length - 1 - index)
    if index > 0:
        return 0x80 | bits & 0x3F
    return bits if length == 1 else 0xF00 >> length & 0xFF | bits
