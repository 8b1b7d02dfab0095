"""Edits to how a model decides. None of them trains it again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.edits import watched, with_target
from treegui.base.errors import TreeguiError
from treegui.learn.options import Affects, affecting
from treegui.learn.prepare.outcome import with_decision_rule
from treegui.model.deciding import nodes as by_hand
from treegui.model.deciding.payoffs import place_of_class

RULE_OPTIONS = affecting(Affects.DECISION)


def with_rule(analysis: Analysis, **changes: Any) -> Analysis:
    """With other `RULE_OPTIONS`. The model is the one that training with them would have given."""
    _require_classes(analysis)
    options = replace(analysis.options, **changes)
    if options == analysis.options:
        return analysis
    changed = with_target(analysis, options, with_decision_rule(analysis.model.target, options))
    # A cut-off is tuned with an eye on the scores. Payoffs and budgets are facts of the business.
    return watched(changed) if options.cutoff != analysis.options.cutoff else changed


def with_decision(analysis: Analysis, node: int, label: int | None) -> Analysis:
    """The user's last word on the class for a node's rows. None leaves it to the model again."""
    return with_decision_for_all(analysis, [analysis.model.tree.branches_to(node)], label)


def with_decision_for_all(analysis: Analysis, nodes: Iterable[Sequence[int]], label: int | None) -> Analysis:
    """Nodes are given by the branches that lead to them, since freeing one may let the slider prune others."""
    _require_classes(analysis)
    if not analysis.has_tree:
        raise TreeguiError("Decisions can be set only on the leaves of a single tree.")
    tree = analysis.grown
    for branches in nodes:
        if tree.depth[node := tree.follow(branches)] != len(branches):
            raise TreeguiError("That node is no longer in the tree.")
        tree = by_hand.with_decision(tree, node, label)
    return watched(replace(analysis, fit=analysis.trained.with_tree(tree)))


def with_leaf_decisions(analysis: Analysis, by_leaf: Mapping[Any, Any]) -> Analysis:
    """From the numbers of leaves to the names of classes, or None."""
    if not isinstance(by_leaf, Mapping):
        raise TreeguiError("leaves must be a dict, like {3: 'yes'}.")
    _require_classes(analysis)
    tree, target = analysis.model.tree, analysis.model.target
    branches = {str(number): tree.branches_to(leaf) for number, leaf in enumerate(tree.leaves.tolist(), 1)}
    for number, name in by_leaf.items():
        if str(number) not in branches:
            raise TreeguiError(f"There is no leaf {number!r}. They are numbered from 1 to {tree.n_leaves:,}.")
        label = None if name is None else place_of_class(name, target)
        analysis = with_decision_for_all(analysis, [branches[str(number)]], label)
    return analysis


def _require_classes(analysis: Analysis) -> None:
    if (target := analysis.model.target).has_amounts:
        raise TreeguiError(f"Decisions are between classes, and the target {target.name!r} is a number.")
