"""Why the method would not split a node. An *obstacle* is a sentence that says so."""

import math

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.candidates import Candidate, NodeRows
from treegui.base.progress import Progress
from treegui.base.words import count, exact
from treegui.learn.hashing import varies
from treegui.learn.options import SPECS

NO_ROWS = "No training row reaches this node."
_LABEL = {name: f"“{spec.label}”" for name, spec in SPECS.items()}


def why_no_candidates(rows: NodeRows) -> str:
    """For a node that has none, even with no limit on the size of a branch."""
    problem, size = rows.problem, count(rows.problem.n_rows, "row")
    if not len(problem.rows):
        return NO_ROWS
    if _is_pure(rows):
        return "The rows here all have the same outcome, so there is nothing to tell apart."
    if not any(varies(column, problem.rows) for column in problem.columns):
        return f"These {size} are alike in every column that is in use."
    if any(problem.directions):
        return f"No split of these {size} gains anything and keeps to the columns' directions."
    return f"No split of these {size} gains anything."


def next_split(rows: NodeRows, candidates: list[Candidate]) -> Candidate | str:
    """The best of a node's candidates that the options allow, or else the obstacle that rules them all out."""
    options, n_rows, size = rows.analysis.options, rows.problem.n_rows, count(rows.problem.n_rows, "row")
    if not candidates or _is_pure(rows):
        return why_no_candidates(rows)
    if n_rows < 2 * rows.min_leaf:
        return f"{size} cannot make two branches while {_LABEL['min_leaf']} is {rows.min_leaf}."
    if n_rows < (min_split := options.in_effect("min_split") or 0):
        return f"This node has {size}, and {_LABEL['min_split']} is {min_split}."
    allowed = [candidate for candidate in candidates if not candidate.undersized]
    if not allowed:
        return f"Every split that gains anything leaves a branch under {_LABEL['min_leaf']}, which is {rows.min_leaf}."
    min_gain, level = options.min_gain or 0, options.in_effect("significance")
    allowed = [candidate for candidate in allowed if candidate.gain >= min_gain]
    if not allowed:
        return f"No split of these {size} gains as much as {_LABEL['min_gain']}, which is {exact(min_gain)}."
    for candidate in allowed:
        method_test = candidate.significance.method_test
        if method_test is None or math.exp(method_test.log_adjusted) <= level:
            return candidate
    return f"No split of these {size} is significant while {_LABEL['significance']} is {exact(level)}."


def why_not_regrown(analysis: Analysis, node: int, leaf: int, progress: Progress) -> str:
    """Why the method, in growing from a node, grew nothing below one of its leaves."""
    rows, max_depth = NodeRows(analysis, leaf), analysis.options.in_effect("max_depth")
    if isinstance(obstacle := next_split(rows, rows.candidates(progress)), str):
        return obstacle
    if leaf != node and max_depth is not None and analysis.model.tree.depth[leaf] >= max_depth:
        return f"The branches here are as deep as {_LABEL['max_depth']} allows, which is {max_depth}."
    return "The method finds no further split here that it would keep. You can still split a leaf by hand."


def _is_pure(rows: NodeRows) -> bool:
    return all(np.ptp(truth[rows.problem.rows]) == 0 for truth in rows.problem.measured.truth)
