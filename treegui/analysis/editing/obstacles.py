"""Why the method would not split a node."""

import math
from dataclasses import dataclass
from enum import Enum

import numpy as np

from treegui.analysis.editing.candidates import Candidate, NodeRows
from treegui.base.words import count, exact
from treegui.learn.hashing import varies
from treegui.learn.options import SPECS


class Cause(Enum):
    NO_ROWS = "No training row reaches this node."
    SAME_TARGET = "The rows here all have the same outcome, so there is nothing to tell apart."
    SAME_INPUTS = "These {rows} are alike in every column that is in use."
    TOO_FEW_TO_SPLIT = "This node has {rows}, and “{setting}” is {limit}."
    TOO_FEW_FOR_TWO = "{rows} cannot make two branches while “{setting}” is {limit}."
    ONLY_SMALL_BRANCHES = "Every split that gains anything leaves a branch under “{setting}”, which is {limit}."
    NOT_SIGNIFICANT = "No split of these {rows} is significant while “{setting}” is {limit}."
    GAINS_TOO_LITTLE = "No split of these {rows} gains as much as “{setting}”, which is {limit}."
    AGAINST_DIRECTIONS = "No split of these {rows} gains anything and keeps to the columns' directions."
    NO_GAIN = "No split of these {rows} gains anything."
    TOO_DEEP = "The branches here are as deep as “{setting}” allows, which is {limit}."
    NOT_BORNE_OUT = "The method finds no further split here that it would keep. You can still split a leaf by hand."


@dataclass(frozen=True)
class Obstacle:
    cause: Cause
    rows: int
    option: str | None = None  # The setting that is in the way,
    limit: float = math.nan  # and its value.

    @property
    def text(self) -> str:
        setting = SPECS[self.option].label if self.option else ""
        return self.cause.value.format(rows=count(self.rows, "row"), setting=setting, limit=exact(self.limit))


def _set_by(option: str, cause: Cause, rows: NodeRows) -> Obstacle:
    limit = rows.min_leaf if option == "min_leaf" else rows.analysis.options.in_effect(option)
    return Obstacle(cause, rows.problem.n_rows, option, limit)


def why_no_candidates(rows: NodeRows) -> Obstacle:
    """For a node that has none, even with no limit on the size of a branch."""
    problem = rows.problem
    if not len(problem.rows):
        cause = Cause.NO_ROWS
    elif _is_pure(rows):
        cause = Cause.SAME_TARGET
    elif not any(varies(column, problem.rows) for column in problem.columns):
        cause = Cause.SAME_INPUTS
    else:
        cause = Cause.AGAINST_DIRECTIONS if any(problem.directions) else Cause.NO_GAIN
    return Obstacle(cause, problem.n_rows)


def next_split(rows: NodeRows, candidates: list[Candidate]) -> Candidate | Obstacle:
    """The best of a node's candidates that the options allow, or else what rules them all out."""
    options, n_rows = rows.analysis.options, rows.problem.n_rows
    if not candidates or _is_pure(rows):
        return why_no_candidates(rows)
    if n_rows < 2 * rows.min_leaf:
        return _set_by("min_leaf", Cause.TOO_FEW_FOR_TWO, rows)
    if n_rows < (options.in_effect("min_split") or 0):
        return _set_by("min_split", Cause.TOO_FEW_TO_SPLIT, rows)
    allowed = [candidate for candidate in candidates if not candidate.undersized]
    if not allowed:
        return _set_by("min_leaf", Cause.ONLY_SMALL_BRANCHES, rows)
    allowed = [candidate for candidate in allowed if candidate.gain >= (options.min_gain or 0)]
    if not allowed:
        return _set_by("min_gain", Cause.GAINS_TOO_LITTLE, rows)
    for candidate in allowed:
        method_test = candidate.significance.method_test
        if method_test is None or math.exp(method_test.log_adjusted) <= options.in_effect("significance"):
            return candidate
    return _set_by("significance", Cause.NOT_SIGNIFICANT, rows)


def _is_pure(rows: NodeRows) -> bool:
    return all(np.ptp(truth[rows.problem.rows]) == 0 for truth in rows.problem.measured.truth)
