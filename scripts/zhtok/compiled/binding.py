"""Kernels with their tables filled in, for calls so short that passing tables would slow them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.experimental import structref

from zhtok.compiled.jit import brief_kernel


@structref.register
class _HeldType(numba.types.StructRef):
    pass


class Held(structref.StructRefProxy):
    """In a kernel, `tables` is a tuple. Python passes it as one pointer, whatever it holds."""

    tables: Any


structref.define_boxing(_HeldType, Held)


@brief_kernel
def _hold(kind: Any, tables: Any) -> Held:
    held: Held = structref.new(kind)  # type: ignore[call-arg]
    held.tables = tables
    return held


def bound(function: Callable[..., Any], tables: Any, *examples: object) -> Callable[..., Any]:
    """The compiled `function(held, ...)`. It does not check that its arguments are like these."""
    held = _hold(_HeldType([("tables", numba.typeof(tables))]), tables)
    signature = tuple(map(numba.typeof, (held, *examples)))
    return partial(function.compile(signature), held)  # type: ignore[attr-defined]
