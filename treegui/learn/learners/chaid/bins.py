"""CHAID sees every column as a few categories. Numbers and dates are binned once, before the tree is grown."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn.engine.assembly import moment_between, number_between
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.tree import Split

INTERVALS = 10
_SLACK = 1e-9  # A share of exactly three tenths must not be rounded up into the fourth bin.


@dataclass(frozen=True, eq=False)
class Bins:
    """How one column's values become codes: a code for each interval or category, and a last one for blanks."""

    place: int  # Among the problem's features.
    feature: Feature
    cuts: Floats  # Between the intervals. Empty for a category.

    @classmethod
    def of(cls, problem: Problem, place: int, intervals: int = INTERVALS) -> "Bins":
        """A value's bin is ⌈intervals × the share of rows at or below it⌉, so equal values stay together."""
        feature = problem.features[place]
        if feature.kind == "category":
            return cls(place, feature, np.zeros(0))
        distinct, weights = _distinct_values(problem, place)
        bins = np.maximum(np.ceil(intervals * np.cumsum(weights) / (weights.sum() or 1) - _SLACK), 1)
        last = np.flatnonzero(np.diff(bins))
        between = moment_between if feature.counts_seconds else number_between
        return cls(place, feature, between(distinct[last], distinct[last + 1]))

    @property
    def is_ordered(self) -> bool:
        return self.feature.kind != "category" or self.feature.ordered

    @property
    def blank(self) -> int:
        """The code of blanks."""
        return len(self.feature.levels) if self.feature.kind == "category" else len(self.cuts) + 1

    def codes(self, problem: Problem) -> Integers:
        values = problem.columns[self.place][problem.rows]
        if self.feature.kind == "category":
            return np.where(values >= 0, values, self.blank).astype(np.int32)
        return np.where(np.isnan(values), self.blank, np.searchsorted(self.cuts, values, "right")).astype(np.int32)

    def split(self, groups: list[list[int]], sizes: Floats) -> Split:
        """With a branch for each group of codes. What is in none takes the largest, by each code's `sizes`."""
        groups = sorted(groups, key=min)
        branch_of = {code: branch for branch, group in enumerate(groups) for code in group}
        with_values = [group for group in groups if group != [self.blank]]
        largest = int(np.argmax([sizes[group].sum() for group in with_values]))
        blank_branch = branch_of.pop(self.blank, largest)
        if not self.is_ordered:
            codes = sorted(branch_of)
            branches = tuple(branch_of[code] for code in codes)
            return Split(self.place, tuple(map(float, codes)), branches, blank_branch, other_branch=largest)
        ends = [max(set(group) - {self.blank}) for group in with_values[:-1]]
        if self.feature.kind != "category":
            return Split(self.place, tuple(self.cuts[ends].tolist()), blank_branch=blank_branch)
        levels = np.arange(float(self.blank))  # Those that the node lacks have their place in the order too.
        branches = tuple(np.searchsorted(ends, levels).tolist())
        return Split(self.place, tuple(levels.tolist()), branches, blank_branch, other_branch=largest)


def _distinct_values(problem: Problem, place: int) -> tuple[Floats, Floats]:
    """Rising, with the weight of each."""
    values = problem.columns[place][problem.rows]
    known = ~np.isnan(values)
    if problem.weights is None:  # Counting is several times faster than finding each row's value.
        distinct, counts = np.unique(values[known], return_counts=True)
        return distinct, counts.astype(float)
    distinct, which = np.unique(values[known], return_inverse=True)
    return distinct, np.bincount(which, problem.weights[known]).astype(float)
