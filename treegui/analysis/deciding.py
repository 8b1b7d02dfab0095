"""Edits to how a model decides. None of them trains it again, though a budget may divide a leaf."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial, singledispatch
from itertools import pairwise
from typing import Any

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.binding import on_training_rows
from treegui.analysis.editing.edits import marked_optimistic, with_target
from treegui.analysis.switching import shown_if_it_can_be
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.deciding.payoff_formulas import with_payoff_formulas
from treegui.learn.deciding.policy import budget_cut_without_rows, with_policy
from treegui.learn.learners.scorecard.grades import regraded
from treegui.learn.option_specs import Affects
from treegui.learn.options import Options, affecting
from treegui.learn.prepare.columns import columns_of
from treegui.model.deciding import nodes as by_hand
from treegui.model.deciding.actions import name_of_choice, place_of_choice, with_other_name, with_range
from treegui.model.deciding.payoffs import cells_in, cells_of, has_formulas
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.predictor import Predictor

RULE_OPTIONS = affecting(Affects.DECISION)


def with_rule(analysis: Analysis, **changes: Any) -> Analysis:
    """With other `RULE_OPTIONS`. Without training rows, a budget goes to whole groups, if the model has any."""
    analysis.model.target.require_decision_rule()
    options = replace(analysis.options, **changes)
    if options == analysis.options:
        return analysis
    old = analysis.trained.grown.target
    if replace(options, actions=analysis.options.actions) == analysis.options:
        named = old.with_rule(options.given()).decision
        renamed = old.with_decision(actions=named.actions, ranges=named.ranges)
        if renamed.acted_on == old.acted_on:
            return with_target(analysis, options, renamed)
    if analysis.rows.training is None:
        changed = _decided_without_rows(analysis, options)
    else:
        changed = _on_own_rows(analysis, partial(_decided_on_rows, options=options), Progress())
    if (options.payoffs, options.budget) != (analysis.options.payoffs, analysis.options.budget):
        changed = replace(changed, fit=replace(changed.trained, is_grown_for_payoffs=False))
    # Users choose a cut-off by looking at the test scores. Payoffs and budgets come from the business.
    is_tuned = (options.cutoff, options.action_ranges) != (analysis.options.cutoff, analysis.options.action_ranges)
    return marked_optimistic(changed) if is_tuned else changed


def _decided_on_rows(analysis: Analysis, options: Options) -> Analysis:
    setup, (target, *others) = analysis.required_setup, analysis.trained.grown.targets
    whole = replace(setup.whole, targets=(target.with_rule(options.given()).with_decision(budget_cut=None), *others))
    whole = with_payoff_formulas(whole, setup.problem, options.payoffs, columns_of(analysis.prepared))
    analysis = replace(analysis, rows=replace(analysis.rows, setup=replace(setup, whole=whole)))
    analysis = _with_policy(with_target(analysis, options, whole.targets[0]))
    if options.budget is not None:  # Applying the budget has already worked out the grades.
        return analysis
    return replace(analysis, fit=regraded(analysis.trained, analysis.problem))


def _decided_without_rows(analysis: Analysis, options: Options) -> Analysis:
    model = analysis.trained.grown
    old, new = model.target, model.target.with_rule(options.given())
    cells = cells_of(options.payoffs, old)
    if cells != cells_in(old.decision):
        if has_formulas(cells):
            raise TreeguiError(
                "A payoff that is a formula is worked out on the training rows, which a model does not hold. "
                "Give the payoffs when you train, or use a project."
            )
        if model.tree.amounts is not None:
            analysis = replace(analysis, fit=analysis.trained.with_tree(replace(model.tree, amounts=None)))
    cuts_alike = (new.decision.budget, new.acted_on) == (old.decision.budget, old.acted_on)
    if not cuts_alike or new.decision.by_row != old.decision.by_row:
        new = new.with_decision(budget_cut=None)
    if new.decision.takes_whole_groups:
        new = new.with_decision(budget_cut=budget_cut_without_rows(model.with_target(new)))
    changed = with_target(analysis, options, new)
    return replace(changed, fit=regraded(changed.trained, None))


def _with_policy(analysis: Analysis) -> Analysis:
    return replace(analysis, fit=with_policy(analysis.trained, analysis.problem, analysis.options))


def _on_own_rows(analysis: Analysis, work: Callable[[Analysis], Analysis], progress: Progress) -> Analysis:
    """Does the work on the training rows. If another table was on show, it is shown again afterwards."""
    if analysis.rows.are_own:
        return work(analysis)
    after = work(on_training_rows(analysis, progress))
    return after if after.other_table is None else shown_if_it_can_be(after, after.other_table, progress)


def with_policy_updated(before: Analysis, after: Analysis, progress: Progress) -> Analysis:
    """After an edit that moved rows or decisions, the budget is applied again and the amounts are worked out again."""
    if before.fit is None or after.fit is None or after.fit is before.fit or after.rows.training is None:
        return after
    old, new = before.model.target, after.model.target
    if not any(target.budget is not None or target.decision.formulas for target in (old, new)):
        return after
    is_new_rule = old.decision != new.decision or old.rule_options != new.rule_options
    is_up_to_date = is_new_rule and old.outcome == new.outcome  # Only `with_rule` does this, and it applies the budget.
    if is_up_to_date or _predict_alike(before.model, after.model):
        return after
    return _on_own_rows(after, _with_policy, progress)


def _predict_alike(first: Predictor, second: Predictor) -> bool:
    """Names and marks may differ."""
    if first.base != second.base or first.target != second.target or len(first.trees) != len(second.trees):
        return False
    return all(
        np.array_equal(tree.value, other.value)
        and np.array_equal(tree.keys, other.keys)
        and np.array_equal(tree["decision"], other["decision"])
        and (tree.amounts is None) == (other.amounts is None)
        for tree, other in zip(first.trees, second.trees, strict=True)
    )


def with_decision_for_all(analysis: Analysis, nodes: Iterable[Sequence[int]], choice: int | None) -> Analysis:
    """With the action for some nodes of a single tree set by hand. A `choice` of None leaves it to the model again.

    Nodes are given by their branches, since freeing one may let the slider prune others.
    """
    analysis.model.target.require_decision_rule()
    tree = analysis.grown
    for branches in nodes:
        if tree.depth[node := tree.follow(branches)] != len(branches):
            raise TreeguiError("That node is no longer in the tree.")
        tree = by_hand.with_decision(tree, node, choice)
    changed = replace(analysis, fit=analysis.trained.with_tree(tree))
    # An action such as Refer may count as the one that it replaces, and then changes no score.
    before, after = (one.model.node_decisions[0][one.model.tree.leaves] for one in (analysis, changed))
    return changed if np.array_equal(before, after) else marked_optimistic(changed)


def with_decision_for_ranges(analysis: Analysis, ranges: Iterable[tuple[float, float]], choice: int | None) -> Analysis:
    """For a model that has no leaves. Each range is of the chance of the outcome."""
    named = analysis.options.action_ranges
    name = None if choice is None else name_of_choice(choice, analysis.model.target)
    for low, high in ranges:
        named = with_range(named, low, high, name)
    return with_rule(analysis, action_ranges=named)


def with_other_action(analysis: Analysis, name: str, counts_as: int) -> tuple[Analysis, int]:
    """With an action that is new, such as Refer, and that choice. For money and the budget, it counts as a class."""
    renamed = with_rule(analysis, actions=with_other_name(analysis.model.target, name, counts_as))
    return renamed, place_of_choice(renamed.model.target.decision.actions[counts_as][-1], renamed.model.target)


def decided(analysis: Analysis, changes: Mapping[str, Any], by_leaf: Mapping[Any, Any]) -> Analysis:
    """With `changes` to the rule, and from the numbers of groups to the names of classes or actions, or None.

    The numbers are those of the model as it is given, before a new budget divides any leaf.
    """
    if not isinstance(by_leaf, Mapping):
        raise TreeguiError("leaves must be a dict, like {3: 'yes'}.")
    if not by_leaf:
        return with_rule(analysis, **changes)
    if "actions" in changes:
        analysis = with_rule(analysis, actions=changes["actions"])
    analysis.model.target.require_decision_rule()
    model, changed = analysis.model, analysis
    for number, name in by_leaf.items():
        choice = None if name is None else place_of_choice(name, model.target)
        changed = _with_group_decided(model, changed, number, choice)
    return with_rule(with_policy_updated(analysis, changed, Progress()), **changes)


@singledispatch
def _with_group_decided(model: Predictor, analysis: Analysis, number: object, choice: int | None) -> Analysis:
    """`model` is the one that gave the groups their numbers."""
    raise TreeguiError("A forest or boosting has no numbered groups. Give action_ranges instead.")


@_with_group_decided.register
def _with_leaf_decided(model: SingleTree, analysis: Analysis, number: object, choice: int | None) -> Analysis:
    leaf = model.tree.leaves[_place_of_group(number, model.n_leaves)]
    return with_decision_for_all(analysis, [model.tree.branches_to(leaf)], choice)


@_with_group_decided.register
def _with_band_decided(model: Scorecard, analysis: Analysis, number: object, choice: int | None) -> Analysis:
    ranges = band_ranges(model)
    return with_decision_for_ranges(analysis, [ranges[_place_of_group(number, len(ranges))]], choice)


def _place_of_group(number: object, n_groups: int) -> int:
    if not str(number).isdecimal() or not 1 <= int(str(number)) <= n_groups:
        raise TreeguiError(f"There is no leaf {number!r}. They are numbered from 1 to {n_groups:,}.")
    return int(str(number)) - 1


def band_ranges(model: Scorecard) -> list[tuple[float, float]]:
    """For each band of a scorecard for classes, the chances of the outcome that it spans."""
    edges = model.scale.bands.keys
    if len(model.base) == 1:  # Totals are whole, so no row lies near the chance of half a point less.
        edges = np.append(np.append(-np.inf, edges - 0.5), np.inf)
        edges = model.values_of(edges[:, None])[:, model.target.outcome].round(9)
    else:
        edges = np.append(np.append(0.0, edges), 1.0)
    return [(min(ends), max(ends)) for ends in pairwise(edges.tolist())]
