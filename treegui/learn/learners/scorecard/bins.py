"""Each column is cut into a few dozen bins at round values, so that a search of every leaf of every tree is quick."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask, totals_by
from treegui.base.compiled import kernel
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.model.kernels import UNSEEN
from treegui.model.targets.losses import Loss
from treegui.model.tree import Split

N_BINS = 64
BLANK = N_BINS - 1
_OTHER = BLANK - 1  # The bin of unseen and pooled categories.
_QUANTILES = 40


@dataclass(frozen=True, eq=False)
class Binning:
    """A column's `cuts`; or for unordered categories, the bin of each level and then of any other."""

    cuts: Floats
    level_bins: Integers | None = None
    n_levels: int = 0

    def bins(self, values: Floats) -> Array:
        is_blank = np.isnan(values)
        if self.level_bins is None:
            found = np.searchsorted(self.cuts, values, "right")
        else:
            found = self.level_bins[np.where(is_blank, UNSEEN, values).astype(int)]
        return np.where(is_blank, BLANK, found).astype(np.uint8)

    def split(self, feature: int, goes_right: Mask, rows: Floats) -> tuple[Split, bool]:
        """The test that parts these bins, given the `rows` in each. Also whether its branches are the other way round.

        Categories that no row has are not named. They go with unseen ones.
        """
        sides = goes_right[:BLANK][rows[:BLANK] > 0]
        if sides.all() or not sides.any():  # It only asks whether the value is blank.
            return Split(feature, branches=() if self.n_levels else None, blank_branch=1), not goes_right[BLANK]
        split = Split(feature, blank_branch=int(goes_right[BLANK]))
        if not self.n_levels:
            return replace(split, keys=(float(self.cuts[goes_right.argmax() - 1]),)), False
        levels = np.arange(self.n_levels, dtype=float)
        if self.level_bins is not None:
            levels = levels[rows[self.level_bins[:-1]] > 0]
        is_right_larger = rows[goes_right].sum() > rows[~goes_right].sum()
        has_pool = self.level_bins is not None and rows[_OTHER] > 0
        if has_pool:
            levels = levels[self.bins(levels) != _OTHER]
        branches = tuple(goes_right[self.bins(levels)].astype(int).tolist())
        other = int(goes_right[_OTHER] if has_pool else is_right_larger)
        return replace(split, keys=tuple(levels.tolist()), branches=branches, other_branch=other), False


def binning(problem: Problem, place: int, sharp_cuts: Sequence[float]) -> Binning:
    """`sharp_cuts` are where the target is known to change, which quantiles could miss."""
    feature, values = problem.features[place], problem.columns[place][problem.rows]
    if feature.kind == "category" and not feature.ordered:
        return Binning(np.zeros(0), _level_bins(problem, values, len(feature.levels)), len(feature.levels))
    known = np.sort(values[~np.isnan(values)])
    distinct = np.unique(known)
    if len(distinct) > _QUANTILES:
        distinct = np.unique(known[np.linspace(0, len(known) - 1, _QUANTILES + 1).astype(int)])
    cuts = [roundest_between(feature, low, high) for low, high in pairwise(distinct)]
    return Binning(np.unique([*cuts, *sharp_cuts[: BLANK - 1 - len(cuts)]]), n_levels=len(feature.levels))


def _level_bins(problem: Problem, values: Floats, n_levels: int) -> Integers:
    """Levels that no row has share the last bin with unseen ones. Too many are joined, in order of their means."""
    is_known = values >= 0
    level = values[is_known].astype(int)
    rows = totals_by(level, None, n_levels)
    present = np.flatnonzero(rows)
    bins = np.full(n_levels + 1, _OTHER)
    if len(present) < BLANK:
        bins[present] = np.arange(len(present))
    else:
        means = totals_by(level, problem.truth[0][problem.rows][is_known], n_levels)[present] / rows[present]
        bins[present[np.argsort(means, kind="stable")]] = np.arange(len(present)) * _OTHER // len(present)
    return bins


@kernel
def add_to_histograms(bins: Array, leaves: Integers, amounts: Floats, histograms: Floats) -> None:
    """Add each row's `amounts` to its leaf's total for its bin of each column. `bins` has a row for each row."""
    for row in range(len(bins)):
        histogram = histograms[leaves[row]]
        for column in range(bins.shape[1]):
            for part in range(amounts.shape[1]):
                histogram[column, bins[row, column], part] += amounts[row, part]


@dataclass(frozen=True, eq=False)
class Question:
    parent: "Question | None"  # None at the top of a tree.
    side: bool  # Which of its parent's answers leads to it.
    column: int
    goes_right: Mask  # For each bin. It changes in place, as the threshold is moved.

    @property
    def depth(self) -> int:
        return 0 if self.parent is None else self.parent.depth + 1

    @property
    def top(self) -> "Question":
        return self if self.parent is None else self.parent.top

    @property
    def place(self) -> "Branch":
        return self.parent, self.side


Branch = tuple[Question | None, bool]  # A question and one of its answers.
TOP: Branch = (None, False)  # Where a new tree begins.


@dataclass(frozen=True, eq=False)
class Rows:
    """What is learnt from."""

    bins: Array  # A row for each row, and a column for each feature.
    answers: Floats
    weights: Floats
    sizes: Floats  # How many real rows each stands for: none, if it is made.
    given: Floats  # Terms that every model has, a row for each: a constant, and the branches of the user's own trees.
    loss: Loss
    is_nominal: Mask  # For each feature, whether its bins are in no order,
    directions: Integers  # and the way that it must move the score, or 0.
