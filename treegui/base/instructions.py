"""What kernels may do with memory addresses."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

# How many rows ahead to prefetch: enough work to hide the wait for memory.
AHEAD = 48
# The arguments of llvm.prefetch after the address.
_FOR_READING, _KEEP_IN_EVERY_CACHE, _IS_DATA = 0, 3, 1


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, start: Any, offset: Any) -> Any:
    """Start loading the memory `offset` bytes past the address `start`. It is only a hint, and can do no harm.

    Past a few million rows, looking rows up is mostly waiting for memory.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        instruction = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind)
        hints = [integer(hint) for hint in (_FOR_READING, _KEEP_IN_EVERY_CACHE, _IS_DATA)]
        builder.call(instruction, [builder.inttoptr(builder.add(*arguments), pointer), *hints])

    return numba.void(numba.uintp, numba.intp), build
