"""Editing a scorecard: one small tree is changed, with the scorecard's own options, and all points are refitted."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import hand_work
from treegui.analysis.editing.editor import Editor, learnt
from treegui.analysis.rows import OwnRows
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.figures import remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.scorecard.points import with_order, with_points
from treegui.learn.options import Affects, Options, unset
from treegui.learn.prepare.setup import Setup
from treegui.model.kinds import SingleTree
from treegui.model.kinds.scorecard import joined
from treegui.model.tree import Mark, Tree

NEEDS_OWN_ROWS = "A scorecard's points are refitted at each change, which needs the rows that they rest on."


class ScorecardEditor(Editor):
    def tree_at(self, analysis: Analysis, branches: tuple[int, ...]) -> Analysis:
        """Its nodes have the figures of their rows in place of points. Decisions and directions are the whole's."""
        _require_training_rows(analysis)
        model, setup = analysis.model, analysis.required_setup
        targets = (model.target.with_decision(payoffs=(), cutoff=None, budget=None),)
        setup = replace(setup, whole=replace(setup.whole, targets=targets, directions=(0,) * len(model.features)))
        tree, _ = remeasured(_trees(analysis)[_grown_place(analysis, branches)], setup.problem)
        options = replace(analysis.options, monotonic=None, **unset(Affects.DECISION))
        fit = Fit(SingleTree.like(model, tree, targets), level=0.0)
        return replace(analysis, options=options, rows=OwnRows(analysis.rows.training, bound=setup), fit=fit)

    def with_tree_edited(
        self, analysis: Analysis, branches: tuple[int, ...], edit: Callable[[Analysis], Analysis]
    ) -> Analysis:
        after, trees = edit(self.tree_at(analysis, branches)), _trees(analysis)
        trees[_grown_place(analysis, branches)] = after.grown.unmeasured()
        fit = Fit(replace(analysis.trained.grown, trees=tuple(trees), base=()), level=0.0)
        return replace(analysis, fit=with_order(fit, analysis.problem), optimistic=after.optimistic)

    def brought_up_to_date(self, analysis: Analysis) -> Analysis:
        _require_training_rows(analysis)
        return replace(analysis, fit=self.refitted(analysis))

    def refitted(self, analysis: Analysis) -> Fit:
        return with_points(analysis.trained, analysis.problem)

    def can_keep_work(self, analysis: Analysis, options: Options) -> bool:
        return options.algorithm == analysis.options.algorithm

    def retrained(self, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> tuple[Fit, Setup]:
        """The trees that bear the user's own work stay, and the learner adds others."""
        trees, whole = [], setup.whole
        for tree in _trees(analysis):
            if tree["marks"].any() or tree.names:
                tree, whole = hand_work.translated(analysis, tree, whole)
                is_folded = (tree["strength"] <= 0) & ~tree.marked(Mark.EXPANDED | Mark.EDITED | Mark.COLLAPSED)
                trees.append(tree.pruned(is_folded & np.equal(tree.sum_up(tree["marks"]), 0)))
        trees, setup = [tree for tree in trees if len(tree) > 1], replace(setup, whole=whole)
        return learnt(setup, options, progress, joined(trees) if trees else None), setup


def _require_training_rows(analysis: Analysis) -> None:
    if not analysis.rows.are_own:
        raise TreeguiError(NEEDS_OWN_ROWS)


def _grown_place(analysis: Analysis, branches: tuple[int, ...]) -> int:
    """Among the grown trees, the place of the one that holds a node on show."""
    return int(analysis.shown[1 + branches[0]]) - 1


def _trees(analysis: Analysis) -> list[Tree]:
    return [analysis.trained.with_folds_noted(tree) for tree in analysis.trained.grown.trees]
