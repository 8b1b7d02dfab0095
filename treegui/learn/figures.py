"""What rows say about each node of a tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.learn.problem import Problem
from treegui.model.routing import route
from treegui.model.tree import Tree


@dataclass(frozen=True)
class Tally:
    """Rows at each node, with the mean and variance of each output. A node with no rows has means of 0."""

    rows: Integers
    weight: Floats
    mean: Floats
    variance: Floats

    def error(self, value: Floats, scale: Floats) -> Floats:
        """The squared error at each node, were it to predict `value`. For classes this is the Brier score."""
        return np.asarray(self.weight * ((self.variance + (self.mean - value) ** 2) * scale**2).sum(axis=1))


def tally(tree: Tree, problem: Problem, leaves: Integers, weights: Floats | None) -> Tally:
    """Of the problem's rows, which fall in `leaves`."""
    size, leaves = len(tree), leaves.astype(np.int64, copy=False)
    rows = np.rint(tree.sum_up(np.bincount(leaves, problem.weights if problem.counted else None, size)))
    weight = rows if weights is None else tree.sum_up(np.bincount(leaves, weights, size))
    means, variances = zip(
        *(
            target.node_statistics(tree, leaves, truth[problem.rows], weights, weight)
            for target, truth in zip(problem.targets, problem.truth, strict=True)
        ),
        strict=True,
    )
    return Tally(rows.astype(np.int64), weight, np.hstack(means), np.hstack(variances))


def mean_worth(tree: Tree, problem: Problem, leaves: Integers) -> Floats:
    """At each node, what predicting each class would bring for the average one of the problem's rows there."""
    weights = problem.sample.weights
    totals = np.column_stack([np.bincount(leaves, weights * worth, len(tree)) for worth in problem.worth.T])
    return tree.sum_up(totals) / np.maximum(tree.sum_up(np.bincount(leaves, weights, len(tree))), TINY)[:, None]


def effective_rows(tree: Tree, problem: Problem, leaves: Integers) -> Floats:
    """How many independent rows of equal weight each node's are worth. A group's rows in one leaf count as one."""
    weights, leaves = problem.sample.weights, leaves.astype(np.int64)
    if problem.groups is not None:
        units, unit = np.unique(problem.groups.astype(np.int64) * len(tree) + leaves, return_inverse=True)
        weights, leaves = totals_by(unit, weights), units % len(tree)
    weight = tree.sum_up(np.bincount(leaves, weights, len(tree)))
    if problem.counted and problem.groups is None:
        return weight
    return weight**2 / np.maximum(tree.sum_up(np.bincount(leaves, weights**2, len(tree))), TINY)


def measured(tree: Tree, problem: Problem, leaves: Integers) -> Tree:
    """The tree with the figures of the problem's rows, predicting their means."""
    found = tally(tree, problem, leaves, problem.weights)
    mean = found.mean
    for node in np.flatnonzero(found.rows == 0):
        mean[node] = mean[tree.parent[node]]
    variance = found.variance if any(target.has_amounts for target in problem.targets) else found.variance[:, :0]
    tree = replace(tree.having(rows=found.rows, weight=found.weight), mean=mean, variance=variance, value=mean)
    sides = problem.targets[0].node_sides(tree, leaves, problem.truth[0][problem.rows], problem.sample)
    return constrained(replace(tree, sides=sides), problem.directions)


def remeasured(tree: Tree, problem: Problem) -> tuple[Tree, Integers]:
    """As `measured`, routing the rows first. Blanks and categories that they do not show take the larger branch."""
    routes = route(tree, problem.columns, problem.rows)
    tree = measured(tree, problem, routes.leaves)
    return with_defaults(with_categories(tree, problem, routes.leaves), routes.met_blanks), routes.leaves


