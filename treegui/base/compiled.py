"""The one way that loops are compiled."""

import gc
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event  # Documented as numba's Event API.
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


class _PauseCollector(event.Listener):
    """Compiling makes millions of small objects, and looking for garbage among them takes an eighth of its time."""

    def __init__(self) -> None:
        self._was_collecting: list[bool] = []  # Compilations nest, under one lock.

    def on_start(self, _: object) -> None:
        self._was_collecting.append(gc.isenabled())
        gc.disable()

    def on_end(self, _: object) -> None:
        if self._was_collecting.pop():
            gc.enable()


event.register("numba:compile", _PauseCollector())


def kernel(function: Function) -> Function:
    """Compile on first use, release the GIL, and keep the machine code for later runs.

    Kernels that call each other must share a file: the cache notices changes to that file alone. A kernel makes no
    arrays, so numba's runtime is left out. It would count references at every call, which slows a tree by a quarter.
    """
    compiler = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
    try:
        compiled = compiler(cache=True)(function)
    except RuntimeError:  # No folder is writable, so each run compiles anew.
        compiled = compiler()(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A part of a kernel. It is compiled once for each combination of its arguments' types, so keep those few."""
    return cast(Function, register_jitable(error_model="numpy")(function))


def small_step(function: Function) -> Function:
    """A step of an inner loop. Its machine code is always merged into its caller's, so the call costs nothing."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True)(function))


def inlined(function: Function) -> Function:
    """A step with one caller. Each level of calls is optimised anew, so this shortens the first run."""
    return cast(Function, numba.njit(error_model="numpy", inline="always")(function))
