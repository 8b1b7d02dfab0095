"""The one way that loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code for later runs.

    Kernels that call each other must share a file: the cache notices changes to that file alone.
    """
    compiled = _compiled(function)
    with suppress(RuntimeError):  # No folder is writable, so each run compiles anew.
        compiled.enable_caching()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel, which Python never calls."""
    return cast(Function, _compiled(function, no_cpython_wrapper=True))


def inlined(function: Function) -> Function:
    """A step with one caller. Each level of calls is optimised anew, so this shortens the first run."""
    return cast(Function, _compiled(function, inline="always"))


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, index), build


# prefetch(array, index) sends for an item early. Past a few million rows, looking rows up is mostly waiting for memory.
prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
AHEAD = 48


def _compiled(function: Function, **options: Any) -> Any:
    """Compiled code allocates nothing, so it is spared the counting of array references."""
    options |= {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # numba would compile it again for each constant and each width of integer that another kernel passes.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(_widened, kinds)), named)
    return compiled


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) else numba.types.unliteral(kind)
