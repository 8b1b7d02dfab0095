"""Which rows are kept for testing. That depends on their contents and the seed, and not on the columns chosen."""

import numpy as np

from treegui.base.arrays import Array, Integers
from treegui.base.errors import TreeguiError
from treegui.learn.prepare.columns import Column
from treegui.learn.problem import Problem
from treegui.metrics.folds import hold_out_first, hold_out_latest

HOLDOUT_FROM_ROWS = 200  # A smaller table cannot spare test rows, and is cross-validated.
USUAL_HOLDOUT = 0.25  # More would starve the training, and fewer would give wide intervals.


def held_at_random(problem: Problem, hashes: Array, share: float, seed: int) -> Array:
    """The share of each place that is held out, stratified by class."""
    order = problem.shuffled_by(hashes, seed)
    shuffled = problem.part(order)
    held: Array
    if problem.counted and problem.groups is None:
        held = np.random.default_rng(seed).binomial(shuffled.sizes.astype(np.int64), share) / shuffled.sizes
    else:
        held = hold_out_first(shuffled.sizes, share, shuffled.strata, shuffled.groups, seed)
    in_place = np.empty_like(held)
    in_place[order] = held
    return in_place


def held_latest(problem: Problem, dates: Column, share: float) -> Array:
    return hold_out_latest(dates.numbers[problem.rows], problem.sizes, share)


def held_as_given(problem: Problem, times_held: Integers) -> Array:
    """`times_held` says, for each row of the table, how many of the rows that it stands for are held out."""
    if len(times_held) != problem.table_size:
        raise TreeguiError("The held-out rows are those of another table.")
    if problem.counted:
        return np.minimum(times_held[problem.rows] / problem.sizes, 1)
    copy_number = np.arange(len(problem.rows)) - np.searchsorted(problem.rows, problem.rows)
    return copy_number < times_held[problem.rows]
