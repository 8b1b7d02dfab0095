"""What differs between the kinds of model when one is picked from, edited, refitted or trained again."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import hand_work
from treegui.analysis.rows import are_same_rows
from treegui.base.arrays import Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.threads import single_threaded_algebra
from treegui.learn import pruning
from treegui.learn.deciding.policy import with_policy
from treegui.learn.figures import constrained
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import Task, implementation_of, with_predictions
from treegui.learn.learners.registry import learn
from treegui.learn.learners.scorecard import fitting, learner
from treegui.learn.options import Options
from treegui.learn.prepare.rows import Setup
from treegui.learn.problem import Problem
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.lines import Branch, Line
from treegui.model.predictor import Predictor
from treegui.model.stored.sharing import as_shared
from treegui.model.tree import Mark, Tree
from treegui.model.words.attributes import Attribute, attributes, is_plain_step

Branches = tuple[int, ...]  # A node, by the branches that lead to it. Other edits change its number, but not these.
_MOST_ROWS_FOR_A_CURVE = 20_000  # Above this, cross-validating every size is slow, and waits until it is asked for.
NEEDS_OWN_ROWS = "A scorecard's points are refitted at each change, which needs the rows that they rest on."


def has_quick_curve(setup: Setup) -> bool:
    return len(setup.problem.rows) <= _MOST_ROWS_FOR_A_CURVE


def fewest_private_rows(analysis: Analysis) -> int:
    """A smaller group gives away a row's amount. Only the smallest leaf's setting allows that."""
    return min(analysis.problem.smallest_private_leaf, analysis.min_leaf)


def exposing_splits(tree: Tree, fewest: int) -> Mask:
    """Those with a branch that has some rows, but under `fewest`."""
    rows = tree["rows"][1:]
    return np.isin(np.arange(len(tree)), tree.parent[1:][(rows > 0) & (rows < fewest)])


class Editor:
    """That of a forest or boosting, which cannot be edited, and of an analysis that has no model yet."""

    hint = ""  # What to try first, said once after the first training.

    def fill_caches(self, analysis: Analysis) -> None:
        """Work out, on the worker's thread, what the window will ask for on its own."""
        if analysis.table is not None:
            _ = analysis.prepared
        if analysis.fit is not None:
            _ = analysis.model, analysis.folded
        if analysis.rows.are_other:
            _ = analysis.is_in_filter

    def node_at(self, analysis: Analysis, branches: Branches) -> int | None:
        """The node of the model as shown, or the last one on the way to it."""
        return None

    def branches_to_row(self, analysis: Analysis, row: int) -> Branches | None:
        return None

    def followed_line(self, picked: Attribute | None, before: Analysis, after: Analysis) -> Attribute | None:
        """The line that is picked after a change."""
        return None

    def moves(self, before: Analysis, after: Analysis) -> hand_work.Moves | None:
        """How training again moved rows through the user's own work, where that can be counted."""
        return None

    def with_single_steps(self, analysis: Analysis) -> Analysis:
        """The same model, with as many steps on the size slider as it can have."""
        return analysis

    def brought_up_to_date(self, analysis: Analysis) -> Analysis:
        """After its level of pruning or its outcome has changed."""
        return analysis

    def refitted(self, analysis: Analysis) -> Fit:
        """The same splits, with the figures of the training rows."""
        raise TreeguiError("Only a single tree or a scorecard can be refitted. Train this model again instead.")

    def can_keep_work(self, analysis: Analysis, options: Options) -> bool:
        """Whether training with these options can begin from the user's own splits."""
        return False

    def retrained(self, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> tuple[Fit, Setup]:
        """Around the user's own work, if it `can_keep_work`. The setup may gain the features that this rests on."""
        raise NotImplementedError


class TreeEditor(Editor):
    hint = "Click a group to see its rule, or a round button to prune."

    def fill_caches(self, analysis: Analysis) -> None:
        super().fill_caches(analysis)
        if analysis.rows.exist:
            _ = analysis.leaves

    def node_at(self, analysis: Analysis, branches: Branches) -> int:
        return analysis.model.tree.follow(branches)

    def branches_to_row(self, analysis: Analysis, row: int) -> Branches | None:
        return analysis.model.tree.branches_to(analysis.leaves[row]) if analysis.rows.exist else None

    def moves(self, before: Analysis, after: Analysis) -> hand_work.Moves | None:
        are_comparable = before.rows.are_own and after.rows.are_own and before.targets == after.targets
        return hand_work.moves(before, after) if are_comparable and are_same_rows(before.opened, after.opened) else None

    def with_single_steps(self, analysis: Analysis) -> Analysis:
        """Splits that pruning would take away together now go one by one."""
        tree = analysis.grown.having(strength=pruning.one_by_one(analysis.grown, analysis.trained.level))
        return replace(analysis, fit=analysis.trained.with_tree(tree))

    def refitted(self, analysis: Analysis) -> Fit:
        """A node that no row reaches predicts as before. A split that would now give away a row's amount is pruned."""
        fit, problem = analysis.trained, analysis.problem
        tree = hand_work.fit_of_splits(analysis.grown, problem, fit.grown.algorithm, fit.level).grown.tree
        tree = replace(tree, value=np.where(tree["rows"][:, None] > 0, tree.value, analysis.grown.value))
        if (is_exposing := exposing_splits(tree, fewest_private_rows(analysis)) & fit.is_shown & ~fit.collapsed).any():
            closed = tree["marks"] & ~np.uint8(Mark.EXPANDED) | np.uint8(Mark.COLLAPSED)
            tree = tree.having(marks=np.where(is_exposing, closed, tree["marks"]))
        return replace(fit.with_tree(constrained(tree, problem.directions)), curve=None)

    def can_keep_work(self, analysis: Analysis, options: Options) -> bool:
        return options.learner.is_single_tree

    def retrained(self, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> tuple[Fit, Setup]:
        old, whole = hand_work.translated(analysis, analysis.grown, setup.whole)
        setup = replace(setup, whole=whole)
        fit = _grown_around(old, analysis, setup, options, progress)
        fit = fit.with_undersized_marked(implementation_of(options).min_leaf(setup.problem, options))
        return with_policy(fit, setup.problem, options), setup


def _grown_around(old: Tree, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> Fit:
    if hand_work.is_hand_built(old):
        return hand_work.fit_of_splits(old, setup.problem, options.learner.name, analysis.trained.level)
    if _only_drops_unused_columns(analysis, setup, options):
        return analysis.trained.with_tree(old, features=setup.whole.features)
    kept = hand_work.splits_to_keep(old, analysis.trained.level)
    options = replace(options, first_splits=())  # They are among the user's own splits by now.
    fit = learn(setup.problem, options, progress, kept if len(kept) > 1 else None, has_quick_curve(setup))
    tree = hand_work.with_hand_work(fit.grown.tree, kept, old, setup.problem)
    if fit.is_grown_for_payoffs and len(tree) == len(fit.grown.tree):  # Its chances came partly from its teacher.
        return fit.with_tree(tree)
    return fit.with_tree(with_predictions(tree, setup.problem, options.learner.name))


def _only_drops_unused_columns(analysis: Analysis, setup: Setup, options: Options) -> bool:
    training = analysis.rows.training
    if not analysis.rows.are_own or training is None or training.table is not analysis.table or options.rotate:
        return False
    before = analysis.required_setup
    dropped = set(setup.left_out) - set(before.left_out)
    return (
        bool(dropped)
        and set(before.left_out) < set(setup.left_out)
        and dropped.isdisjoint(feature.name for feature in (*analysis.model.sources, *analysis.model.recipes))
        and replace(options, ignore=analysis.options.ignore, columns=analysis.options.columns) == analysis.options
        and np.array_equal(before.held_shares, setup.held_shares)
    )


class ScorecardEditor(Editor):
    def followed_line(self, picked: Attribute | None, before: Analysis, after: Analysis) -> Attribute | None:
        """A line that the user has just made, or else the same one if it is still there."""
        old, new = card_of(before.model), card_of(after.model)
        old_columns, new_columns = ([feature.name for feature in card.features] for card in (old, new))
        if before.targets != after.targets or old_columns != new_columns:
            return None
        wanted = {question_of(line) for line in new.lines if line.is_edited} - set(map(question_of, old.lines))
        if not wanted:
            if picked is None:
                return None
            wanted = {question_of(old.lines[picked.line])}
        listed = (attribute for of_column in attributes(card_of(as_shared(new))).values() for attribute in of_column)
        found = [attribute for attribute in listed if question_of(new.lines[attribute.line]) in wanted]
        # A line is listed twice: for the rows that meet it, and for those that do not.
        is_met = picked is None or bool(picked.passing)
        return max(found, key=lambda attribute: bool(attribute.passing) == is_met, default=None)

    def brought_up_to_date(self, analysis: Analysis) -> Analysis:
        require_training_rows(analysis)
        return replace(analysis, fit=self.refitted(analysis))

    def refitted(self, analysis: Analysis) -> Fit:
        fit = analysis.trained
        return replace(fit, grown=fitting.with_points(card_of(fit.grown), fit.collapsed, analysis.problem))

    def can_keep_work(self, analysis: Analysis, options: Options) -> bool:
        return options.algorithm == analysis.options.algorithm

    def retrained(self, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> tuple[Fit, Setup]:
        """The user's own lines stay, those that were removed stay out, and the learner adds others.

        A classic scorecard has no place for a slope or a line inside another, even the user's.
        """
        kept, whole = [], setup.whole
        for line in card_of(analysis.trained.grown).lines:
            is_own = line.is_edited or line.name
            if line.is_removed or (is_own and (is_plain_step(line) or not options.classic)):
                moved, whole = _translated(analysis, line, whole)
                kept += [moved] if moved else []
        setup = replace(setup, whole=whole)
        with single_threaded_algebra:
            fit = learner.around(kept, Task(setup.problem, options, progress))
        return with_policy(fit, setup.problem, options), setup


def _translated(analysis: Analysis, line: Line, problem: Problem) -> tuple[Line | None, Problem]:
    """In a new problem's features. None if one of its columns is no longer in use."""
    splits = []
    for split in line.splits:
        stump, problem = hand_work.translated(analysis, Tree.stump(split), problem)
        if len(stump) == 1:
            return None, problem
        splits.append(stump.split(0))
    branches = tuple(Branch(split, old.branch) for split, old in zip(splits, line.branches, strict=False))
    slope = line.slope and replace(line.slope, feature=splits[-1].feature)
    return replace(line, branches=branches, slope=slope), problem


def question_of(line: Line) -> Hashable:
    """What it asks, whatever its points."""
    branches = tuple((replace(step.split, saw_blanks=False), step.branch) for step in line.branches)
    return branches, line.slope and (line.feature, line.slope.low, line.slope.high)


def card_of(model: Predictor) -> Scorecard:
    assert isinstance(model, Scorecard)
    return model


def require_training_rows(analysis: Analysis) -> None:
    if not analysis.rows.are_own:
        raise TreeguiError(NEEDS_OWN_ROWS)


_NO_EDITS = Editor()
_EDITORS: dict[type, Editor] = {SingleTree: TreeEditor(), Scorecard: ScorecardEditor()}


def editor_of(analysis: Analysis) -> Editor:
    return _EDITORS.get(type(analysis.fit and analysis.fit.grown), _NO_EDITS)


def editor_of_both(before: Analysis, after: Analysis) -> Editor:
    """Nothing carries over from one kind of model to another."""
    return editor_of(after) if editor_of(before) is editor_of(after) else _NO_EDITS
