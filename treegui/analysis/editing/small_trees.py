"""Working on a scorecard. Each small tree is explained and edited as a single tree would be, on the same rows."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import hand_work
from treegui.analysis.rows import OwnRows
from treegui.base.errors import TreeguiError
from treegui.learn.figures import remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.scorecard.points import with_order
from treegui.learn.options import DEFAULTS
from treegui.learn.problem import Problem
from treegui.model.decision_rule import DecisionRule
from treegui.model.kinds import SingleTree
from treegui.model.kinds.scorecard import joined
from treegui.model.tree import Mark, Tree

NEEDS_OWN_ROWS = "A scorecard's points are refitted at each change, which needs the rows that they rest on."


def _grown_place(analysis: Analysis, place: int) -> int:
    """Among the grown trees, that of the one which is shown at `place`."""
    return int(analysis.shown[1 + place]) - 1


def _with_folds_noted(analysis: Analysis) -> list[Tree]:
    """With a strength of 0 where the slider collapses them, and 1 elsewhere."""
    fit = analysis.trained
    return [tree.having(strength=tree["strength"] > fit.level) for tree in fit.grown.trees]


def small_tree(analysis: Analysis, place: int) -> Analysis:
    """The tree that is shown at `place`, with the figures of its rows in place of points."""
    if not analysis.rows.are_own:
        raise TreeguiError(NEEDS_OWN_ROWS)
    model, setup = analysis.model, analysis.required_setup
    target = replace(model.target, decision=DecisionRule(class_weights=model.target.decision.class_weights))
    setup = replace(setup, whole=replace(setup.whole, targets=(target,), directions=(0,) * len(model.features)))
    tree, _ = remeasured(_with_folds_noted(analysis)[_grown_place(analysis, place)], setup.problem)
    algorithm = DEFAULTS["algorithm"]
    options = analysis.options.changed(algorithm=algorithm, payoffs=None, cutoff=None, budget=None, monotonic=None)
    fit = Fit(SingleTree(model.features, (target,), (tree,), algorithm), level=0.0)
    return replace(analysis, options=options, rows=OwnRows(analysis.rows.training, bound=setup), fit=fit)


def edited(analysis: Analysis, place: int, edit: Callable[[Analysis], Analysis]) -> Analysis:
    """With one of its trees changed, and all the points refitted."""
    after = edit(small_tree(analysis, place))
    trees = _with_folds_noted(analysis)
    trees[_grown_place(analysis, place)] = after.grown.unmeasured()
    fit = Fit(replace(analysis.trained.grown, trees=tuple(trees), base=()), level=0.0)
    return replace(analysis, fit=with_order(fit, analysis.problem), optimistic=after.optimistic)


def worked_on(analysis: Analysis, problem: Problem) -> tuple[Tree | None, Problem]:
    """The outline of those trees that bear the user's own work, in a new problem's features. None if none does."""
    trees = []
    for tree in _with_folds_noted(analysis):
        if tree["marks"].any() or tree.names:
            single = SingleTree.like(analysis.trained.grown, tree, analysis.trained.grown.targets)
            tree, problem = hand_work.translated(replace(analysis, fit=Fit(single, level=0.0)), problem)
            is_folded = (tree["strength"] <= 0) & ~tree.marked(Mark.EXPANDED | Mark.EDITED | Mark.COLLAPSED)
            trees.append(tree.pruned(is_folded & np.equal(tree.sum_up(tree["marks"]), 0)))
    trees = [tree for tree in trees if len(tree) > 1]
    return (joined(trees) if trees else None), problem
