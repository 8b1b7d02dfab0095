"""Things that processors do in one instruction, for kernels to call. None checks an array's bounds."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 48
instruction: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Of the item that the first two arguments name, as a pointer to `kind`."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), kind.as_pointer())


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Send for an item early. Past a few million rows, looking rows up is mostly waiting for memory."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = _address(context, builder, signature, values, cgutils.int8_t)
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, index), build


@instruction
def matches(_: Any, text: Any, at: Any, byte: Any) -> Any:
    """A bit for each of the 64 bytes from `at`, set where that one is `byte`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = ir.VectorType(cgutils.int8_t, 64)
        one = builder.insert_element(block(ir.Undefined), values[2], cgutils.int32_t(0))
        wanted = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, 64)(None))
        loaded = builder.load(_address(context, builder, signature, values, block), align=1)
        return builder.bitcast(builder.icmp_unsigned("==", loaded, wanted), ir.IntType(64))

    return numba.uint64(text, numba.int64, numba.uint8), build


@instruction
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """The bytes from `at` as one number, with the first of them lowest."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, ir.IntType(64)), align=1)

    return numba.uint64(text, numba.int64), build


@instruction
def multiply_add(_: Any, factor: Any, other: Any, added: Any) -> Any:
    """With no rounding between the two steps."""
    return numba.float64(*[numba.float64] * 3), lambda _, builder, __, values: builder.fma(*values)
