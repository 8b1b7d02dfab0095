"""Tables to measure on, a clock, and the lines of the report."""

import time
from collections.abc import Callable
from timeit import timeit
from typing import Any

import numpy as np
import pandas as pd

Line = tuple[str, str, str, str, str, str]


def table(rows: int, columns: int = 20, classes: int = 3, seed: int = 0) -> pd.DataFrame:
    """Normal columns, of which six matter, and a noisy target `y`: a number if `classes` is 0.

    Values are exact in 32 bits, so that scikit-learn, which rounds to those, grows the same tree.
    """
    random = np.random.default_rng(seed)
    x = random.standard_normal((columns, rows), np.float32).astype(float)
    signal = x[0] + x[1] * x[2] + np.sin(2 * x[3]) + 0.5 * np.abs(x[4]) - 0.5 * (x[5] > 1) + random.normal(size=rows)
    y = np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes)) if classes else signal
    return pd.DataFrame({f"x{place}": values for place, values in enumerate(x)} | {"y": y})


def timed(work: Callable[[], Any], fewest: int = 1) -> tuple[float, Any]:
    """The best of as many runs as fit in about five seconds, up to 30, and the result."""
    times: list[float] = []
    while len(times) < fewest or (sum(times) < 5 and len(times) < 30):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def in_turns(*works: Callable[[], Any], turns: int = 12) -> list[float]:
    """The best time of each. Taking turns keeps a slow spell of the machine from falling on one alone."""
    times = [[timeit(work, number=1) for work in works] for _ in range(turns)]
    return np.min(times, axis=0).tolist()


def spelt(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def faster(work: str, ours: float, peer: str, theirs: float, times: float) -> Line:
    return (
        work,
        spelt(ours),
        f"{peer} {spelt(theirs)}",
        f"{theirs / ours:.3g}× as fast",
        f"{times:g}×",
        _met(theirs / ours >= times),
    )


def costs(
    work: str, ours: float, base: str, theirs: float, times: float, spell: Callable[[float], str] = spelt
) -> Line:
    ratio = ours / theirs
    return (
        work,
        spell(ours),
        f"{base} {spell(theirs)}",
        f"{ratio:.3g}× as much",
        f"at most {times:g}×",
        _met(ratio <= times),
    )


def within(work: str, ours: float, limit: float) -> Line:
    return work, spelt(ours), "", "", spelt(limit), _met(ours <= limit)
