"""What CPUs do in an instruction or two, and NumPy has no word for. All are portable LLVM."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

LANE_BITS = 4
LANES = 1 << LANE_BITS


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Of `arguments[0][arguments[1]]`."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]])


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(
            _address(context, builder, signature, arguments), cgutils.voidptr_t
        )
        read, keep_in_all_caches, is_data = map(cgutils.int32_t, (0, 3, 1))
        _call(
            builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_in_all_caches, is_data
        )
        return context.get_dummy_value()

    return numba.void(array, numba.intp), generate


def _smallest(_typing: Any, array: Any, _start: Any, _count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(cgutils.int32_t, LANES)
        address = builder.bitcast(
            _address(context, builder, signature, arguments), vector.as_pointer()
        )
        lanes = vector(list(range(LANES)))
        tagged = builder.or_(
            builder.shl(builder.load(address, align=4), vector([LANE_BITS] * LANES)), lanes
        )
        count = builder.insert_element(vector(None), arguments[2], cgutils.int32_t(0))
        is_beyond = builder.icmp_signed(
            ">=", lanes, builder.shuffle_vector(count, count, vector(None))
        )
        masked = builder.or_(tagged, builder.sext(is_beyond, vector))
        return _call(builder, f"llvm.vector.reduce.umin.v{LANES}i32", cgutils.int32_t, masked)

    return numba.uint32(array, numba.intp, numba.int32), generate


def _eight_bytes(_typing: Any, array: Any, _start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return numba.uint64(array, numba.intp), generate


def _store_eight_bytes(_typing: Any, array: Any, _start: Any, _word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)
        return context.get_dummy_value()

    return numba.void(array, numba.intp, numba.uint64), generate


# eight_bytes(array, start) is the uint64 at any place in a uint8 array that reaches to `start + 8`.
eight_bytes: Callable[[Any, Any], int] = cast(Any, intrinsic(_eight_bytes))
store_eight_bytes: Callable[[Any, Any, Any], None] = cast(Any, intrinsic(_store_eight_bytes))
# prefetch(array, index) asks the CPU to load an item that is needed soon. Any index is safe.
prefetch: Callable[[Any, Any], None] = cast(Any, intrinsic(_prefetch))
# smallest(array, start, count) is the least `array[start + lane] << LANE_BITS | lane` over the
# first `count` of LANES lanes. The array is uint32, and must reach to `start + LANES`.
smallest: Callable[[Any, Any, Any], int] = cast(Any, intrinsic(_smallest))
leading_zeros: Callable[[Any], int] = cast(Any, numbers.leading_zeros)
