"""How a model is edited, refitted and trained again around the user's work."""

from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing import hand_work
from treegui.base.arrays import Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.threads import single_threaded_algebra
from treegui.learn.figures import constrained
from treegui.learn.fit import Fit
from treegui.learn.learners.learner import Task, implementation_of, with_predictions
from treegui.learn.learners.registry import learn
from treegui.learn.learners.scorecard import fitting, learner
from treegui.learn.options import Options
from treegui.learn.policy import with_policy
from treegui.learn.prepare.setup import Setup
from treegui.learn.problem import Problem
from treegui.model.kinds import Scorecard
from treegui.model.lines import Branch, Line
from treegui.model.predictor import Predictor
from treegui.model.tree import Mark, Tree
from treegui.model.words.attributes import is_plain_step

_MOST_ROWS_FOR_A_CURVE = 20_000  # Above this, cross-validating every size is slow, and waits until it is asked for.
NEEDS_OWN_ROWS = "A scorecard's points are refitted at each change, which needs the rows that they rest on."


def learnt(setup: Setup, options: Options, progress: Progress, kept: Tree | None = None) -> Fit:
    return learn(setup.problem, options, progress, kept, curve=len(setup.problem.rows) <= _MOST_ROWS_FOR_A_CURVE)


def fewest_private_rows(analysis: Analysis) -> int:
    """A smaller group gives away a row's amount. Only the smallest leaf's setting allows that."""
    return min(analysis.problem.smallest_private_leaf, analysis.min_leaf)


def exposing_splits(tree: Tree, fewest: int) -> Mask:
    """Those with a branch that has some rows, but under `fewest`."""
    rows = tree["rows"][1:]
    return np.isin(np.arange(len(tree)), tree.parent[1:][(rows > 0) & (rows < fewest)])


class Editor:
    """A single tree's way."""

    def brought_up_to_date(self, analysis: Analysis) -> Analysis:
        """After its level of pruning or its outcome has changed."""
        return analysis

    def refitted(self, analysis: Analysis) -> Fit:
        """The same splits, with the figures of the training rows. A node that none reaches predicts as before.

        A split that would now give away a row's amount is pruned.
        """
        fit, problem = analysis.trained, analysis.problem
        tree = hand_work.refigured(analysis.grown, problem, fit.grown.algorithm, fit.level).grown.tree
        tree = replace(tree, value=np.where(tree["rows"][:, None] > 0, tree.value, analysis.grown.value))
        if (is_exposing := exposing_splits(tree, fewest_private_rows(analysis)) & fit.is_shown & ~fit.collapsed).any():
            closed = tree["marks"] & ~np.uint8(Mark.EXPANDED) | np.uint8(Mark.COLLAPSED)
            tree = tree.having(marks=np.where(is_exposing, closed, tree["marks"]))
        return replace(fit.with_tree(constrained(tree, problem.directions)), curve=None)

    def can_keep_work(self, analysis: Analysis, options: Options) -> bool:
        """Whether training with these options can begin from the user's own splits."""
        return options.learner.is_single_tree

    def retrained(self, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> tuple[Fit, Setup]:
        """Around the user's own work. The setup may gain the features that this rests on."""
        old, whole = hand_work.translated(analysis, analysis.grown, setup.whole)
        setup = replace(setup, whole=whole)
        fit = _around(old, analysis, setup, options, progress)
        return fit.with_undersized_marked(implementation_of(options).min_leaf(setup.problem, options)), setup


def _around(old: Tree, analysis: Analysis, setup: Setup, options: Options, progress: Progress) -> Fit:
    if hand_work.is_hand_built(old):
        return hand_work.refigured(old, setup.problem, options.learner.name, analysis.trained.level)
    if _only_drops_unused_columns(analysis, setup, options):
        return analysis.trained.with_tree(old, features=setup.whole.features)
    kept = hand_work.skeleton(old, analysis.trained.level)
    options = replace(options, first_splits=())  # They are among the user's own splits by now.
    fit = learnt(setup, options, progress, kept if len(kept) > 1 else None)
    tree = hand_work.with_hand_work(fit.grown.tree, kept, old, setup.problem)
    if fit.is_grown_for_payoffs and len(tree) == len(fit.grown.tree):  # Its teacher had a say in its chances.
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
    def brought_up_to_date(self, analysis: Analysis) -> Analysis:
        require_training_rows(analysis)
        return replace(analysis, fit=self.refitted(analysis))

    def refitted(self, analysis: Analysis) -> Fit:
        return fitting.with_points(analysis.trained, analysis.problem)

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
    return replace(
        line, branches=branches, slope=line.slope and replace(line.slope, feature=splits[-1].feature)
    ), problem


def card_of(model: Predictor) -> Scorecard:
    assert isinstance(model, Scorecard)
    return model


def require_training_rows(analysis: Analysis) -> None:
    if not analysis.rows.are_own:
        raise TreeguiError(NEEDS_OWN_ROWS)


_FOR_ONE_TREE = Editor()
_EDITORS: dict[type, Editor] = {Scorecard: ScorecardEditor()}


def editor_of(analysis: Analysis) -> Editor:
    return _EDITORS.get(type(analysis.fit and analysis.fit.grown), _FOR_ONE_TREE)
