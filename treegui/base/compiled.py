"""The one way that loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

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


def _compiled(function: Function, **options: Any) -> Any:
    """Compiled code allocates nothing, so it is spared the counting of array references."""
    options |= {"_nrt": False, "no_cfunc_wrapper": True, "no_rewrites": True}
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    # numba would compile it again for each constant and each width of integer that another kernel passes.
    template = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: template(tuple(map(_widened, kinds)), named)
    return compiled


def _widened(kind: Any) -> Any:
    fits_int64 = isinstance(kind, numba.types.Integer) and kind != numba.uint64
    return numba.int64 if fits_int64 else numba.types.unliteral(kind)
