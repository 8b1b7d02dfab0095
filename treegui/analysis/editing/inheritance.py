"""What stays below a split when its branches are moved, merged or divided."""

from dataclasses import replace

import numpy as np

from treegui.base.arrays import Integers
from treegui.learn.figures import measured
from treegui.learn.problem import Problem
from treegui.model.routing import route
from treegui.model.tree import Split, Tree


def inherited(old: Tree, split: Split, rows: Problem, always: bool) -> dict[int, Tree] | None:
    """For each of a new split's branches that has one, the part of `old` to hang below it. `rows` are the node's.

    None where the old branches say nothing of the new: the column is another, or its bands are laid out anew and
    one need not `always` keep them.
    """
    if old.is_leaf[0] or old["feature"][0] != split.feature:
        return None
    below = [old.subtree(child) for child in old.children(0)]
    if len(below) == split.n_children:
        return dict(enumerate(below))
    old_branch, new_branch = _branches(old.split(0), rows), _branches(split, rows)
    shared = np.zeros((split.n_children, len(below)))  # The rows that each new branch has of each old one.
    np.add.at(shared, (new_branch, old_branch), rows.sizes)
    only_divides, only_merges = ((np.count_nonzero(shared, axis=axis) <= 1).all() for axis in (1, 0))
    if not (always or only_divides or only_merges):
        return None

    found = {}
    is_split = np.array([len(part) > 1 for part in below])
    for branch in np.flatnonzero(shared.any(axis=1)).tolist():
        sources = shared[branch] * is_split if shared[branch, is_split].any() else shared[branch]
        source = int(sources.argmax())
        if shared[branch, source] == shared[branch].sum() == shared[:, source].sum():
            found[branch] = below[source]
        else:  # Other rows make other groups, which the old names and decisions do not describe.
            part = _without_idle_splits(below[source], rows.part(new_branch == branch))
            found[branch] = Tree.bare(part.having(decision=0).nodes, part.keys, part.key_branch)
    return found


def _branches(split: Split, rows: Problem) -> Integers:
    return route(Tree.stump(split), rows.columns, rows.rows).leaves - 1


def _without_idle_splits(tree: Tree, rows: Problem) -> Tree:
    """A split that sends all these rows one way gives its place to that branch."""
    rows = replace(rows, directions=())
    while True:
        tree = measured(tree, rows, route(tree, rows.columns, rows.rows).leaves)
        takes_all = (tree["rows"] == tree["rows"][tree.parent]) & (tree["rows"] > 0)
        heirs = np.flatnonzero(takes_all[1:]) + 1
        if not len(heirs):
            return tree
        tree = tree.grafted({int(tree.parent[heirs[0]]): tree.subtree(int(heirs[0]))})
