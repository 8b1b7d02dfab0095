"""A column cut into a few bins. CHAID, scorecards and comparisons search the bins' totals, and not the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from treegui.base.arrays import Floats, Integers, totals_by
from treegui.learn.engine.assembly import moment_between, number_between
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.tree import Split

_TENTHS = 10  # As SPSS bins numbers for CHAID.
_ROUNDING = 1e-9  # A share of exactly three tenths must not be rounded up into the fourth bin.


@dataclass(frozen=True, eq=False)
class Bins:
    """The last bin has the blanks. Of unordered categories, the one before it has all those that are not `keys`."""

    place: int  # Among the problem's features.
    feature: Feature
    keys: Floats  # The cuts between the bins if the feature has an order, or else the category of each bin.

    @classmethod
    def of(cls, problem: Problem, place: int, intervals: int = _TENTHS) -> Self:
        """A category has its own bin. That of a number is ⌈intervals × the share of rows at or below it⌉."""
        feature = problem.features[place]
        if feature.kind == "category":
            levels = np.arange(len(feature.levels), dtype=float)
            return cls(place, feature, levels[1:] if feature.ordered else levels)
        distinct, weights = _distinct_values(problem, place)
        bins = np.maximum(np.ceil(intervals * np.cumsum(weights) / (weights.sum() or 1) - _ROUNDING), 1)
        last = np.flatnonzero(np.diff(bins))
        between = moment_between if feature.counts_seconds else number_between
        return cls(place, feature, between(distinct[last], distinct[last + 1]))

    @property
    def is_ordered(self) -> bool:
        return self.feature.has_order

    @property
    def blank(self) -> int:
        """The bin of the blanks."""
        return len(self.keys) + 1

    @property
    def count(self) -> int:
        return self.blank + 1

    def of_rows(self, problem: Problem) -> Integers:
        """The bin of each of the problem's rows."""
        values = problem.columns[self.place][problem.rows]
        if self.is_ordered:
            found = np.searchsorted(self.keys, values, "right")
        else:
            bin_of = np.full(len(self.feature.levels) + 1, len(self.keys))  # The last is for an unknown category.
            bin_of[self.keys.astype(int)] = np.arange(len(self.keys))
            found = bin_of[np.where(values >= 0, values, -1).astype(int)]
        return np.where(np.isnan(values), self.blank, found).astype(np.int32)

    def split(self, groups: Sequence[list[int]], sizes: Floats) -> Split:
        """With a branch for each group of bins. `sizes` are the rows in each bin.

        Blanks and unordered categories that have no rows take the largest branch.
        """
        others = len(self.keys)
        if not self.is_ordered:
            groups = [[member for member in group if sizes[member]] for group in groups]
            # A split counts its branches by the named categories and the blanks, so the last must have one of those.
            groups = sorted(groups, key=lambda group: (group == [self.blank], min(group) != others))
        branch_of = {member: branch for branch, group in enumerate(groups) for member in group}
        with_values = [group for group in groups if group != [self.blank]]
        largest = int(np.argmax([sizes[group].sum() for group in with_values]))
        split = Split(self.place, blank_branch=branch_of[self.blank] if sizes[self.blank] else largest)
        if not self.is_ordered:
            named = sorted(member for member in branch_of if member < others)
            keys, branches = tuple(self.keys[named].tolist()), tuple(branch_of[member] for member in named)
            return replace(split, keys=keys, branches=branches, other_branch=branch_of.get(others, largest))
        cuts = self.keys[[max(set(group) - {self.blank}) for group in with_values[:-1]]]
        if self.feature.kind != "category":
            return replace(split, keys=tuple(cuts.tolist()))
        levels = np.arange(len(self.feature.levels), dtype=float)  # Those without rows have their place in the order.
        branches = tuple(np.searchsorted(cuts, levels, "right").tolist())
        return replace(split, keys=tuple(levels.tolist()), branches=branches, other_branch=largest)


def _distinct_values(problem: Problem, place: int) -> tuple[Floats, Floats]:
    """Rising, with the weight of each."""
    values = problem.columns[place][problem.rows]
    known = ~np.isnan(values)
    if problem.weights is None:  # Counting is several times faster than finding each row's value.
        distinct, counts = np.unique(values[known], return_counts=True)
        return distinct, counts.astype(float)
    distinct, which = np.unique(values[known], return_inverse=True)
    return distinct, totals_by(which, problem.weights[known])
