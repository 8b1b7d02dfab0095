"""Splits of any number of branches: the best so many bands, those that differ, and merging or dividing a branch."""

import math
from dataclasses import replace

import numpy as np

from treegui.analysis.editing.candidates import BranchGains, NodeRows
from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.learn.bins import Bins
from treegui.learn.figures import measured
from treegui.learn.learners.chaid.search import NodeSearch
from treegui.learn.problem import Problem
from treegui.learn.significance import USUAL_LEVEL
from treegui.model.routing import route
from treegui.model.tree import Split, Tree

_INTERVALS = 400  # A number's bands are sought among so many quantiles. The time grows with their square.
_LEAST_SHARE = 0.05  # Of the rows, in a band, unless a smallest leaf is set. Smaller bands would fit noise.


def best_bands(rows: NodeRows, feature: int, n_bands: int) -> Split:
    """Those that gain most. They keep to the smallest leaf if so many can."""
    if split := _best_bands(rows, rows.problem, feature, n_bands):
        return split
    raise TreeguiError(f"{rows.problem.features[feature].name} has too few different values here for {n_bands} bands.")


def significant_bands(rows: NodeRows, feature: int) -> Split:
    """As CHAID merges the tenths, or the categories, of this node's rows."""
    problem, level = rows.problem, rows.analysis.options.in_effect("significance") or USUAL_LEVEL
    search, bins = NodeSearch(problem, level), Bins.of(problem, feature)
    found = search.merged(bins)
    if found is None or not search.is_significant(found):
        raise TreeguiError(f"No bands of {bins.feature.name} differ significantly here.")
    as_found = found.present_split()
    return found.split(rows.min_leaf) or as_found


def merged(split: Split, branch: int) -> Split:
    """With a branch and the next one as one."""
    if split.n_children <= 2:
        raise TreeguiError("A split needs two branches. To undo it altogether, collapse its node.")
    moved = _renumbered(split, after=branch, by=-1)
    return replace(moved, keys=split.keys[:branch] + split.keys[branch + 1 :]) if split.branches is None else moved


def divided(rows: NodeRows, split: Split, branch: int) -> Split:
    """With one branch split in two on the same column, where that gains most. Its blanks go with the first."""
    problem = rows.problem
    is_inside = route(Tree.stump(split), problem.columns, problem.rows).leaves == 1 + branch
    is_known = ~np.isnan(problem.columns[split.feature][problem.rows])
    halves = _best_bands(rows, problem.part(is_inside & is_known), split.feature, 2)
    if halves is None:
        raise TreeguiError("That branch has fewer than two different values, so it cannot be split further.")
    moved = _renumbered(split, after=branch, by=1)
    if split.branches is None:
        return replace(moved, keys=tuple(sorted(split.keys + halves.keys)))
    branch_of = moved.branch_of
    for key, half in halves.branch_of.items():
        if branch_of.get(key, moved.other_branch) == branch:
            branch_of[key] = branch + half
    return moved.with_branches(branch_of)


def _renumbered(split: Split, after: int, by: int) -> Split:
    def new(old: int) -> int:
        return old + by if old > after else old

    branches = split.branches and tuple(map(new, split.branches))
    return replace(split, branches=branches, blank_branch=new(split.blank_branch), other_branch=new(split.other_branch))


def _best_bands(rows: NodeRows, problem: Problem, feature: int, n_bands: int) -> Split | None:
    """Of `problem`, which is all or some of the node's rows."""
    if not len(problem.rows):
        return None
    bins = Bins.of(problem, feature, _INTERVALS)
    codes = bins.of_rows(problem)
    sizes = np.bincount(codes, problem.sizes, bins.blank + 1).astype(float)
    bands = _Bands(BranchGains(rows, problem), codes, len(sizes))
    in_order = np.flatnonzero(sizes[:-1]) if bins.is_ordered else bands.by_rate(np.flatnonzero(sizes))
    if len(in_order) < n_bands:
        return None
    least = rows.analysis.options.in_effect("min_leaf") or max(math.floor(_LEAST_SHARE * problem.n_rows), rows.min_leaf)
    groups = bands.best(in_order, sizes, n_bands, least) or bands.best(in_order, sizes, n_bands, 0)
    if bins.is_ordered and sizes[bins.blank]:
        max(groups, key=lambda group: bands.gain_of([*group, bins.blank]) - bands.gain_of(group)).append(bins.blank)
    return bins.split(sorted(groups, key=min), sizes)


class _Bands:
    """What runs of a column's codes would gain as branches."""

    def __init__(self, gains: BranchGains, codes: Integers, n_codes: int) -> None:
        self.gains = gains
        self.totals = np.column_stack([np.bincount(codes, term, n_codes) for term in gains.terms.T])

    def gain_of(self, group: list[int]) -> float:
        return float(self.gains.of(self.totals[group].sum(axis=0, keepdims=True))[0])

    def by_rate(self, codes: Integers) -> Integers:
        """In the order of their rates or means. Of several, along the direction in which they differ most."""
        sums = self.totals[codes, 1:]
        means = sums / self.totals[codes, :1]
        direction = np.linalg.eigh(means.T @ sums)[1][:, -1]
        return codes[np.argsort(means @ direction, kind="stable")]

    def best(self, codes: Integers, sizes: Floats, n_bands: int, least: float) -> list[list[int]]:
        """The runs of `codes` that gain most, each of at least `least` rows. Empty if there are not so many."""
        # At [bands, end]: the most that so many bands of the codes before `end` gain, and where the last one starts.
        most = np.full((n_bands + 1, len(codes) + 1), -np.inf)
        start = np.zeros(most.shape, int)
        most[0, 0] = 0
        for end in range(1, len(codes) + 1):
            backward = codes[:end][::-1]
            gains = self.gains.of(np.cumsum(self.totals[backward], axis=0))
            gains[np.cumsum(sizes[backward]) < least] = -np.inf
            totals = most[:-1, :end] + gains[::-1]
            most[1:, end], start[1:, end] = totals.max(axis=1), totals.argmax(axis=1)
        if most[-1, -1] == -np.inf:
            return []
        groups, end = [], len(codes)
        for bands in range(n_bands, 0, -1):
            groups.append(codes[start[bands, end] : end].tolist())
            end = start[bands, end]
        return groups


def inherited(old: Tree, split: Split, rows: Problem, always: bool) -> dict[int, Tree] | None:
    """For each of a new split's branches that has one, the part of `old` to hang below it. `rows` are the node's.

    None if the new split is on another column. Unless they are `always` kept, also None if its bands neither merge
    nor divide the old ones.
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
            part = _without_one_way_splits(below[source], rows.part(new_branch == branch))
            found[branch] = Tree.bare(part.having(decision=0).nodes, part.keys, part.key_branch)
    return found


def _branches(split: Split, rows: Problem) -> Integers:
    return route(Tree.stump(split), rows.columns, rows.rows).leaves - 1


def _without_one_way_splits(tree: Tree, rows: Problem) -> Tree:
    """A split that sends all these rows one way gives its place to that branch."""
    rows = replace(rows, directions=())
    while True:
        tree = measured(tree, rows, route(tree, rows.columns, rows.rows).leaves)
        takes_all = (tree["rows"] == tree["rows"][tree.parent]) & (tree["rows"] > 0)
        only_children = np.flatnonzero(takes_all[1:]) + 1
        if not len(only_children):
            return tree
        tree = tree.grafted({int(tree.parent[only_children[0]]): tree.subtree(int(only_children[0]))})
