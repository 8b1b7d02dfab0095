"""Whether a split of a comparison shows more than chance. The tests work on totals, which add up when bins are joined.

The last three axes of the totals are the branches, the sides, and the sums that `side_totals` gives.
"""

import math
from collections.abc import Sequence

import numpy as np

from treegui.base.arrays import TINY, Array, Floats, Integers, totals_by
from treegui.learn.significance import GroupTest, chi_squared, expected_totals, log_chi_squared_tail

_FEWEST_ROWS = 3  # The mean of fewer is left out of a test, as its variance cannot be estimated.


def side_totals(groups: Array, side: Integers, n_groups: int, terms: Sequence[Floats]) -> Floats:
    """The sum of each term, by group, side and term. The tests need the `standard_terms` first."""
    cells = 2 * groups.astype(np.int32) + side
    return np.stack([totals_by(cells, term, 2 * n_groups).reshape(n_groups, 2) for term in terms], axis=-1)


def standard_terms(values: Floats, weights: Floats) -> list[Floats]:
    """Each row's weight, times 1, its value and the square. Values are centred, so that the sums keep their digits."""
    centred = values - np.average(values, weights=weights)
    return [weights, weights * centred, weights * centred**2]


def _precisions(totals: Floats) -> tuple[Floats, Floats]:
    """Each mean, and 1 over its variance. A few rows may agree by luck, so no variance is below its side's."""
    size, whole = totals[..., 0], totals.sum(axis=-3, keepdims=True)
    means = totals[..., 1] / np.maximum(size, TINY)
    within = np.maximum(totals[..., 2] - size * means**2, 0)
    usual = within.sum(axis=-2, keepdims=True) / np.maximum(whole[..., 0] - totals.shape[-3], 1)
    least = 1e-12 * whole[..., 2].sum(axis=-1, keepdims=True) / np.maximum(whole[..., 0].sum(axis=-1, keepdims=True), 1)
    variance = np.maximum(np.maximum(within / np.maximum(size - 1, 1), usual), least + 1e-200)
    return means, np.where(size >= _FEWEST_ROWS, size / variance, 0)


def _disagreement(values: Floats, precisions: Floats) -> tuple[Floats, Floats]:
    """Cochran's Q along the last axis, and its degrees of freedom."""
    shares = precisions / np.maximum(precisions.sum(axis=-1, keepdims=True), TINY)
    centre = (shares * values).sum(axis=-1, keepdims=True)
    return (precisions * (values - centre) ** 2).sum(axis=-1), np.maximum((precisions > 0).sum(axis=-1) - 1, 0)


def _log_p(statistic: Floats, freedom: Floats) -> Floats:
    return np.where(freedom > 0, log_chi_squared_tail(statistic, np.maximum(freedom, 1)), 0.0)


def log_p_of_rates(totals: Floats) -> Floats:
    """The test of whether the difference is the same in every branch."""
    means, precisions = _precisions(totals)
    variance = (1 / np.maximum(precisions, 1e-250)).sum(axis=-1)
    return _log_p(*_disagreement(np.diff(means)[..., 0], np.where(precisions.all(axis=-1), 1 / variance, 0)))


def effective_sizes(weight: Floats, squares: Floats) -> Floats:
    """The unweighted counts with the same shares and precision as the weights, by Rao and Scott's correction.

    The last two axes are the branches and the sides. `squares` are the totals of the squared weights.
    """
    to_rows = weight.sum(axis=-2, keepdims=True) / np.maximum(squares.sum(axis=-2, keepdims=True), TINY)
    size = weight * to_rows
    by_branch = size.sum(axis=-1)
    design_effects = (squares * to_rows**2).sum(axis=-1) / np.maximum(by_branch, TINY)
    others = 1 - by_branch / by_branch.sum(axis=-1, keepdims=True)
    usual = (others * design_effects).sum(axis=-1) / (weight.shape[-2] - 1)
    return np.asarray(size / np.maximum(usual, TINY)[..., None, None])


def log_p_of_mix(totals: Floats, size: Floats) -> Floats:
    """The test of whether the mix changes the total. The shares of `size` must move, and the figures must differ."""
    moved = chi_squared(size, expected_totals(size))
    gaps, freedom = _disagreement(*(np.swapaxes(part, -1, -2) for part in _precisions(totals)))
    return np.maximum(_log_p(moved, np.asarray(size.shape[-2] - 1)), _log_p(gaps.sum(axis=-1), freedom.sum(axis=-1)))


class SidesTest(GroupTest):
    """Whether groups differ in their difference or, where it `counts_mix`, in that or in how their shares moved."""

    width = 6  # Three terms on each side.

    def __init__(self, truth: Floats, weights: Floats, counts_mix: bool) -> None:
        self.side, self.terms = truth[:, 1].astype(int), standard_terms(truth[:, 0], weights)
        self.counts_mix = counts_mix

    def totals(self, groups: Integers, n_groups: int) -> Floats:
        return side_totals(groups, self.side, n_groups, self.terms).reshape(n_groups, self.width)

    def means(self, totals: Floats) -> Floats:
        return np.diff(totals[..., 1::3] / np.maximum(totals[..., ::3], TINY))

    def log_p(self, totals: Floats) -> Floats:
        totals = totals.reshape(*totals.shape[:-1], 2, 3)
        if not self.counts_mix:
            return log_p_of_rates(totals)
        return np.minimum(np.minimum(log_p_of_rates(totals), log_p_of_mix(totals, totals[..., 0])) + math.log(2), 0)
