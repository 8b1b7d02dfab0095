"""What each node of a single tree decides: a decision set by hand, then the budget, then the `DecisionRule`.

A decision that is set by hand is a *choice*: see `actions.py`.
"""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.model.stored.values import require
from treegui.model.targets import Target
from treegui.model.tree import Tree

UNSET = -1
_ROUNDING = 1e-9  # Shares that add up to the budget must fit in it, though their floats may add up to slightly more.


@dataclass(frozen=True, eq=False)
class Allocation:
    """How a budget is spent on a tree's leaves."""

    decisions: Integers
    share: float  # Of the rows, that are acted on.
    next: int | None  # The place of the best leaf that is worth taking and does not fit.


def taken_within(queue: Integers, shares: Floats, room: float) -> int:
    """How many of the groups in the `queue` fit. It stops at the first that does not, even if a later one would."""
    return int((np.cumsum(shares[queue]) <= room + _ROUNDING).sum())


def leaf_allocation(tree: Tree, target: Target) -> Allocation:
    """Act on whole `tree.leaves`, best first, until one does not fit. The target is the model's first.

    Those that were given the action by hand are paid for first.
    """
    rule, label, leaves = target.decision, target.acted_on, tree.leaves
    assert rule.budget is not None
    probabilities, amounts = tree.value[leaves, : target.width], tree.amounts_at(leaves)
    by_hand, weights = _classes_by_hand(tree, target)[leaves], tree["weight"][leaves]
    shares = weights / (weights.sum() or 1)

    is_wanted = (by_hand == UNSET) & rule.is_worth_taking(probabilities, target.outcome, amounts)
    order = np.lexsort((-probabilities[:, label], -rule.merit(probabilities, label, amounts)))
    queue = order[is_wanted[order]]
    n_taken = taken_within(queue, shares, rule.budget - shares[by_hand == label].sum())

    decisions = np.where(by_hand == UNSET, rule.decide_without(probabilities, label, amounts), by_hand)
    decisions[queue[:n_taken]] = label
    return Allocation(
        decisions=decisions,
        share=float(shares[decisions == label].sum()),
        next=int(queue[n_taken]) if n_taken < len(queue) else None,
    )


def node_classes(tree: Tree, target: Target) -> Integers:
    """For the model's first target, which has classes."""
    probabilities, rule, label = tree.value[:, : target.width], target.decision, target.acted_on
    if rule.budget is None:
        decisions = target.decide(probabilities, tree.amounts)
    else:
        by_leaf = leaf_allocation(tree, target).decisions
        taken = np.zeros(len(tree))
        taken[tree.leaves] = tree["weight"][tree.leaves] * (by_leaf == label)
        is_mostly_taken = tree.sum_up(taken) > tree["weight"] / 2
        decisions = np.where(is_mostly_taken, label, rule.decide_without(probabilities, label, tree.amounts))
        decisions[tree.leaves] = by_leaf
    by_hand = _classes_by_hand(tree, target)
    return np.where(by_hand == UNSET, decisions, by_hand)


def _classes_by_hand(tree: Tree, target: Target) -> Integers:
    """The class that the decision in force at each node counts as, or UNSET."""
    return np.array([*target.action_classes, UNSET])[decisions_in_force(tree)]


def set_decisions(tree: Tree) -> Integers:
    """The choice that was set at each node, or UNSET."""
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
    """With the choice for all of a node's rows set by hand, or with None, left to the model."""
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


def with_choices_recoded(tree: Tree, old: Target, new: Target) -> Tree:
    """For a target whose classes or actions have changed.

    An action that was removed becomes the class that it counted as. A decision for a removed class is unset.
    """
    if not is_decided(tree).any():
        return tree
    classes = {text: place for place in range(len(new.classes)) for text in new.as_feature.spelt(place)}
    others = {name: new.width + place for place, (name, _) in enumerate(new.decision.other_actions)}
    recoded = []
    for choice, (name, label) in enumerate(zip(old.action_names, old.action_classes, strict=True)):
        as_class = next((classes[text] for text in old.as_feature.spelt(label) if text in classes), UNSET)
        recoded.append(as_class if choice < old.width else others.get(name, as_class))
    return with_set_decisions(tree, np.array([*recoded, UNSET])[set_decisions(tree)])


def is_decided(tree: Tree) -> Mask:
    """Whether a decision was set at each node itself."""
    return set_decisions(tree) != UNSET


def check_decisions(tree: Tree, target: Target, has_groups: bool) -> None:
    """Of a model that is being read from a file."""
    by_node, n_choices = set_decisions(tree), len(target.action_names) if has_groups else 0
    require(((by_node >= UNSET) & (by_node < n_choices)).all(), "a decision is no class")
    require(has_groups or not target.decision.takes_whole_groups, "it has a budget, but no groups and no cut")
    is_sound = tree.amounts is None or tree.amounts.shape == (len(tree), len(target.decision.formulas))
    require(is_sound, "its amounts do not match its payoffs")
