"""The one way in to all the learners."""

from dataclasses import replace

from treegui.base.progress import Progress
from treegui.base.threads import single_threaded_algebra
from treegui.learn.deciding.policy import with_policy
from treegui.learn.figures import with_categories
from treegui.learn.first_splits import first_tree
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import Task, implementation_of, with_predictions
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.model.tree import Mark, Tree


def learn(
    problem: Problem,
    options: Options,
    progress: Progress,
    kept: Tree | None = None,
    curve: bool = False,
    root: Problem | None = None,
) -> Fit:
    """A single tree begins with the `kept` splits. It is cross-validated if its size needs that, or for its `curve`."""
    if kept is None and options.first_splits:
        kept = first_tree(options.first_splits, problem)
    implementation = implementation_of(options)
    with single_threaded_algebra:
        fit = implementation.fit(Task(problem, options, progress, kept, curve, root))
    min_leaf = implementation.min_leaf(root or problem, options)
    if options.round_thresholds and fit.rounding is None:
        fit = fit.with_round_thresholds(problem, min_leaf, Mark.EDITED | Mark.LOCKED, progress)
    if options.learner.shrinks and not fit.is_grown_for_payoffs:
        fit = fit.with_tree(with_predictions(fit.grown.tree, problem, options.learner.name))
    noted = fit.grown.with_readable_trees(lambda tree: tree if tree.categories else with_categories(tree, problem))
    fit = replace(fit, grown=noted)
    if kept is not None:
        fit = fit.with_undersized_marked(min_leaf)
    return with_policy(fit, problem, options) if root is None else fit
