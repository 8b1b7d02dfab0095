"""Whether the real rows support each split of a guided tree, by a significance test."""

import hashlib
import math
from collections.abc import Collection

import numpy as np

from treegui.base.arrays import Integers, Mask
from treegui.learn.evidence import Evidence, rows_at_splits
from treegui.learn.figures import tally
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL, AdjustedTest, weights_within_classes
from treegui.model.routing import route
from treegui.model.tree import Split, Tree

# A branch is very small if it would hold fewer rows outside its parent's commonest class: luck then decides its rate.
_FEWEST_EXPECTED = 1.5
_ROWS_TO_TRY_FIRST = 10_000  # A split that so many of its rows support needs no slower test on all of them.


class SplitTests:
    """Tests splits on parts of a problem's rows. Trees that are much alike share most of those tests."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._done: dict[tuple[Split, bytes], AdjustedTest | None] = {}

    def of(self, split: Split, places: Integers) -> AdjustedTest | None:
        key = split, hashlib.sha256(places.data).digest()
        if key not in self._done:
            self._done[key] = Evidence(self.problem.part(places)).of_split(split) if len(places) else None
        return self._done[key]


def supported(tree: Tree, tests: SplitTests, trusted: Collection[str], usual_leaf: int, n_columns: int) -> Mask:
    """Whether the problem's rows, which come shuffled, support each node's split.

    Its plain p-value is enough where a teacher chose the split on a `trusted` column, below a supported
    split, and neither branch is very small. Otherwise it allows for a search of `n_columns`.
    """
    problem = tests.problem
    leaves = route(tree, problem.columns, problem.rows).leaves
    makes_small_leaf = tree.sum_of_children(_are_small(tree, problem, leaves, usual_leaf)) > 0
    is_supported = np.zeros(len(tree), bool)
    for node, places in rows_at_splits(tree, leaves):
        split = tree.split(node)
        feature = problem.features[split.feature]
        is_below_unsupported = node > 0 and not is_supported[tree.parent[node]]
        is_searched = is_below_unsupported or makes_small_leaf[node] or feature.name not in trusted
        tries = n_columns if is_searched else 1
        if node and feature.name not in trusted:  # It could as well have been at any other node.
            tries *= len(tree) - tree.n_leaves
        # The real rows, more than the teacher, choose how categories are grouped.
        allows_for_ways = is_searched or (split.branches is not None and not feature.ordered)
        for some in (places[:_ROWS_TO_TRY_FIRST], places)[: 1 + (len(places) > _ROWS_TO_TRY_FIRST)]:
            test = tests.of(split, some)
            if test and (test.log_adjusted if allows_for_ways else test.log_p) <= math.log(USUAL_LEVEL / tries):
                is_supported[node] = True
                break
    return is_supported


def _are_small(tree: Tree, problem: Problem, leaves: Integers, usual_leaf: int) -> Mask:
    found = tally(tree, problem, leaves, weights_within_classes(problem))
    is_small = found.rows < usual_leaf
    if problem.labels is not None:
        is_small |= found.rows * (1 - found.mean.max(axis=1))[tree.parent] < _FEWEST_EXPECTED
    return np.asarray(is_small)
