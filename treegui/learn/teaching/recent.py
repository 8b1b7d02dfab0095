"""Slow findings are kept, so that undo, or another size or depth of tree, need not find them again."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from treegui.learn.problem import Fold, Problem

Found = TypeVar("Found")
_KEPT = 8  # Enough for the tree on show to outlast the five of its cross-validation.


class Recent(Generic[Found]):
    """The last few results, by their keys. Unlike `lru_cache`, it holds on to nothing that they were made from."""

    def __init__(self, kept: int = _KEPT) -> None:
        self._kept = kept
        self._results: OrderedDict[Hashable, Found] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, find: Callable[[], Found]) -> Found:
        with self._lock:
            result = self._results.get(key)
        if result is None:
            result = find()
        with self._lock:
            result = self._results.setdefault(key, result)  # Threads that raced then share one.
            self._results.move_to_end(key)
            if len(self._results) > self._kept:
                self._results.popitem(last=False)
        return result


def fingerprint(problem: Problem, folds: Sequence[Fold] = ()) -> bytes:
    """Equal for problems from which the same would be learnt, whatever is then decided from it."""
    features = [
        (feature.kind, feature.ordered, len(feature.levels), feature.counts_seconds) for feature in problem.features
    ]
    targets = [len(target.classes) for target in problem.targets]
    digest = hashlib.sha256(repr((features, targets, len(problem.rows), len(folds), problem.counted)).encode())
    for column in (*problem.columns, *problem.truth):
        digest.update(column[problem.rows].data)
    for values in (problem.weights, problem.learning_weights, problem.groups, *(fold.tested for fold in folds)):
        digest.update(b"none" if values is None else np.ascontiguousarray(values).data)
    return digest.digest()
