"""Kernels with their tables filled in, for calls so short that passing tables would slow them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba
from numba.experimental import structref
from numba.extending import intrinsic

from zhtok.compiled.jit import brief_kernel
from zhtok.compiled.objects import OBJECT


@structref.register
class _HeldType(numba.types.StructRef):
    pass


class Held(structref.StructRefProxy):
    """In a kernel, `tables` is a tuple. Python passes it as one pointer, whatever it holds."""

    tables: Any
    owner: Any  # keeps their memory


structref.define_boxing(_HeldType, Held)


def _without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, numba.types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = array.meminfo.type(None)
        return array._getvalue()
    members: Any = kind if isinstance(kind, numba.types.BaseTuple) else ()
    for index, member in enumerate(members):
        item = _without_owners(context, builder, member, builder.extract_value(value, index))
        value = builder.insert_value(value, item, index)
    return value


@intrinsic
def _borrowed(_typing: Any, tables: Any) -> Any:
    """The same arrays, whose references are not counted. Counting is a fifth of a short call."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _without_owners(context, builder, tables, arguments[0])

    return tables(tables), generate


@brief_kernel
def _hold(kind: Any, tables: Any) -> Held:
    held: Held = structref.new(kind)  # type: ignore[call-arg]
    held.owner, held.tables = tables, _borrowed(tables)
    return held


def bound(function: Callable[..., Any], *tables: object) -> Callable[[Any], Any]:
    """The compiled `function(held, argument)`. Its caller must check the argument's type."""
    held = _hold(_HeldType([(name, numba.typeof(tables)) for name in ("tables", "owner")]), tables)
    signature = numba.typeof(held), OBJECT
    return partial(function.compile(signature), held)  # type: ignore[attr-defined]
