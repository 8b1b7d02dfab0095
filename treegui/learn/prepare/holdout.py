"""Which rows are kept for testing. That depends on their contents and the seed, and not on the columns chosen."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.learn.prepare.columns import Column
from treegui.learn.prepare.likeness import LOOSELY_FIXED, Likeness, are_placeholders
from treegui.learn.prepare.name_hints import Hint, hint_in
from treegui.learn.problem import Problem
from treegui.metrics.folds import hold_out_first, hold_out_latest
from treegui.model.targets import Target
from treegui.table.categories import categories_of

_FEWEST_PEOPLE = 25
_MOST_VARIED = 4  # Among so many columns, two that never change for a person will tell people apart.


def best_identifier(identifiers: Collection[Column], target: str) -> Column:
    """A customer's number outranks an order's. Otherwise the one that gives the target away, or has larger groups."""

    def rank(column: Column) -> tuple[bool, bool, int, str]:
        is_of_people = hint_in(column.name, column.kind == "number") is Hint.PERSON
        fixes_target = Likeness(column.series, column.table, [target]).columns_fixed(LOOSELY_FIXED) > 0
        return not is_of_people, not fixes_target, column.series.nunique(), column.name

    return min(identifiers, key=rank)


def standing_in_for_people(amounts: Collection[Column], target: Target) -> Sequence[Column]:
    """In a table with no identifier, one or two amounts or dates whose values recur only with the same outcome.

    They were recorded once for each person, as an income is, and would let a tree learn people by heart.
    """
    found = {column: Likeness(column.series, column.table, [target.name]) for column in amounts}
    varied = [
        column
        for column, likeness in found.items()
        if likeness.n_values >= _FEWEST_PEOPLE and likeness.repeats and not likeness.describes_classes(target.width)
    ]
    varied = sorted(varied, key=lambda column: (-found[column].n_values, column.name))[:_MOST_VARIED]
    for columns in (*combinations(varied, 1), *combinations(varied, 2)):
        table = columns[0].table
        keys = in_order([table.values(column.series) for column in columns])
        if Likeness(keys, table, [target.name]).columns_fixed():
            return columns
    return ()


def in_order(columns: Sequence[Floats]) -> Floats:
    """A number for each combination of values, in their order. It is blank where any of them is."""
    keys = np.zeros(len(columns[0]))
    for values in columns:
        codes = pd.factorize(values, sort=True)[0]
        keys = keys * len(codes) + np.where(codes < 0, np.nan, codes)
    return keys


HOLDOUT_FROM_ROWS, USUAL_HOLDOUT = 200, 0.25


def groups_in(columns: Sequence[Column], is_asked_for: bool) -> Integers:
    """A row with a blank is a group of its own. So is one with a placeholder, unless the user chose the column."""
    codes: Integers
    if columns[0].kind in ("number", "date"):
        codes = pd.factorize(in_order([column.numbers for column in columns]), sort=True)[0]
    else:
        codes = categories_of(columns[0].series).codes
    if not is_asked_for:
        codes = np.where(np.isin(codes, np.flatnonzero(are_placeholders(np.bincount(codes[codes >= 0])))), -1, codes)
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def joined(groups: Integers, others: Integers) -> Integers:
    """The smallest groups that part none of either kind."""
    while True:
        merged = pd.Series(groups).groupby(others).transform("min").groupby(groups).transform("min").to_numpy()
        if (merged == groups).all():
            return groups
        groups = merged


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
