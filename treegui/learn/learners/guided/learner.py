"""The guided tree. An ensemble helps to choose its splits, and the real rows must support them."""

import math
from dataclasses import replace

import numpy as np

from treegui.learn import fit, pruning
from treegui.learn.figures import remeasured, tally
from treegui.learn.learners import classic
from treegui.learn.learners.guided.for_payoffs import grown_for_payoffs, payoff_inputs
from treegui.learn.learners.guided.growth import Growth, Proposal
from treegui.learn.learners.learner import Implementation, Task, with_predictions
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights
from treegui.learn.teaching.selection import FEW_ROWS, leaf_sizes, screened, searchable
from treegui.learn.teaching.training_sets import AugmentedSet, has_too_many_classes
from treegui.model.routing import route
from treegui.model.tree import Tree

_SPLIT_OPTIMISM = 8  # In rows' worth of error: about how much better a split looks on the rows that chose it.


def _fit(task: Task) -> fit.Fit:
    problem, options = task.problem.in_own_order(), task.options
    fixed = [] if task.kept is None else task.kept.used_features.tolist()
    fixed += payoff_inputs(task)
    offered = searchable(problem, fixed)
    chosen = screened(offered, task, fixed)
    proposal = Growth(task, offered, is_taught=False).proposal()
    if chosen.paired or (chosen.trusted and not has_too_many_classes(chosen.problem)):
        proposal = _best(proposal, Growth(task, chosen, is_taught=True), problem)

    growth, level = proposal.growth, fit.given_level(options)
    tree = proposal.measured(proposal.over_budget, growth.problem)
    curve = growth.curve(tree) if task.wants_curve or problem.n_rows < FEW_ROWS else None
    if level is None:  # What has no support, or is over the budget, is kept below level 0 for the slider to offer.
        shown = proposal.measured(proposal.unsupported, growth.problem)
        strength = pruning.with_hidden_splits(proposal.tree, proposal.gains, proposal.unsupported, shown["strength"])
        tree, level = proposal.tree.having(strength=strength), 0.0
        curve = curve and replace(curve, best=int(np.abs(curve.leaves - shown.n_leaves).argmin()))
    result = fit.at_level(remeasured(growth.selection.widened(tree), problem)[0], problem, options, level, curve)
    result = result.with_round_thresholds(problem, growth.rules.min_leaf, pruning.USERS_OWN, task.progress)
    if options.payoffs and problem.targets[0].can_decide:
        result = result.with_tree(with_predictions(result.grown.tree, problem, options.algorithm))
        return grown_for_payoffs(result, replace(task, problem=problem), chosen)
    return result


def _best(plain: Proposal, taught: Growth, problem: Problem) -> Proposal:
    """A few very clear splits, where they predict as well as the teacher does. Otherwise the full taught tree.

    The `plain` tree has seen every row and column, and so may show what a sample or the screen did not.
    """
    assert isinstance(taught.rows, AugmentedSet)
    full = taught.proposal(taught.selection.trusted)
    errors = {proposal: _error(proposal.shown, problem) for proposal in (plain, taught.proposal(), full)}

    def with_price(error: float, proposal: Proposal, price: float) -> float:
        """Each split costs that share of the error. Of exact trees, the smaller wins."""
        return (error + problem.tolerance) * (1 + price * (proposal.shown.n_leaves - 1))

    size = max(effective_weights(problem).sum(), 2)
    gain_of_noise = 2 * math.log(size) / size  # About what its best split gains.
    clearest = min(errors, key=lambda proposal: with_price(errors[proposal], proposal, gain_of_noise))
    sample = replace(taught.problem, features=problem.features, columns=problem.columns)
    optimism = _SPLIT_OPTIMISM / effective_weights(sample).sum()
    if (
        with_price(_error(clearest.shown, sample), clearest, optimism)
        <= taught.rows.teachers_error + 2 * problem.tolerance
    ):
        return clearest
    return plain if len(sample.rows) < len(problem.rows) and errors[plain] < errors[full] else full


def _error(tree: Tree, problem: Problem) -> float:
    """On the problem's rows, as a share of what one leaf makes."""
    found = tally(tree, problem, route(tree, problem.columns, problem.rows).leaves, problem.learning_weights)
    errors = found.error(found.mean, problem.scale)
    return float(errors[tree.is_leaf].sum() / (errors[0] or 1))


GUIDED = Implementation(_fit, classic.rounded_splits, lambda problem, options: leaf_sizes(problem, options)[1])
