"""What the decision rule takes from the training rows once a model is fitted: each node's amounts, and where the
budget ends. It is done again after every change to the model or the rule.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, singledispatch

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.comparing.effects import effects_in
from treegui.learn.deciding.dividing import best_part, divided, undivided
from treegui.learn.deciding.payoff_formulas import node_amounts
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import implementation_of
from treegui.learn.learners.scorecard.grades import regraded
from treegui.learn.options import Options
from treegui.learn.prepare.rows import Setup
from treegui.learn.problem import Problem
from treegui.metrics.sample import Sample
from treegui.model.deciding.nodes import UNSET, Allocation, leaf_allocation, taken_within
from treegui.model.kinds import SingleTree
from treegui.model.kinds.ensembles import Ensemble
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.targets import Experiment, Target
from treegui.model.targets.experiment import NEAR_ENOUGH
from treegui.model.tree import Tree

_MOST_DIVISIONS = 3  # Each adds a condition to the rule of a group.
OUT_OF_REACH = 1e30  # A cut that no row passes, and that every database can hold.
_TYPICAL_ROWS = 1000  # They place a budget in steps of 0.1% of the rows.
_ROWS_TO_PREDICT = 2500  # To choose those from. They give a share to within about a point, and more slow all training.
_USUAL_ON_A_SIDE = 20  # Rows of a leaf's part on an experiment's smaller side. With fewer, its effect is noise.


def with_policy(fit: Fit, problem: Problem, options: Options) -> Fit:
    return _with_policy(fit.grown, fit, problem, options)


@singledispatch
def _with_policy(model: Predictor, fit: Fit, problem: Problem, options: Options) -> Fit:
    """A budget goes to the rows above a cut."""
    if model.target.decision.budget is None:
        return fit
    target = model.target.with_decision(budget_cut=_budget_cut(fit.pruned(), problem, options))
    return regraded(replace(fit, grown=model.with_target(target)), problem)


@_with_policy.register
def _with_policy_for_leaves(model: SingleTree, fit: Fit, problem: Problem, options: Options) -> Fit:
    """A budget goes to whole leaves."""
    fit = _with_amounts(undivided(fit, problem), problem)
    if fit.grown.target.budget is None or (spending := _spending(fit.grown.target, problem)) is None:
        return fit
    return _with_leaves_divided(fit, problem, options, spending)


@dataclass(frozen=True, eq=False)
class _Spending:
    merits: Floats  # Of acting on each row.
    allocation: Callable[[Tree], Allocation]
    fewest_rows: float  # In a part of a leaf.


@singledispatch
def _spending(target: Target, problem: Problem) -> _Spending | None:
    merits = target.decision.merit(problem.answers[:, : target.width], target.acted_on, problem.payoff_amounts)
    return _Spending(merits, partial(leaf_allocation, target=target), problem.smallest_shown_group)


@_spending.register
def _spending_on_offers(target: Experiment, problem: Problem) -> _Spending | None:
    """Where the effect is the same for all, a split would be no better than choosing rows at random."""
    effects = effects_in(problem, Progress())
    if not effects.are_uneven:
        return None

    def allocation(tree: Tree) -> Allocation:
        shares = target.treated_shares(tree)[tree.leaves]
        in_part = np.flatnonzero((shares > 0) & (shares < 1))
        share = float(tree["weight"][tree.leaves] @ (shares == 1) / tree["weight"][0])
        return Allocation((shares == 1).astype(int), share, int(in_part[0]) if len(in_part) else None)

    treated = np.average(problem.truth[0][problem.rows, 1], weights=problem.sizes)
    fewest = max(_USUAL_ON_A_SIDE, 3 * problem.smallest_private_leaf) / min(treated, 1 - treated)
    return _Spending(target.offer.payoffs(effects.by_row), allocation, float(fewest))


def _with_leaves_divided(fit: Fit, problem: Problem, options: Options, spending: _Spending) -> Fit:
    """The best leaf that does not fit is divided, until the budget is spent or nothing more would pay."""
    budget, total = fit.grown.target.budget or 0.0, problem.sample.weights.sum()
    usual = min(implementation_of(options).min_leaf(problem, options), budget * problem.n_rows / 2)
    min_leaf = max(options.min_leaf or usual, spending.fewest_rows)
    best, spent = fit, spending.allocation(tree := fit.pruned().tree)
    most_spent = spent.share
    for divisions_left in range(_MOST_DIVISIONS, 0, -1):
        if spent.next is None or spent.share >= (1 - NEAR_ENOUGH) * budget:
            break
        leaf = int(tree.leaves[spent.next])
        is_in_leaf = route(tree, problem.columns, problem.rows).leaves == leaf
        split = best_part(
            problem.part(is_in_leaf),
            spending.merits[is_in_leaf],
            used=tree.used_features.tolist(),
            room=(budget - spent.share) * total,
            min_leaf=min_leaf,
            slack=NEAR_ENOUGH * budget * total,
            must_fit=divisions_left == 1,
        )
        if split is None or (after := divided(fit, leaf, split, problem)) is None:
            break
        fit = _with_amounts(after, problem)
        spent = spending.allocation(tree := fit.pruned().tree)
        if tree.sides is not None and tree.sides[..., 0].min() < problem.smallest_shown_group:
            break  # A part of a comparison has too few rows on one side.
        if spent.share > most_spent:
            best, most_spent = fit, spent.share
    return best


@singledispatch
def with_typical_chances(model: Predictor, setup: Setup, options: Options) -> Predictor:
    """With what it needs to take a new budget once its training rows are gone. A model with groups has that."""
    return model


@with_typical_chances.register
def _with_typical_chances(model: Ensemble, setup: Setup, options: Options) -> Predictor:
    """They are evenly spaced, by weight, from the lowest chance of the outcome to the highest.

    They come from the test rows, if there are any, since an ensemble is too sure of the rows that trained it.
    """
    if not model.target.can_decide:
        return model
    if len(setup.held_out):
        problem = setup.held.sampled(_ROWS_TO_PREDICT)
        chances = model.values(problem.columns, problem.rows)[:, : model.target.width]
    else:
        problem, chances = _chances_as_if_new(model, setup.problem, options, most_rows=_ROWS_TO_PREDICT)
    order = np.argsort(chances[:, model.target.outcome], kind="stable")
    shares = np.cumsum(problem.sample.weights[order]) / problem.sample.weights.sum()
    typical = order[np.searchsorted(shares, (np.arange(_TYPICAL_ROWS) + 0.5) / _TYPICAL_ROWS)]
    return replace(model, typical_chances=chances[typical].round(9))


@singledispatch
def budget_cut_without_rows(model: Predictor) -> float | None:
    """A model with groups has no cut, and gives its budget to whole groups."""
    return None


@budget_cut_without_rows.register
def _budget_cut_without_rows(model: Ensemble) -> float:
    if model.typical_chances is None or model.payoff_features:
        raise TreeguiError(
            "This model needs its training rows for a new budget, as it is from an earlier version or its payoffs are "
            "formulas. Give the budget when you train, use a project, or take the top rows of a file that you score."
        )
    return _cut_among(model.target, model.typical_chances, Sample(np.ones(len(model.typical_chances))), None)


def _chances_as_if_new(model: Predictor, problem: Problem, options: Options, most_rows: int) -> tuple[Problem, Floats]:
    """Some of the training rows, and their chances for the first target."""
    if as_if_new := implementation_of(options).as_if_new:
        problem, values = as_if_new(problem, options, model)
    else:
        problem = problem.sampled(most_rows)
        values = model.values(problem.columns, problem.rows)
    return problem, values[:, : model.target.width]


def _budget_cut(model: Predictor, problem: Problem, options: Options) -> float:
    problem, chances = _chances_as_if_new(model, problem, options, most_rows=len(problem.rows))
    return _cut_among(model.target, chances, problem.sample, model.row_amounts(problem.columns, problem.rows))


def _cut_among(target: Target, chances: Floats, sample: Sample, amounts: Floats | None) -> float:
    """Halfway between the last score that fits and the next, so that no rounding in an export moves a row across it."""
    rule = target.decision
    priority = rule.priority(chances, target.acted_on, amounts)
    by_hand = rule.overruled(np.full(len(chances), UNSET), chances[:, target.outcome])
    by_hand = np.array([*target.action_classes, UNSET])[by_hand]
    room = (rule.budget or 0.0) - sample.mean(by_hand == target.acted_on)
    weights = sample.weights * ((by_hand == UNSET) & rule.is_worth_taking(chances, target.outcome, amounts))
    reach = float(np.abs(priority).max()) or 1.0
    steps, step = np.unique(np.round(-priority / reach, 9), return_inverse=True)
    shares = np.bincount(step, weights) / sample.weights.sum()
    n_taken = taken_within(np.arange(len(steps)), shares, room)
    if room <= 0:
        return OUT_OF_REACH
    if n_taken == len(steps):
        return -max(reach, 1.0)
    last = -steps[n_taken - 1] if n_taken else -steps[0] + 1e-6
    return float(reach * (last - steps[n_taken]) / 2)


def _with_amounts(fit: Fit, problem: Problem) -> Fit:
    tree = fit.grown.tree
    amounts = node_amounts(tree, problem) if fit.grown.target.decision.formulas else None
    return fit if amounts is tree.amounts else fit.with_tree(replace(tree, amounts=amounts))
