"""Editing a scorecard: a line is removed, moved, named or added, and all the points are fitted again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.editor import card_of, question_of, require_training_rows
from treegui.analysis.editing.edits import marked_optimistic
from treegui.base.arrays import Mask
from treegui.base.errors import TreeguiError
from treegui.base.words import count
from treegui.learn.figures import remeasured
from treegui.learn.fit import Fit
from treegui.learn.learners.scorecard import fitting, learner
from treegui.learn.option_specs import Affects
from treegui.learn.options import unset
from treegui.model.kinds import SingleTree
from treegui.model.lines import Branch, Line
from treegui.model.tree import Split, Tree
from treegui.model.words.attributes import Attribute


def with_line(analysis: Analysis, old: Line | None, new: Line) -> Analysis:
    """With a new line in place of an old one, or beside the others."""
    require_training_rows(analysis)
    lines, problem = _others(analysis, old), analysis.problem
    if question_of(new) in map(question_of, lines):
        raise TreeguiError("The scorecard already has this line.")
    units = np.nan_to_num(new.units(problem.columns, problem.rows))
    if not np.ptp(units):
        raise TreeguiError("This line would give every training row the same points.")
    n_apart = min(problem.sizes @ (units != end) for end in (units.min(), units.max()))
    if n_apart < problem.smallest_private_leaf and (old is None or question_of(old) != question_of(new)):
        raise TreeguiError(
            f"This line would set apart only {count(round(n_apart), 'training row')}. It needs "
            f"{problem.smallest_private_leaf}, so that its points give away no one's amount."
        )
    return _refitted(analysis, [*lines, replace(new, is_edited=True, is_removed=False)])


def without_line(analysis: Analysis, line: Line) -> Analysis:
    require_training_rows(analysis)
    return _refitted(analysis, [*_others(analysis, line), replace(line, is_edited=False, is_removed=True)])


def with_best_line(analysis: Analysis, column: str, is_slope: bool) -> Analysis:
    """With the step or the slope on this column that adds most to the others."""
    require_training_rows(analysis)
    place = next((at for at, feature in enumerate(analysis.features) if feature.name == column), None)
    line = None if place is None else learner.best_line(card_of(analysis.model), place, is_slope, analysis.problem)
    if line is None:
        raise TreeguiError(f"No further line of this kind can be drawn on {column!r}.")
    return with_line(analysis, None, line)


def _others(analysis: Analysis, line: Line | None) -> list[Line]:
    lines = card_of(analysis.model).lines
    others = [other for other in lines if line is None or question_of(other) != question_of(line)]
    if line and len(others) == len(lines):
        raise TreeguiError("That line is no longer on the scorecard.")
    return others


def _refitted(analysis: Analysis, lines: Sequence[Line]) -> Analysis:
    """The lines that are not on show stay behind these, for the size slider."""
    grown = card_of(analysis.trained.grown)
    known = set(map(question_of, [*card_of(analysis.model).lines, *lines]))
    spare = [line for line in grown.lines if question_of(line) not in known]
    return marked_optimistic(replace(analysis, fit=fitting.refitted(grown, lines, analysis.problem, spare)))


def moved(line: Line, split: Split) -> Line:
    """With other ends for its slope, or another split for its last branch."""
    if line.slope is None:
        return replace(line, branches=(*line.within, Branch(split, line.branches[-1].branch)))
    low, high = split.keys
    return replace(line, slope=replace(line.slope, low=low, high=high, blank_as=np.nan))


def regrouped(line: Line, is_in: Mapping[int, bool]) -> Split:
    """A step's split, with these categories in its branch or out of it."""
    split, branch = line.splits[-1], line.branches[-1].branch
    branch_of = split.branch_of
    for level, is_ticked in is_in.items():
        if is_ticked != (branch_of.get(level, split.other_branch) == branch):
            branch_of[float(level)] = branch if is_ticked else _other_branch(branch)
    return split.with_branches(branch_of)


def with_blanks(line: Line, split: Split, are_in: bool) -> Split:
    """A split for a step, with the blanks in its branch or out of it."""
    branch = line.branches[-1].branch
    if are_in == (split.blank_branch == branch):
        return split
    return replace(split, blank_branch=branch if are_in else _other_branch(branch))


def _other_branch(branch: int) -> int:
    return 0 if branch else 1


def rows_meeting(analysis: Analysis, attribute: Attribute) -> Mask:
    """Among all the table's rows. Those of a slope lie above its low end."""
    lines, problem = card_of(analysis.model).lines, analysis.problem
    meets = np.ones(problem.table_size, bool)
    for place in (*attribute.passing, *attribute.failing):
        meets &= lines[place].passes(problem.columns, problem.table_size) == (place in attribute.passing)
    return meets & (problem.columns[attribute.feature] > attribute.slope.low) if attribute.slope else meets


def as_one_group(analysis: Analysis) -> Analysis:
    """The training rows under a tree of one leaf, in which any column can be studied as if it stood alone."""
    require_training_rows(analysis)
    model, setup = analysis.model, analysis.required_setup
    targets = (model.target.with_decision(payoffs=(), cutoff=None, budget=None),)
    setup = replace(setup, whole=replace(setup.whole, targets=targets, directions=(0,) * len(model.features)))
    fit = Fit(SingleTree.like(model, remeasured(Tree.of([None]), setup.problem)[0], targets), level=0.0)
    options = replace(analysis.options, monotonic=None, **unset(Affects.DECISION))
    return replace(analysis, options=options, rows=replace(analysis.rows, setup=setup), fit=fit)
