"""What a node can be expected to show on new rows. That is less extreme, as a search finds the lucky groups."""

from dataclasses import replace

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers
from treegui.learn.figures import constrained, tally
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights, squared_weights, weights_within_classes
from treegui.model.tree import Tree

_HALFWAY_Z_SQUARED = 7.0  # A step with this z² is halved. The best of many cuts of noise has about as much.
_FEWEST_ROWS_NEAR_EVEN = 50  # A smaller node gets the standard error of so many, or any rate would count as near even.
_LEAST_LEAD = 0.01  # Over even odds. It shows in a whole percent.
_UNEVEN = 2  # Classes whose rows' weights differ by less come from an ordinary survey.
_EXACT_Z_SQUARED = 50.0  # From this z², a node whose rows all agree is taken for an exact rule.


def with_expected_values(tree: Tree, problem: Problem, leaves: Integers) -> Tree:
    """From the root down, each node's value moves from its parent's toward its own rows' mean, as far as it is sure.

    The tree has just been measured on the problem's rows, which fall in `leaves`.
    """
    # Classes are weighted as evidence here, and get their true weights back at the end.
    found = tally(tree, problem, leaves, weights_within_classes(problem))
    weights = effective_weights(problem)
    size = tree.sum_up(np.bincount(leaves, weights, len(tree)))
    if (squares := squared_weights(problem, weights)) is not None:
        size = size**2 / np.maximum(tree.sum_up(np.bincount(leaves, squares, len(tree))), TINY)
    share_of_siblings = 1 - found.weight / np.maximum(found.weight[tree.parent], TINY)
    value = found.mean.copy()
    for target, part in zip(problem.targets, problem.outputs, strict=True):
        expected, mean = value[:, part], found.mean[:, part]
        shrinkage = _shrinkage(tree, size, share_of_siblings, mean, found.variance[:, part].sum(axis=1))
        for level in tree.levels[1:]:
            above = expected[tree.parent[level]]
            step = (1 - shrinkage[level, None]) * (mean[level] - mean[tree.parent[level]])
            expected[level] = np.clip(above + step, np.minimum(above, mean[level]), np.maximum(above, mean[level]))
            expected[level[shrinkage[level] == 0]] = mean[level[shrinkage[level] == 0]]
        expected[:] = target.reweighted(expected, tree.mean[0, part])
        expected[shrinkage == 0] = tree.mean[shrinkage == 0, part]  # To the last digit.
        if target.is_binary:
            expected[:] = _on_observed_side(expected, tree.mean[:, part], size)
    return constrained(replace(tree, value=value), problem.directions)


def _on_observed_side(expected: Floats, observed: Floats, size: Floats) -> Floats:
    """A node that is expected within a standard error of even odds stays on the side that its rows show.

    Either prediction is then about as often right, and the other would only puzzle a reader.
    """
    lead, shown = expected - 0.5, observed - 0.5
    is_near_even = (lead * shown < 0) & (
        np.abs(lead) < 0.5 / np.sqrt(np.maximum(size, _FEWEST_ROWS_NEAR_EVEN))[:, None]
    )
    return np.where(is_near_even, 0.5 + np.clip(shown, -_LEAST_LEAD, _LEAST_LEAD), expected)


def _shrinkage(tree: Tree, size: Floats, share_of_siblings: Floats, mean: Floats, variance: Floats) -> Floats:
    """For each node, the share of its step away from its parent that is taken to be chance."""
    parent = tree.parent
    signal = size * ((mean - mean[parent]) ** 2).sum(axis=1) / np.maximum(share_of_siblings, 1e-9)
    # The variance within the leaves below, which is 0 all along an exact rule of several steps.
    is_pure = variance <= 1e-20 * np.maximum(variance[0], (mean**2).sum(axis=1) * 1e-8)
    noise = tree.sum_up(np.where(tree.is_leaf & ~is_pure, size * variance, 0)) / np.maximum(size - tree.leaves_below, 1)
    # A few rows may agree by luck, so a branch counts as no less noisy than the whole tree, or than its parent.
    least = np.maximum(noise[parent], np.minimum(noise[0], variance[parent]))
    noise = _HALFWAY_Z_SQUARED * np.maximum((noise + noise[parent]) / 2, least)
    shrinkage = noise / np.maximum(signal + noise, TINY)
    shrinkage[is_pure & (signal >= _EXACT_Z_SQUARED * variance[parent])] = 0
    shrinkage[size == 0], shrinkage[0] = 1, 0
    return np.asarray(shrinkage)


def allowing_for_class_weights(tree: Tree, problem: Problem) -> Tree:
    """Where one class's rows stand for many more than another's, a small leaf with none of them is seldom so pure.

    Each node is given one more such row, at the rates of the whole. That makes its odds right on average.
    """
    if problem.labels is None or problem.weights is None or problem.counted:
        return tree
    rows = np.bincount(problem.labels)
    row_weights = np.bincount(problem.labels, problem.weights)[rows > 0] / rows[rows > 0]
    if row_weights.max() < _UNEVEN * row_weights.min():
        return tree
    weight, added = tree["weight"][:, None], np.ptp(row_weights)
    return constrained(
        replace(tree, value=(weight * tree.mean + added * tree.mean[0]) / (weight + added)), problem.directions
    )
