"""Rows that belong together, as one customer's do. They are all training rows, or all test rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers
from treegui.learn.prepare.columns import Column, Columns
from treegui.learn.prepare.likeness import LOOSELY_FIXED, Likeness, are_placeholders, as_numbers
from treegui.learn.prepare.name_hints import Hint, hint_in
from treegui.learn.problem import Problem
from treegui.model.targets import Target

_FEWEST_PEOPLE = 25  # An amount with fewer values is more likely a scale or a tariff.
_MOST_VARIED = 4  # Among so many columns, two that never change for a person will tell people apart.
_FEWEST_KEYS = 10  # Fewer could not be shared between training and testing.
_LARGEST_GROUP = 1 / 4  # Of the rows. A larger group would not fit among the usual share of test rows.
# Keys are many from this number up, or if there are this many for each row of a key. New rows will then bring new ones.
_MANY_KEYS, _MANY_FOR_EACH_ROW = 100, 5
_LEAST_TOLD_APART = 0.1  # The share of the keys that the added columns must tell apart, for a tree to learn them.
# The share of the target's variance that lies between keys. A few keys with many rows each are categories, which new
# rows will have too, unless each has nearly its own outcome.
_LEAST_AMONG_MANY, _LEAST_AMONG_FEW = 0.02, 0.5


@dataclass(frozen=True, eq=False)
class Grouping:
    names: tuple[str, ...]  # Of the columns that say which group a row is in.
    groups: Integers  # For each of the problem's places.


def combination_numbers(columns: Sequence[Array]) -> Floats:
    """A number for each combination of values, in their order. It is blank where any of them is."""
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    return np.asarray(frame.groupby(list(frame)).ngroup(), float)


def groups_in(columns: Sequence[Column], is_asked_for: bool) -> Integers:
    """For the whole table. A row with a placeholder is a group of its own, unless the user chose the column."""
    keys = _keys([column.series for column in columns])
    return _as_groups(keys, keeps_placeholders=is_asked_for)


def _keys(columns: Sequence[pd.Series]) -> Integers:
    """It is -1 where a cell is blank."""
    return np.nan_to_num(combination_numbers(list(map(as_numbers, columns))), nan=-1).astype(np.int64)


def _as_groups(keys: Integers, keeps_placeholders: bool) -> Integers:
    """A row with a blank is a group of its own."""
    is_alone = np.append(are_placeholders(np.bincount(keys[keys >= 0])) & (not keeps_placeholders), True)[keys]
    return np.where(is_alone, len(keys) + np.arange(len(keys)), keys)


def joined(groups: Integers, others: Integers) -> Integers:
    """The smallest groups that keep together both each of `groups` and each of `others`."""
    while True:
        merged = pd.Series(groups).groupby(others).transform("min").groupby(groups).transform("min").to_numpy()
        if (merged == groups).all():
            return groups
        groups = merged


def best_identifier(identifiers: Collection[Column], target: str) -> Column:
    """A customer's number outranks an order's. Otherwise the one that gives the target away, or has larger groups."""

    def rank(column: Column) -> tuple[bool, bool, int, str]:
        is_of_people = hint_in(column.name, column.kind == "number") is Hint.PERSON
        fixes_target = Likeness(column.series, column.table, [target]).columns_fixed(LOOSELY_FIXED) > 0
        return not is_of_people, not fixes_target, column.series.nunique(), column.name

    return min(identifiers, key=rank)


def standing_in_for_people(amounts: Collection[Column], target: Target) -> Sequence[Column]:
    """In a table with no identifier, one or two amounts or dates whose values recur only with the same outcome.

    They were recorded once for each person, as an income is, and would let a tree memorise people.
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
        keys = combination_numbers([table.values(column.series) for column in columns])
        if Likeness(keys, table, [target.name]).columns_fixed():
            return columns
    return ()


def with_shared_keys(grouping: Grouping | None, problem: Problem, columns: Columns) -> Grouping | None:
    """Also with the keys by which columns came from another table, if those columns could give the outcome away.

    A tree can tell one shop from the rest by its size and its age, and then memorise each shop's outcome. Where keys
    cross, as planes and hours do, not all can be kept together, so the one that explains most comes first.
    """
    keys = dict.fromkeys(column.style.key for column in columns.values() if column.style.key)
    truth = problem.truth[0][problem.rows]
    found = [
        risky
        for key in keys
        if all(name in columns for name in key) and (risky := _if_risky(key, problem, columns, truth))
    ]
    if not found:
        return grouping
    best, *others = sorted(filter(None, [grouping, *found]), key=lambda one: -_share_between(one.groups, truth))
    for other in others:
        groups = joined(best.groups, other.groups)
        sizes = np.bincount(pd.factorize(groups)[0])
        if len(sizes) >= _FEWEST_KEYS and sizes.max() <= _LARGEST_GROUP * len(groups):
            best = Grouping(tuple(dict.fromkeys((*best.names, *other.names))), groups)
    return best


def _if_risky(key: tuple[str, ...], problem: Problem, columns: Columns, truth: Floats) -> Grouping | None:
    codes = _keys([columns[name].series.take(problem.rows) for name in key])
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) < _FEWEST_KEYS or sizes.max() == 1:
        return None
    firsts = problem.rows[np.unique(codes, return_index=True)[1]]
    added = pd.DataFrame({name: one.series.take(firsts) for name, one in columns.items() if one.style.key == key})
    if (~added.duplicated()).sum() < max(_FEWEST_KEYS, _LEAST_TOLD_APART * len(sizes)):
        return None
    groups = _as_groups(codes, keeps_placeholders=False)
    are_many = len(sizes) >= min(_MANY_KEYS, _MANY_FOR_EACH_ROW * sizes.mean())
    least = _LEAST_AMONG_MANY if are_many else _LEAST_AMONG_FEW
    return Grouping(key, groups) if _share_between(groups, truth) >= least else None


def _share_between(groups: Integers, truth: Floats) -> float:
    """Of the target's variance, beyond what chance would put there."""
    codes = pd.factorize(groups)[0]
    sizes = np.bincount(codes)
    within = ((truth - (np.bincount(codes, truth) / sizes)[codes]) ** 2).sum()
    if len(sizes) == len(truth) or not (whole := truth.var(ddof=1)):
        return 0.0
    return float(1 - within / (len(truth) - len(sizes)) / whole)
