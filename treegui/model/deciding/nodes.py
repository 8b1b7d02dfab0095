"""What each node of a single tree decides: a decision set by hand, then the budget, then the `DecisionRule`."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.model.stored.values import require
from treegui.model.targets import Target
from treegui.model.tree import Tree

UNSET = -1
_ROUNDING = 1e-9  # Shares that add up to the budget must fit in it, though their floats may come to a hair more.


@dataclass(frozen=True, eq=False)
class Allocation:
    """How a budget is spent on some segments."""

    decisions: Integers
    share: float  # Of the rows, that are given the outcome.
    next: int | None  # The best segment that is worth taking and does not fit.


def allocate(target: Target, probabilities: Floats, weights: Floats, by_hand: Integers | None = None) -> Allocation:
    """Give the outcome to whole segments, best first, until one does not fit.

    Those that were given it `by_hand` are paid for first. One that the payoffs or the cut-off would refuse is never
    taken. A worse segment does not jump the queue for being small.
    """
    rule, outcome = target.decision, target.outcome
    assert rule.budget is not None
    by_hand = np.full(len(weights), UNSET) if by_hand is None else by_hand
    shares = weights / (weights.sum() or 1)

    is_wanted = by_hand == UNSET
    if rule.payoffs or rule.cutoff is not None:
        is_wanted &= rule.decide(probabilities, outcome) == outcome
    order = np.lexsort((-probabilities[:, outcome], -rule.merit(probabilities, outcome)))
    queue = order[is_wanted[order]]
    spent = shares[by_hand == outcome].sum() + np.cumsum(shares[queue])
    n_taken = int((spent <= rule.budget + _ROUNDING).sum())

    decisions = np.where(by_hand == UNSET, rule.decide_without(probabilities, outcome), by_hand)
    decisions[queue[:n_taken]] = outcome
    return Allocation(
        decisions=decisions,
        share=float(shares[decisions == outcome].sum()),
        next=int(queue[n_taken]) if n_taken < len(queue) else None,
    )


def leaf_allocation(tree: Tree, target: Target) -> Allocation:
    """For `tree.leaves`, by their shares of the training rows. The target is the model's first."""
    leaves = tree.leaves
    return allocate(
        target, tree.value[leaves, : target.width], tree["weight"][leaves], decisions_in_force(tree)[leaves]
    )


def node_classes(tree: Tree, target: Target) -> Integers:
    """For the model's first target, which has classes."""
    probabilities, rule = tree.value[:, : target.width], target.decision
    if rule.budget is None:
        decisions = rule.decide(probabilities, target.outcome)
    else:
        by_leaf = leaf_allocation(tree, target).decisions
        taken = np.zeros(len(tree))
        taken[tree.leaves] = tree["weight"][tree.leaves] * (by_leaf == target.outcome)
        is_mostly_taken = tree.sum_up(taken) > tree["weight"] / 2
        decisions = np.where(is_mostly_taken, target.outcome, rule.decide_without(probabilities, target.outcome))
        decisions[tree.leaves] = by_leaf
    by_hand = decisions_in_force(tree)
    return np.where(by_hand == UNSET, decisions, by_hand)


def set_decisions(tree: Tree) -> Integers:
    """The place of the class that was set at each node, or UNSET."""
    return tree["decision"].astype(np.int64) + UNSET


def with_set_decisions(tree: Tree, decisions: Integers) -> Tree:
    return tree.having(decision=decisions - UNSET)


def decisions_in_force(tree: Tree) -> Integers:
    """A decision is about a node's rows, so it holds for all below the node that have none of their own."""
    by_node = set_decisions(tree)
    in_force = by_node.copy()
    for node in np.flatnonzero(by_node != UNSET).tolist():  # In level order, so that lower ones come later and win.
        in_force[tree.under(node)] = by_node[node]
    return in_force


def with_decision(tree: Tree, node: int, label: int | None) -> Tree:
    """With the class for all of a node's rows set by hand, or with None, left to the model."""
    by_node, in_force = set_decisions(tree), decisions_in_force(tree)
    above = tree.path(node)[:-1]
    if label is None:  # A decision from above must go, but still holds for the other branches.
        for ancestor in above:
            by_node[tree.children(ancestor)] = in_force[tree.children(ancestor)]
        by_node[above] = UNSET
    by_node[tree.under(node)] = UNSET
    by_node[node] = UNSET if label is None else label
    return with_set_decisions(tree, by_node)


def with_decisions_of(tree: Tree, kept: Tree) -> Tree:
    """A tree that was grown from `kept` gets back the decisions that were set on that."""
    by_node, old = set_decisions(tree), set_decisions(kept)
    for node in np.flatnonzero(old != UNSET).tolist():
        by_node[tree.follow(kept.branches_to(node))] = old[node]
    return with_set_decisions(tree, by_node)


def is_decided(tree: Tree) -> Mask:
    """Whether a decision was set at each node itself."""
    return set_decisions(tree) != UNSET


def check_decisions(tree: Tree, target: Target, has_groups: bool) -> None:
    """Of a model that is being read from a file."""
    by_node, n_classes = set_decisions(tree), len(target.classes) if has_groups else 0
    require(((by_node >= UNSET) & (by_node < n_classes)).all(), "a decision is no class")
    require(has_groups or target.decision.budget is None, "it has a budget, but is not a single tree")
