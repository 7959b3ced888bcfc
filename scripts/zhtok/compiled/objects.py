"""Python's strings and lists in kernels that hold the GIL, through CPython's stable interface.

Numba's own conversions copy each object twice, which takes longer than a short text's encoding.
"""

from typing import Any

import numpy as np
from numba import types

from zhtok.compiled.jit import brief_kernel
from zhtok.text.arrays import Array

OBJECT = types.Object(object)  # Numba passes it on as it is
_SIZE, _ADDRESS = types.intp, types.voidptr
_REPLACE = np.frombuffer(b"replace\0", np.uint8)
NOT_AN_ID = 2**32 - 1


def _function(name: str, returns: Any, *arguments: Any) -> Any:
    return types.ExternalFunction(name, returns(*arguments))


_has_error = _function("PyErr_Occurred", _SIZE)
_clear_error = _function("PyErr_Clear", types.void)
_new_int = _function("PyLong_FromLong", OBJECT, types.long_)
_value_of = _function("PyLong_AsLong", types.long_, OBJECT)
_new_list = _function("PyList_New", OBJECT, _SIZE)
_list_size = _function("PyList_Size", _SIZE, OBJECT)
_get_item = _function("PyList_GetItem", OBJECT, OBJECT, _SIZE)
_set_item = _function("PyList_SetItem", types.intc, OBJECT, _SIZE, OBJECT)
_string_size = _function("PyUnicode_GetLength", _SIZE, OBJECT)
_copy_chars = _function("PyUnicode_AsUCS4", _ADDRESS, OBJECT, _ADDRESS, _SIZE, types.intc)
_new_string = _function("PyUnicode_DecodeUTF8", OBJECT, _ADDRESS, _SIZE, _ADDRESS)


@brief_kernel
def document_of(text: str) -> tuple[Array, Array]:
    """The fields of `Texts`."""
    chars, bounds = np.empty(_string_size(text), np.uint32), np.empty(2, np.int64)
    bounds[0], bounds[1] = 0, len(chars)
    _copy_chars(text, chars.ctypes.data, len(chars), 0)
    return chars, bounds


@brief_kernel
def list_of(ids: Array) -> list[int]:
    listed = _new_list(len(ids))
    for index in range(0 if _has_error() else len(ids)):
        _set_item(listed, index, _new_int(ids[index]))
    return listed


@brief_kernel
def ids_of(listed: list[int]) -> Array:
    """An item that is no integer, or is out of range, becomes NOT_AN_ID."""
    ids = np.empty(_list_size(listed), np.uint32)
    for index in range(len(ids)):
        value = _value_of(_get_item(listed, index))
        if not 0 <= value < NOT_AN_ID:
            _clear_error()
            value = NOT_AN_ID
        ids[index] = value
    return ids


@brief_kernel
def text_of(utf8: Array) -> str:
    """With U+FFFD for the bytes that are no character."""
    return _new_string(utf8.ctypes, len(utf8), _REPLACE.ctypes)
