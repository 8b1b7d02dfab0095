"""The teacher proposes splits, and the real rows must bear them out."""

import math
from collections.abc import Collection

import numpy as np

from treegui.base.arrays import Mask
from treegui.learn.evidence import Evidence, rows_at_splits
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL
from treegui.model.routing import route
from treegui.model.tree import Tree

_ROWS_TO_TRY_FIRST = 10_000  # A split that so many of its rows bear out needs no slower test on all of them.


def supported(tree: Tree, problem: Problem, trusted: Collection[str], usual_leaf: int, n_columns: int) -> Mask:
    """Whether the problem's rows, which come shuffled, bear out each node's split.

    Its plain p-value will do where a teacher chose the split on a `trusted` column, below a split that is borne
    out, and neither branch is under the `usual_leaf`. Otherwise it allows for a search of `n_columns`.
    """
    leaves = route(tree, problem.columns, problem.rows).leaves
    rows = tree.sum_up(np.bincount(leaves, problem.sizes, len(tree)))
    makes_small_leaf = tree.sum_of_children(rows < usual_leaf) > 0
    is_supported = np.zeros(len(tree), bool)
    for node, places in rows_at_splits(tree, leaves):
        split = tree.split(node)
        feature, is_below_idle = problem.features[split.feature], node > 0 and not is_supported[tree.parent[node]]
        is_searched = is_below_idle or makes_small_leaf[node] or feature.name not in trusted
        tries = n_columns if is_searched else 1
        if node and feature.name not in trusted:  # It could as well have been at any other node.
            tries *= len(tree) - tree.n_leaves
        # A teacher has little to say on how to group categories, so the rows chose that.
        allows_for_ways = is_searched or (split.branches is not None and not feature.ordered)
        for some in (places[:_ROWS_TO_TRY_FIRST], places)[: 1 + (len(places) > _ROWS_TO_TRY_FIRST)]:
            test = Evidence(problem.part(some)).of_split(split) if len(some) else None
            if test and (test.log_adjusted if allows_for_ways else test.log_p) <= math.log(USUAL_LEVEL / tries):
                is_supported[node] = True
                break
    return is_supported
