"""Pruning gives each node a strength. A node is collapsed when its strength is at or below the chosen level."""

from statistics import NormalDist

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.compiled import kernel, step
from treegui.model.deciding.nodes import is_decided
from treegui.model.tree import Mark, Tree

UNPRUNED = -1.0
USERS_OWN = Mark.EDITED | Mark.LOCKED | Mark.EXPANDED
_SAME_STRENGTH = 1e-9  # Strengths that differ by a smaller share differ only by rounding.
_LEAST_POSITIVE = np.finfo(float).tiny
_LEAST_ERRORS_SAVED = 0.1  # C4.5's own margin in favour of a leaf.


def cost_complexity(tree: Tree, gains: Floats) -> Floats:
    """The alpha at which each node collapses: the least gain for each added leaf, among the splits below it."""
    inner = np.flatnonzero(~tree.is_leaf)
    strength = np.zeros(len(tree))
    links = np.vstack([np.full((3, len(tree)), -1), np.arange(len(tree))])
    _weakest_links(tree.parent, inner, gains.copy(), tree["n_children"] - 1.0, strength, links)
    return _with_ties_joined(strength)


def contribution(tree: Tree, gains: Floats) -> Floats:
    """A split lasts as long as the greatest contribution at or below it."""
    strength = gains.copy()
    for level in tree.levels[:0:-1]:
        np.maximum.at(strength, tree.parent[level], strength[level])
    return _with_ties_joined(strength)


def passing_through(tree: Tree, gains: Floats, collapsed: Mask) -> Floats:
    """Cost-complexity strengths, moved so that level 0 gives the tree with these nodes collapsed."""
    kept = np.maximum(cost_complexity(tree.pruned(collapsed), gains[tree.visible(collapsed)]), _LEAST_POSITIVE)
    return one_by_one(tree.having(strength=with_hidden_splits(tree, gains, collapsed, kept)), level=0.0)


def with_hidden_splits(tree: Tree, gains: Floats, collapsed: Mask, kept: Floats) -> Floats:
    """Strengths for a whole tree, given those of the `kept` part. The rest lie below zero, in their own order."""
    visible = tree.visible(collapsed)
    strength = -1 / (2 + cost_complexity(tree, gains) / (gains.sum() or 1))
    strength[visible] = np.where(collapsed[visible], strength[visible], kept)
    return strength


def one_by_one(tree: Tree, level: float) -> Floats:
    """Equal strengths are made to differ in their last digits, so that the slider stops at every size.

    Deeper splits become the weaker, and none crosses `level`.
    """
    inner = np.flatnonzero(~tree.is_leaf)
    inner = inner[np.argsort(tree["strength"][inner], kind="stable")]
    in_order, places = tree["strength"][inner], np.arange(len(inner))
    ahead, behind = (
        places - np.searchsorted(in_order, in_order),
        np.searchsorted(in_order, in_order, "right") - 1 - places,
    )
    strength = tree["strength"].copy()
    strength[inner] += np.where(in_order <= level, -ahead, behind) * 2 * np.abs(np.spacing(in_order))
    return strength


def error_based(tree: Tree, weight: Floats, errors: Floats, confidence: float) -> Mask:
    """The nodes that C4.5 collapses: those whose branches are not expected to make fewer errors.

    `errors` has a column for each target.
    """
    expected = sum(_expected_errors(weight, column, confidence) for column in errors.T)
    best, collapsed = np.array(expected), np.zeros(len(tree), bool)
    below = np.zeros(len(tree))
    for level in tree.levels[::-1]:
        inner = level[~tree.is_leaf[level]]
        collapsed[inner] = best[inner] <= below[inner] + _LEAST_ERRORS_SAVED
        best[inner] = np.where(collapsed[inner], best[inner], below[inner])
        np.add.at(below, tree.parent[level], best[level])
    return collapsed


def _expected_errors(rows: Floats, errors: Floats, confidence: float) -> Floats:
    """The upper confidence limit of the errors: exact for none, Wilson's for one or more, and a blend between."""
    rows, z = np.maximum(rows, 1e-9), NormalDist().inv_cdf(1 - confidence)
    rate = np.minimum((np.maximum(errors, 1) + 0.5) / rows, 1)
    some = (rate * rows + z**2 / 2 + z * np.sqrt(rate * (1 - rate) * rows + z**2 / 4)) / (1 + z**2 / rows)
    none = rows * (1 - confidence ** (1 / rows))
    return np.asarray(np.where(errors < 1, none + errors * (some - none), some))


