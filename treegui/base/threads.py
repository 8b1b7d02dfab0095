"""A thread pool for work that releases the GIL, and a cached property that its threads do not wait for."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, cached_property
from threading import Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
_ROWS_WORTH_THREADS = 100_000


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_for(n_rows: int) -> int:
    """How many threads to use for work on each column. On short columns the work mostly holds the GIL."""
    return all_cores() if n_rows >= _ROWS_WORTH_THREADS else 1


@cache
def _pool(_process: int) -> ThreadPoolExecutor:
    """One pool for each process: a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(max_workers=4 * all_cores(), thread_name_prefix="treegui")


def parallel(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None) -> list[Result]:
    """`work` on each item, in order. The caller works too, so nested calls cannot starve each other."""
    todo = list(items)
    helpers = min(threads or all_cores(), len(todo)) - 1
    if helpers < 1:
        return [work(item) for item in todo]
    queue = iter(range(len(todo)))
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}

    def drain() -> None:
        for index in queue:
            try:
                results[index] = work(todo[index])
            except BaseException as error:
                errors[index] = error
            if errors:
                return

    futures = [_pool(os.getpid()).submit(drain) for _ in range(helpers)]
    drain()
    wait([future for future in futures if not future.cancel()])
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(todo))]


class _SingleThreadedAlgebra:
    """NumPy's own threads spin while they wait, which starves ours. The limit is the process's, so holders share it."""

    def __init__(self) -> None:
        self._lock, self._holders, self._limit = Lock(), 0, ExitStack()

    @cached_property
    def _pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit.enter_context(self._pools.limit(limits=1, user_api="blas"))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.close()


single_threaded_algebra = _SingleThreadedAlgebra()


Value = TypeVar("Value")


class lazy(cached_property[Value]):
    """Before Python 3.12, `cached_property` has one lock for all instances, so threads on other columns would wait."""

    def __get__(self, instance: Any, owner: type | None = None) -> Value:  # type: ignore[override]
        return instance.__dict__.setdefault(self.attrname, self.func(instance))
