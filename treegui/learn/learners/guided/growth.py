"""Growing a tree past its budget, with or without a teacher, and finding the part that the real rows support."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from treegui.base.arrays import Array, Floats, Mask
from treegui.base.threads import parallel
from treegui.learn import fit, pruning
from treegui.learn.expected import with_expected_values
from treegui.learn.figures import remeasured
from treegui.learn.learners.guided.student import Draft, Student, guided_rules
from treegui.learn.learners.guided.support import SplitTests, supported
from treegui.learn.learners.learner import Task
from treegui.learn.problem import Problem
from treegui.learn.significance import for_search
from treegui.learn.teaching.selection import FEW_ROWS, Selection, leaf_sizes
from treegui.learn.teaching.training_sets import AugmentedSet, RealSet, most_rows_to_teach, teaching_folds
from treegui.model.tree import Tree

_LEAVES_OF_FEW_ROWS = 3  # No test could pass on a handful of rows, yet whoever opens one wants to see a tree.
_MOST_DETOURS = 2  # Those nearest the root are tried, since each try tests the whole tree again.
_UNSUPPORTED_WORTH = 1e-6  # A split without support keeps this share of its gain, so that the slider can offer it.


@dataclass(frozen=True, eq=False)
class Proposal:
    growth: "Growth"
    tree: Tree  # Grown past the budget, on the selected features.
    gains: Floats
    over_budget: Mask  # The nodes to collapse for the best tree within it,
    unsupported: Mask  # and for that tree without the branches in which no split has support.

    @cached_property
    def shown(self) -> Tree:
        """On all the features."""
        return self.growth.selection.widened(self.tree.pruned(self.unsupported))

    def measured(self, collapsed: Mask, rows: Problem) -> Tree:
        """With these nodes collapsed, the figures of these real rows, and strengths."""
        tree, leaves = remeasured(self.tree.pruned(collapsed), rows)
        gains = (self.gains * ~collapsed)[self.tree.visible(collapsed)]
        return fit.with_strengths(
            with_expected_values(tree, rows, leaves), rows, leaves, self.growth.task.options, gains
        )


class Growth:
    """A taught tree is grown on a sample, where rows are many."""

    def __init__(self, task: Task, selection: Selection, is_taught: bool) -> None:
        problem, options = selection.problem, task.options
        self.usual_leaf, least_leaf = leaf_sizes(problem, options)
        self.rules = guided_rules(problem, options, least_leaf)
        self.problem = for_search(problem.sampled(most_rows_to_teach(problem)) if is_taught else problem)
        self.task, self.selection, self._tests = task, selection, SplitTests(self.problem)
        self.rows = AugmentedSet(self.problem, task, self.rules) if is_taught else RealSet(self.problem, task)
        self._kept = None if task.kept is None else selection.narrowed(task.kept)
        task.progress.report("Growing the tree", 0.7 * is_taught)
        student = self._student = self._student_of(np.ones(len(self.problem.rows), bool), fold=None)
        paired = [place for place, feature in enumerate(problem.features) if feature.name in selection.paired]
        self._draft = student.grown_looking_ahead(self._kept, paired) if is_taught else student.grown(self._kept)

    def _student_of(self, shares: Array, fold: int | None) -> Student:
        threads = self.task.threads if fold is None else 1
        return Student(self.rows.grower, self.rows.response(shares, fold), self.rules, threads)

    def proposal(self, trusted: Collection[str] = ()) -> Proposal:
        """Splits on `trusted` features need less evidence. See `supported`."""
        return self._proposal(self._student, self._draft, self._tests, trusted)

    def _proposal(self, student: Student, draft: Draft, tests: SplitTests, trusted: Collection[str]) -> Proposal:
        """Support is tested only now. A search that saw the test would find ways to pass it."""
        rows = tests.problem
        if rows.n_rows < FEW_ROWS:
            trusted = [feature.name for feature in rows.features]
        n_columns = len(self.task.problem.features)
        test = partial(supported, tests=tests, trusted=trusted, usual_leaf=self.usual_leaf, n_columns=n_columns)
        tree, is_supported = draft.tree, test(draft.tree)
        while self.task.kept is None and (shorter := _without_a_detour(tree, is_supported, test)):
            tree, is_supported = shorter
        gains = draft.gains if tree is draft.tree else student.draft_of(tree).gains
        if rows.n_rows < FEW_ROWS:
            is_supported |= ~pruning.best_within(tree, gains, _LEAVES_OF_FEW_ROWS)
        gains = np.where(is_supported, 1, _UNSUPPORTED_WORTH) * gains * self.rows.gain_unit / student.weights.sum()
        over_budget = pruning.best_within(tree, gains, self.rules.max_leaves)
        has_support = tree.sum_up(is_supported & ~over_budget) > 0
        return Proposal(self, tree, gains, over_budget, unsupported=~has_support & ~pruning.held_open(tree))

    def curve(self, tree: Tree) -> fit.Curve | None:
        """For the user to judge its sizes by. Each fold grows a tree of its own."""
        folds = teaching_folds(self.problem, self.task.options)

        def test(fold: int) -> tuple[Tree, Floats]:
            self.task.progress.report("Cross-validating the sizes", fold / len(folds))
            student, learnt = self._student_of(folds[fold].learnt, fold), self.problem.portion(folds[fold].learnt)
            proposal = self._proposal(student, student.grown(self._kept), SplitTests(learnt), self.selection.trusted)
            fold_tree = proposal.measured(proposal.over_budget, learnt)
            return fold_tree, fit.node_errors(fold_tree, self.problem, folds[fold].tested)

        tested = parallel(test, range(len(folds)), self.task.threads)
        return fit.curve_of(tree, self.problem, tested) if tested else None


def _without_a_detour(tree: Tree, is_supported: Mask, test: Callable[[Tree], Mask]) -> tuple[Tree, Mask] | None:
    """A detour is an unsupported split that leads to a single supported one. It goes if that one holds without it."""
    has_support = tree.sum_up(is_supported) > 0
    is_detour = ~is_supported & (tree.sum_of_children(has_support) == 1)
    children = np.flatnonzero(is_detour[tree.parent] & is_supported)[:_MOST_DETOURS]
    for child in children.tolist():
        detour = int(tree.parent[child])
        shorter = tree.grafted({detour: tree.subtree(child)})
        if (found := test(shorter))[shorter.follow(tree.branches_to(detour))]:
            return shorter, found
    return None