def best_within(tree: Tree, gains: Floats, budget: int) -> Mask:
    """The nodes to collapse for the greatest gain with at most `budget` leaves."""
    is_held = held_open(tree)
    gains = np.where(is_held, gains.sum() + 1, gains)
    budget = max(budget, int(1 + (tree["n_children"] - 1)[is_held].sum()))
    best: dict[int, Floats] = {}  # For each node, the most that 1, 2, … leaves below it can gain.
    shares: dict[int, Integers] = {}  # For each child, its leaves when it and its earlier siblings have so many.
    for node in range(len(tree) - 1, -1, -1):
        total = np.array([gains[node]])
        for child in tree.children(node):
            of_child = best.pop(child)
            table = np.full((len(of_child), len(total) + len(of_child)), -np.inf)
            for leaves, gain in enumerate(of_child, 1):
                table[leaves - 1, leaves : leaves + len(total)] = total + gain
            total, shares[child] = table.max(axis=0)[: budget + 1], table.argmax(axis=0) + 1
        best[node] = np.append(0.0, total[2:])
    leaves_at = {0: int(best[0].argmax()) + 1}
    collapsed = np.ones(len(tree), bool)
    while leaves_at:
        node, leaves = leaves_at.popitem()
        collapsed[node] = leaves == 1
        for child in reversed(tree.children(node)) if leaves > 1 else ():
            leaves_at[child] = int(shares[child][leaves])
            leaves -= leaves_at[child]
    return collapsed


def held_open(tree: Tree, marks: Mark = USERS_OWN) -> Mask:
    """The splits that the user made, locked or expanded, and those above them or above a decision set by hand."""
    marked = tree.marked(marks) & ~tree.is_leaf
    marked[tree.parent[1:][is_decided(tree)[1:]]] = True
    return tree.sum_up(marked) > 0 if marked.any() else marked


def collapsed_at(tree: Tree, level: float) -> Mask:
    """The user's own choices outrank the level, and so does a split that the budget made."""
    by_level = (tree["strength"] <= level) & ~held_open(tree) & ~tree.marked(Mark.BUDGET)
    return np.asarray((by_level | tree.marked(Mark.COLLAPSED)) & ~tree.is_leaf)


def steps(tree: Tree) -> tuple[Floats, Integers]:
    """The levels at which the tree changes, rising, and its leaves at each, before a budget divides any."""
    inner = ~tree.is_leaf & tree.visible(tree.marked(Mark.COLLAPSED)) & ~tree.marked(Mark.COLLAPSED | Mark.BUDGET)
    free = inner & ~held_open(tree)
    levels, place = np.unique(tree["strength"][free], return_inverse=True)
    lost = np.cumsum(np.bincount(place, tree["n_children"][free] - 1)).astype(int)
    return np.append(UNPRUNED, levels), 1 + (tree["n_children"][inner] - 1).sum() - np.append(0, lost)


def errors_along(tree: Tree, errors: Floats, levels: Floats) -> Floats:
    """The tree's total error at each level, given each node's error as a leaf."""
    strength = np.where(held_open(tree), np.inf, tree["strength"])[~tree.is_leaf]
    saved = (errors - tree.sum_of_children(errors))[~tree.is_leaf]
    order = np.argsort(-strength)
    open_splits = np.searchsorted(-strength[order], -levels, side="left")
    return np.asarray(errors[0] - np.append(0, np.cumsum(saved[order]))[open_splits])


def _with_ties_joined(strength: Floats) -> Floats:
    """Strengths that differ by rounding alone become one, so that they are pruned in the same step."""
    distinct, place = np.unique(strength, return_inverse=True)
    firsts = np.append(True, np.diff(distinct) > _SAME_STRENGTH * distinct[1:])
    return np.asarray(distinct[firsts][np.cumsum(firsts) - 1][place])


@kernel
def _weakest_links(
    parent: Integers, inner: Integers, gain: Floats, leaves: Floats, strength: Floats, links: Integers
) -> None:
    """From the bottom up, a split absorbs the groups of splits below it that would outlast it.

    Each node keeps the groups below it in a skew heap, strongest first.
    """
    heap, left, right, owner = links[0], links[1], links[2], links[3]
    for at in range(len(inner) - 1, -1, -1):
        node = inner[at]
        while heap[node] >= 0 and strength[heap[node]] * leaves[node] >= gain[node]:
            top = heap[node]
            gain[node] += gain[top]
            leaves[node] += leaves[top]
            owner[top], heap[node] = node, _merge(left[top], right[top], left, right, strength)
        strength[node], left[node] = gain[node] / leaves[node], heap[node]
        if node:
            heap[parent[node]] = _merge(heap[parent[node]], node, left, right, strength)
    for node in inner:
        strength[node] = min(strength[owner[node]], strength[parent[node]])


@step
def _merge(first: int, other: int, left: Integers, right: Integers, strength: Floats) -> int:
    root, tail = -1, -1
    while first >= 0 or other >= 0:
        if first < 0 or (other >= 0 and strength[other] > strength[first]):
            first, other = other, first
        if tail < 0:
            root = first
        else:
            left[tail] = first
        if other < 0:
            break
        tail, first = first, right[first]
        right[tail] = left[tail]
    return root
