"""A thread pool for work that releases the GIL."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
