"""How alike rows are, in a table's other columns, when they share a column's value or have neighbouring values."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from treegui.base.arrays import Floats, Integers, Mask
from treegui.table.categories import categories_of
from treegui.table.kinds import as_floats, kind_of

_PLACEHOLDER_SHARE, _PLACEHOLDER_AMONG = 0.1, 25  # Of so many people, hardly one would have a tenth of the rows.
_MOST_ROWS = 10_000  # Enough to hold a hundred pairs of rows of one person, even in a table of millions.
_MOST_COLUMNS = 60  # Of a wider table, the first and the last: that is where targets and keys are put.
# The share of a column's variance that is left among rows with one value, if that fixes it, or only says much of it.
_FIXED, LOOSELY_FIXED = 0.05, 0.7
_FEWEST_SHOWING = 5  # Values that must differ in a column. One that hardly varies would seem fixed by anything.
_BEYOND_CHANCE = 1e-4  # It is strict, as every pair of columns is tested.
_FEWEST_PEOPLE_IN_A_CLASS = 5  # With fewer, a quarter of them could not be held out and leave some to learn from.
_LEVEL, _STRETCHES = 0.01, 8  # Of the test of neighbours. So many stretches of values are enough to show a turn.
# The share of a column's variance that is left between neighbours: next to none if sorted, and all if it is random.
_SORTED, _DRIFTING = 0.1, 0.75
_JUMP, _SHARE_OF_JUMPS = 3.0, 0.25  # A jump between neighbours is so many standard errors, which chance seldom gives.


def as_numbers(column: pd.Series) -> Floats:
    """Numbers that are equal, and in order, where the cells are. A blank is NaN."""
    if kind_of(column) in ("number", "date"):
        return as_floats(column)
    codes = categories_of(column).codes
    return np.where(codes < 0, np.nan, codes)


class TableSample:
    """The same random rows of each column, as ranks. A category's rank is that of its place in the order."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.n_rows = frame, len(frame)
        self._ranks: dict[str, Floats] = {}
        names, half = list(map(str, frame.columns)), _MOST_COLUMNS // 2
        self.names = list(dict.fromkeys(names[:half] + names[-half:]))

    @cached_property
    def rows(self) -> Integers:
        if self.n_rows <= _MOST_ROWS:
            return np.arange(self.n_rows)
        return np.sort(np.random.default_rng(0).choice(self.n_rows, _MOST_ROWS, replace=False))

    def values(self, column: pd.Series) -> Floats:
        return as_numbers(column if len(self.rows) == len(column) else column.take(self.rows))

    def ranks(self, name: str) -> Floats:
        if name not in self._ranks:
            _, which, counts = np.unique(self.values(self.frame[name]), return_inverse=True, return_counts=True)
            self._ranks[name] = (np.cumsum(counts) - counts / 2)[which] / len(which)
        return self._ranks[name]


