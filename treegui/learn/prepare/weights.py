"""Row weights are counts of rows, or survey weights, of which only the proportions matter."""

import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Mask
from treegui.base.errors import TreeguiError
from treegui.learn.prepare.columns import Column
from treegui.learn.problem import Problem

COUNTS, SURVEY = "counts", "survey"
_MOST_ROWS_TO_REPEAT = 100_000  # With more, repeating each row by its count would slow the training.
_MOST_COUNTED = 1e15  # A float holds every whole number up to here.
_LEAST_LISTED = 1 / 4  # Of all combinations. A pivot table omits the empty ones, and a list of records most of them.
_COUNT_NAME = re.compile(r"(?i)^n$|freq|(^|[\W_])(counts?|cnt|cases|number|num|anzahl)($|[\W_])|件数|人数|度数")
_WEIGHT_NAME = re.compile(r"(?i)weight|wgt|wt|gewicht|pond|peso")


def read_weights(column: Column, wanted: Mask) -> Floats:
    """0 for the rows that are not wanted."""
    if column.kind != "number":
        raise TreeguiError(f"Row weights must be numbers, and {column.name!r} is not.")
    weights = np.where(wanted, column.numbers, 0.0)
    if column.style.is_weight:  # SPSS and Stata leave out a row whose weight is blank or negative.
        weights = np.where(weights > 0, weights, 0.0)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise TreeguiError(f"The weight in {column.name!r} is blank, negative or infinite in row {bad[0] + 1:,}.")
    if not weights.any():
        raise TreeguiError(f"Every weight in {column.name!r} is zero.")
    return weights


def meaning_of_weights(frame: pd.DataFrame, name: str, weights: Floats, asked: str | None) -> str:
    """Whole numbers are counts if the name or the table's shape says so, or the least is 1."""
    are_whole = not (weights % 1).any() and weights.sum() < _MOST_COUNTED
    if asked == COUNTS and not are_whole:
        raise TreeguiError(f"The weights in {name!r} cannot be counts of rows: they are not all whole numbers.")
    if asked or not are_whole:
        return asked or SURVEY
    if _COUNT_NAME.search(name) or _is_cross_table(frame.drop(columns=name)):
        return COUNTS
    return COUNTS if weights[weights > 0].min() == 1 and not _WEIGHT_NAME.search(name) else SURVEY


def _is_cross_table(frame: pd.DataFrame) -> bool:
    """Whether rows are combinations of a few values, each listed once, as in a pivot table."""
    sizes = [size for size in frame.nunique(dropna=False).tolist() if size < len(frame)]
    return len(frame) >= _LEAST_LISTED * math.prod(sizes) and not frame.duplicated().any()


def with_counts(problem: Problem) -> Problem:
    """Rows are repeated where that is cheap, so that every method treats them exactly as it would the long table."""
    counts = problem.sample.weights
    if counts.sum() > _MOST_ROWS_TO_REPEAT:
        return replace(problem, counted=True)
    return replace(problem, rows=np.repeat(problem.rows, counts.astype(np.int64)), weights=None)


def with_sample_weights(problem: Problem, column: Column) -> Problem:
    """For a sample that holds more than its share of a scarce outcome. Rates are then true, whatever is predicted."""
    weights = problem.sample.weights * read_weights(column, problem.times_used > 0)[problem.rows]
    return replace(problem, weights=weights * (problem.sample.weights.sum() / weights.sum()), is_oversampled=True)
