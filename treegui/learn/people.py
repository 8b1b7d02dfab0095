"""Finding which rows are one person's, so that a test keeps them on one side."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats
from treegui.learn.columns import Column
from treegui.learn.likeness import Likeness
from treegui.learn.name_hints import Hint, hint_in

_FEWEST_PEOPLE = 25
_MOST_VARIED = 4  # Among so many columns, two that never change for a person will tell people apart.
_ALL_BUT_CONSTANT = 0.05  # The share of the target's variance that may be left among one person's rows.


def best_identifier(identifiers: Collection[Column], target: str) -> Column:
    """A customer's number outranks an order's. Otherwise the one that gives the target away, or has larger groups."""

    def rank(column: Column) -> tuple[bool, bool, int, str]:
        is_of_people = hint_in(column.name, column.kind == "number") is Hint.PERSON
        fixes_target = Likeness(column.series, column.table, [target]).fixes_a_column()
        return not is_of_people, not fixes_target, column.series.nunique(), column.name

    return min(identifiers, key=rank)


def standing_in_for_people(amounts: Collection[Column], target: str) -> Sequence[Column]:
    """In a table with no identifier, one or two amounts or dates whose values recur only with the same outcome.

    They were recorded once for each person, as an income is, and would let a tree learn people by heart.
    """
    found = {column: Likeness(column.series, column.table, [target]) for column in amounts}
    varied = [column for column, own in found.items() if own.n_values >= _FEWEST_PEOPLE and own.repeats]
    varied = sorted(varied, key=lambda column: (-found[column].n_values, column.name))[:_MOST_VARIED]
    for columns in (*combinations(varied, 1), *combinations(varied, 2)):
        table = columns[0].table
        keys = in_order([table.values(column.series) for column in columns])
        if Likeness(keys, table, [target]).fixes_a_column(_ALL_BUT_CONSTANT):
            return columns
    return ()


def in_order(columns: Sequence[Floats]) -> Floats:
    """A number for each combination of values, in their order. It is blank where any of them is."""
    keys = np.zeros(len(columns[0]))
    for values in columns:
        codes = pd.factorize(values, sort=True)[0]
        keys = keys * len(codes) + np.where(codes < 0, np.nan, codes)
    return keys