class Likeness:
    """Compares the rows that have each of a column's values, in the `others` or else in every other column."""

    def __init__(self, column: pd.Series | Floats, table: TableSample, others: Collection[str] | None = None) -> None:
        """In place of a column, it takes numbers for the sample's rows."""
        self._table, self._others = table, [name for name in others or table.names if name in table.frame]
        if isinstance(column, pd.Series):
            self._others = [name for name in self._others if name != column.name]
            self._values, self._is_ordered = table.values(column), kind_of(column) in ("number", "date")
        else:
            self._values, self._is_ordered = column, True
        self._counts = np.unique(self._values[~np.isnan(self._values)], return_counts=True)[1]
        self.n_values = len(self._counts)  # In the sample.
        self._is_placeholder = are_placeholders(self._counts)
        self._sizes = self._counts[~self._is_placeholder]

    @property
    def repeats(self) -> bool:
        """Whether a typical row shares its value with another row of the whole table."""
        sizes, table = self._sizes, self._table
        companions = (sizes * (sizes - 1)).sum() / max(sizes.sum(), 1)
        return bool(companions * table.n_rows / len(table.rows) >= 0.5)

    @cached_property
    def _means_and_within(self) -> tuple[Floats, Floats]:
        """Each value's mean rank in each other column, and the variance among rows with the same value."""
        order = np.argsort(self._values)[: self._counts.sum()][np.repeat(~self._is_placeholder, self._counts)]
        ranks = np.array([self._table.ranks(name)[order] for name in self._others]).reshape(-1, len(order))
        means = np.add.reduceat(ranks, np.cumsum(self._sizes) - self._sizes, axis=1) / self._sizes
        squares = ((ranks - np.repeat(means, self._sizes, axis=1)) ** 2).sum(axis=1)
        return means, squares / max(len(order) - len(self._sizes), 1)

    def columns_fixed(self, most_left: float = _FIXED) -> int:
        """How many columns are nearly constant within each of its values, as age is within a person.

        At most so much of their variance is left. A column that changes smoothly along its numbers does not count.
        """
        is_repeated = self._sizes > 1
        if is_repeated.sum() < _FEWEST_SHOWING or not self.repeats:
            return 0
        means, within = self._means_and_within
        means, sizes = means[:, is_repeated], self._sizes[is_repeated]
        showing = (np.abs(means - np.median(means, axis=1, keepdims=True)) > 1e-9).sum(axis=1)
        between = means.var(axis=1, ddof=1)
        spread = between + within * (1 - np.mean(1 / sizes))
        unexplained = _between_neighbours(means) if self._is_ordered else between
        statistic = unexplained / np.mean(1 / sizes) / np.maximum(within, 1e-12)
        is_fixed: Mask = (showing >= _FEWEST_SHOWING) & (within <= most_left * spread) & (2 * unexplained >= between)
        is_fixed &= fdtrc(len(sizes) - 1, (sizes - 1).sum(), statistic) <= _BEYOND_CHANCE
        return int(is_fixed.sum())

    def describes_classes(self, n_classes: int) -> bool:
        """Whether its values fix the target, and each class has only a few, as a destination has its distances.

        They then belong to the classes, and not to people. To hold out such a value would hold out its whole class.
        """
        return self.n_values < _FEWEST_PEOPLE_IN_A_CLASS * n_classes and self.columns_fixed() > 0

    @cached_property
    def neighbours_are_alike(self) -> bool:
        """Whether some column rises, falls or turns along these numbers. Each value counts once."""
        n_values = len(self._sizes)
        if n_values < 4 or not self._others:
            return False
        means = self._means_and_within[0]
        means = means - means.mean(axis=1, keepdims=True)
        places, n_stretches = np.arange(n_values) - (n_values - 1) / 2, min(_STRETCHES, n_values // 2)
        in_stretches = sum(
            part.shape[1] * part.mean(axis=1) ** 2 for part in np.array_split(means, n_stretches, axis=1)
        )
        total, least = (means**2).sum(axis=1), 1.0
        for explained, freedom in (((means @ places) ** 2 / (places @ places), 1), (in_stretches, n_stretches - 1)):
            left = n_values - 1 - freedom
            statistic = explained / freedom / np.maximum((total - explained) / left, 1e-12)
            least = min(least, fdtrc(freedom, left, statistic).min())
        return bool(least * len(means) <= _LEVEL)

    @property
    def follows_a_trend(self) -> bool:
        """Whether some column drifts clearly along these numbers, and none is in their very order.

        A row number may show a faint drift, or that the rows were sorted before they were numbered.
        """
        means = self._means_and_within[0]
        varies = means.var(axis=1) > 0
        unsteadiness = _between_neighbours(means[varies]) / means[varies].var(axis=1)
        return _SORTED < unsteadiness.min(initial=1) < _DRIFTING and self.neighbours_are_alike

    @property
    def jumps_about(self) -> bool:
        """Whether some column often jumps up or down from one value to the next, and none follows their order."""
        means, within = self._means_and_within
        errors = np.sqrt(within[:, None] * (1 / self._sizes[1:] + 1 / self._sizes[:-1]))
        steps = np.diff(means, axis=1) / np.maximum(errors, 1e-6)
        fewer_way = np.minimum((steps > _JUMP).mean(axis=1), (steps < -_JUMP).mean(axis=1))
        return bool((fewer_way >= _SHARE_OF_JUMPS / 2).any()) and not self.neighbours_are_alike


def are_placeholders(counts: Integers) -> Mask:
    """Among many values, one that has a large share of the rows is no person, but "Unknown" or 0."""
    return np.asarray((counts > _PLACEHOLDER_SHARE * counts.sum()) & (len(counts) >= _PLACEHOLDER_AMONG))


def _between_neighbours(means: Floats) -> Floats:
    """Von Neumann's estimate of the variance, which leaves out whatever changes slowly."""
    return np.asarray((np.diff(means, axis=1) ** 2).mean(axis=1) / 2)