def with_categories(tree: Tree, problem: Problem, leaves: Integers | None = None) -> Tree:
    """Notes which categories have rows in each branch of a split on them. The problem's rows fall in `leaves`."""
    splits, found = np.flatnonzero(tree["by_category"]), {}
    if not len(splits):
        return tree
    leaf_numbers = tree.leaf_number[route(tree, problem.columns, problem.rows).leaves if leaves is None else leaves]
    for feature in np.unique(tree["feature"][splits]).tolist():
        codes, width = problem.columns[feature][problem.rows], len(problem.features[feature].levels)
        is_known = codes >= 0
        cell, cells = pd.factorize(leaf_numbers[is_known] * width + codes[is_known].astype(int), sort=True)
        rows = np.bincount(cell, problem.sizes[is_known])
        for parent in splits[tree["feature"][splits] == feature].tolist():
            for node in tree.children(parent):  # Its leaves have consecutive numbers.
                first = tree.leaf_number[node]
                in_branch = slice(*np.searchsorted(cells, [first * width, (first + tree.leaves_below[node]) * width]))
                totals = np.bincount(cells[in_branch] % width, rows[in_branch])
                found[node] = tuple(np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)].tolist())
    return replace(tree, categories=found)


def with_defaults(tree: Tree, met_blanks: Mask) -> Tree:
    """Send what training never showed down the larger branch, unless a split is all about blanks or was set by hand."""
    inner = np.flatnonzero(~tree.is_leaf)
    by_size = 1 + np.lexsort((-tree["rows"][1:], tree.parent[1:]))
    larger = np.zeros(len(tree), int)
    larger[inner] = by_size[tree.first_child[inner] - 1] - tree.first_child[inner]
    free = ~met_blanks & (_last_keyed_branch(tree) == tree["n_children"] - 1) & (tree["marks"] == 0)
    return tree.having(saw_blanks=met_blanks, blank_branch=np.where(free, larger, tree["blank_branch"]))


def constrained(tree: Tree, directions: Sequence[int]) -> Tree:
    """Clip the predictions so that they obey the directions, whichever nodes are later collapsed.

    Each child of a split on such a column is bounded by the midpoints with its neighbours, and so is all below it.
    """
    if not any(directions):
        return tree
    value = tree.value[:, -1].copy()
    low, high = np.full(len(tree), -np.inf), np.full(len(tree), np.inf)
    way = np.where(tree.is_leaf, 0, np.array(directions)[tree["feature"]])
    last_keyed = _last_keyed_branch(tree)
    for level, children in pairwise(tree.levels):
        low[children], high[children] = low[tree.parent[children]], high[tree.parent[children]]
        value[children] = np.clip(value[children], low[children], high[children])
        ordered = level[way[level] != 0]
        edge = np.full(len(ordered), -np.inf)
        for branch in range(last_keyed[ordered].max(initial=0)):
            more = last_keyed[ordered] > branch
            ordered, sign = ordered[more], way[ordered[more]]
            before = tree.first_child[ordered] + branch
            edge = np.maximum(edge[more], sign * (value[before] + value[before + 1]) / 2)
            lower, upper = np.where(sign > 0, before, before + 1), np.where(sign > 0, before + 1, before)
            high[lower] = low[upper] = sign * edge
        value[children] = np.clip(value[children], low[children], high[children])
    clipped = np.column_stack([1 - value, value]) if tree.value.shape[1] == 2 else value[:, None]
    return replace(tree, value=np.where((value == tree.value[:, -1])[:, None], tree.value, clipped))


def _last_keyed_branch(tree: Tree) -> Integers:
    """The last branch of each split that values other than blanks take."""
    last = np.zeros(len(tree), int)
    np.maximum.at(last, np.repeat(np.arange(len(tree)), tree["n_keys"]), tree.key_branch)
    return np.where(tree["by_category"], last, tree["n_keys"])


def tree_gains(tree: Tree, problem: Problem, entropy: bool) -> Floats:
    """As `gains`, from the figures that the tree holds."""
    return problem.targets[0].split_gains(tree, gains(tree, tree["weight"], tree.mean * problem.scale, entropy))


def gains(tree: Tree, weight: Floats, mean: Floats, entropy: bool) -> Floats:
    """Each split's contribution: the impurity that it removes, times its node's share of the rows."""
    removed = impurity_between(weight, mean, mean[tree.parent], entropy)
    return np.maximum(tree.sum_of_children(removed) / (weight[0] or 1), 0)


def impurity_between(weight: Floats, mean: Floats, parent_mean: Floats, entropy: bool) -> Floats:
    """Each branch's part in its split's gain, before that is divided by the weight of all rows."""
    if entropy:
        apart = mean * np.log2(np.where(mean > 0, mean, 1) / np.where(parent_mean > 0, parent_mean, 1))
    else:
        apart = (mean - parent_mean) ** 2
    return np.asarray(weight * apart.sum(axis=1))
