"""What is found out about a model, as data. `present` puts it into words, tables and charts."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from treegui.analysis.analysis import Analysis

Result = TypeVar("Result")


def once_for_each_analysis(work: Callable[[Analysis], Result]) -> Callable[[Analysis], Result]:
    """Remember a result for as long as its analysis lives. The result must not refer to the analysis."""
    known: WeakKeyDictionary[Analysis, Result] = WeakKeyDictionary()

    @wraps(work)
    def remembered(analysis: Analysis) -> Result:
        if analysis not in known:
            known[analysis] = work(analysis)
        return known[analysis]

    return remembered
