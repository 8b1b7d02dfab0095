"""Tests of whether groups of rows differ by more than chance.

P-values are kept as natural logarithms, so that those too small for a float still rank.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache, singledispatch

import numpy as np
from scipy.special import betainc, betaln, chdtrc, gammaln, log_ndtr

from treegui.base.arrays import TINY, Floats, Integers, totals_by
from treegui.learn.problem import Problem
from treegui.model.targets import NumberTarget, Target

USUAL_LEVEL = 0.05
_MOSTLY = 0.5  # Where one amount has this share of the rows, as 0 has of claims, ranks would show little else.
_SMALLEST_TAIL = 1e-280  # Below this, scipy's tails are about to underflow.
_ROUNDING = 1e-13  # A sum of squares under this share of those it was taken from is rounding error.


@dataclass(frozen=True)
class AdjustedTest:
    """A test of the best of several splits, and Bonferroni's multiplier: the number of ways there were to split."""

    log_p: float
    log_ways: float

    @property
    def log_adjusted(self) -> float:
        return min(self.log_p + self.log_ways, 0.0)


def effective_weights(problem: Problem) -> Floats:
    """Each row's weight in a test. They add up to the effective sample size."""
    weights = weights_within_classes(problem)
    if problem.groups is None:
        return weights
    values = problem.targets[0].row_figures(problem.truth[0][problem.rows]).astype(float)
    return weights / replace(problem.sample, weights=weights).design_effects(values)


def weights_within_classes(problem: Problem) -> Floats:
    """Each row's weight against what is typical of its class, scaled to add up to Kish's effective size.

    Weighting a whole class down makes it rarer, but takes away none of the rows that show what it is like.
    """
    weights = problem.sample.weights
    if problem.counted or problem.weights is None:
        return weights
    strata = problem.strata
    logarithms = np.log(weights)  # A few heavy rows hardly move their mean.
    weights = np.exp(logarithms - (totals_by(strata, logarithms) / np.maximum(np.bincount(strata), 1))[strata])
    return np.asarray(weights * (weights.sum() / (weights**2).sum()))


def squared_weights(problem: Problem, effective: Floats) -> Floats | None:
    """A group's effective size is its total `effective` weight, squared, over its total of these.

    None where that is just its total weight.
    """
    return None if problem.counted or problem.weights is None else effective * weights_within_classes(problem)


def for_search(problem: Problem) -> Problem:
    """A class that is weighted down still counts fully in choosing splits. Its weight changes only the figures."""
    if problem.weights is None or problem.targets[0].decision.class_weights:
        return problem
    return replace(problem, weights=weights_within_classes(problem))


class GroupTest(ABC):
    """Whether groups of rows differ in a target. It works on totals, which add up when groups are merged."""

    width: int  # The totals of one group.

    @abstractmethod
    def totals(self, groups: Integers, n_groups: int) -> Floats:
        """A row of totals for each group, given each row's group."""

    @abstractmethod
    def means(self, totals: Floats) -> Floats:
        """Each group's class rates, or its mean in standard units."""

    @abstractmethod
    def log_p(self, totals: Floats) -> Floats:
        """The last two axes are groups, none of them empty, and their totals. Any before them hold separate tests."""

    def least_log_p(self, totals: Floats, n_groups: Integers) -> Floats:
        """No way of merging these groups into each of these numbers of groups has a smaller log p-value."""
        return np.full(len(n_groups), -np.inf)

    def robust_checks(self) -> list["GroupTest"]:
        """Further tests, for where a few extreme rows could pass this one by themselves."""
        return []


class ChiSquaredTest(GroupTest):
    """Pearson's χ². The totals are each class's weight."""

    def __init__(self, labels: Integers, n_classes: int, weights: Floats) -> None:
        self.labels, self.width, self.weights = labels, n_classes, weights

    def totals(self, groups: Integers, n_groups: int) -> Floats:
        cells = np.bincount(groups * self.width + self.labels, self.weights, n_groups * self.width)
        return cells.reshape(n_groups, self.width).astype(float)

    def means(self, totals: Floats) -> Floats:
        return np.asarray(totals / totals.sum(axis=-1, keepdims=True))

    def log_p(self, totals: Floats) -> Floats:
        return log_chi_squared_tail(self.statistic(totals), _freedom(totals, totals.shape[-2]))

    def least_log_p(self, totals: Floats, n_groups: Integers) -> Floats:
        """χ² is the sum of the squared singular values of Pearson's residuals, and k groups keep at most k - 1."""
        expected = expected_totals(totals)
        singular = np.linalg.svd((totals - expected) / np.sqrt(np.maximum(expected, TINY)), compute_uv=False)
        return log_chi_squared_tail(np.cumsum(singular**2).take(n_groups - 2, mode="clip"), _freedom(totals, n_groups))

    def statistic(self, totals: Floats) -> Floats:
        return chi_squared(totals, expected_totals(totals))


class CautiousChiSquaredTest(ChiSquaredTest):
    """By the smaller of χ² and G. χ² overstates what a few rare cases show, and G what many small groups do."""

    def statistic(self, totals: Floats) -> Floats:
        observed, expected = np.maximum(totals, 0), np.maximum(expected_totals(totals), TINY)
        ratio = 2 * (observed * np.log(np.maximum(observed, TINY) / expected) - observed + expected)
        return np.asarray(np.minimum(chi_squared(observed, expected), ratio.sum(axis=(-2, -1))))


class FTest(GroupTest):
    """The analysis of variance. The totals are the weight, and the weighted sums of the values and their squares."""

    def __init__(self, values: Floats, weights: Floats) -> None:
        standard = (values - np.median(values)) / (values.std() or 1)
        self.terms = (weights, weights * standard, weights * standard**2)
        self.width, self._values = len(self.terms), values

    def robust_checks(self) -> list[GroupTest]:
        """F on the ranks. Where most rows have one amount, χ² on that amount, and the lower and the higher others."""
        weights, which = self.terms[0], np.unique(self._values, return_inverse=True)[1]
        shares = np.bincount(which, weights) / weights.sum()
        if shares.max() < _MOSTLY:
            return [FTest((np.cumsum(shares) - shares / 2)[which], weights)]
        usual = shares.argmax()
        shares[usual] = 0
        classes: Integers = np.where(np.cumsum(shares) - shares / 2 > shares.sum() / 2, 2, 1)
        classes[usual] = 0
        return [CautiousChiSquaredTest(classes[which], 3, weights)]

    def totals(self, groups: Integers, n_groups: int) -> Floats:
        return np.column_stack([np.bincount(groups, term, n_groups) for term in self.terms]).astype(float)

    def means(self, totals: Floats) -> Floats:
        return totals[..., 1:2] / totals[..., :1]

    def log_p(self, totals: Floats) -> Floats:
        return self.least_log_p(totals, totals.shape[-2])

    def least_log_p(self, totals: Floats, n_groups: Integers | int) -> Floats:
        """Merging never explains more."""
        weight, sums, squares = totals[..., 0], totals[..., 1], totals[..., 2]
        n_rows = weight.sum(axis=-1)
        mean = sums.sum(axis=-1) / n_rows
        between = (weight * (sums / weight - mean[..., None]) ** 2).sum(axis=-1)
        rounding = _ROUNDING * squares.sum(axis=-1) + TINY
        within = np.maximum((squares - sums**2 / weight).sum(axis=-1), rounding)
        can_differ = (between > rounding) & (n_rows > n_groups)
        unexplained = np.where(can_differ, within / (within + between), 1.0)
        return _log_beta_tail(np.where(can_differ, n_rows - n_groups, 1) / 2, (n_groups - 1) / 2, unexplained)


def textbook_test(problem: Problem) -> GroupTest:
    """Pearson's χ² or F for the first target, on the rows' effective size."""
    return group_test_for(
        problem.targets[0], problem.truth[0][problem.rows], effective_weights(problem), ChiSquaredTest
    )


@singledispatch
def group_test_for(target: Target, truth: Floats, weights: Floats, for_classes: type[ChiSquaredTest]) -> GroupTest:
    return for_classes(target.class_places(truth), target.width, weights)


group_test_for.register(NumberTarget, lambda target, truth, weights, _: FTest(truth, weights))


def expected_totals(table: Floats) -> Floats:
    """What a table would hold if its last two axes were independent."""
    by_column = table.sum(axis=-2, keepdims=True)
    return np.asarray(table.sum(axis=-1, keepdims=True) * (by_column / by_column.sum(axis=-1, keepdims=True)))


def chi_squared(observed: Floats, expected: Floats) -> Floats:
    return np.asarray(((observed - expected) ** 2 / np.maximum(expected, TINY)).sum(axis=(-2, -1)))


def _freedom(totals: Floats, n_groups: Integers | int) -> Floats:
    """A class that has no rows does not count."""
    return np.asarray(np.maximum(((totals.sum(axis=-2) > 0).sum(axis=-1) - 1) * (n_groups - 1), 1))


def log_chi_squared_tail(statistic: Floats, freedom: Floats) -> Floats:
    """Far out, the first term of the incomplete gamma function's continued fraction is good to five digits."""
    if np.all(freedom == 1):  # The normal's tail is many times quicker.
        return np.asarray(math.log(2) + log_ndtr(-np.sqrt(np.maximum(statistic, 0))))
    tail = chdtrc(freedom, statistic)
    if np.all(tail > _SMALLEST_TAIL):
        return np.asarray(np.log(tail))
    a, x = freedom / 2, statistic / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        far_out = a * np.log(x) - x - gammaln(a) - np.log(x + 1 - a)
        return np.where(tail > _SMALLEST_TAIL, np.log(tail), far_out)


def _log_beta_tail(a: Floats, b: Floats | float, x: Floats) -> Floats:
    """The incomplete beta function, which is F's tail. Far out, it too is its continued fraction's first term."""
    tail = betainc(a, b, x)
    if np.all(tail > _SMALLEST_TAIL):
        return np.asarray(np.log(tail))
    with np.errstate(divide="ignore", invalid="ignore"):
        far_out = a * np.log(x) + b * np.log1p(-x) - np.log(a) - betaln(a, b) - np.log1p(-(a + b) * x / (a + 1))
        return np.where(tail > _SMALLEST_TAIL, np.log(tail), far_out)


def log_groupings(n_categories: int, n_groups: int, *, ordered: bool, has_blanks: bool) -> float:
    """The ways to merge categories into so many groups. Blanks count as a category, which is free of any order."""
    if not ordered and n_groups == 2:
        return math.log(2 ** (n_categories - 1) - 1)
    if not ordered:
        return _log_stirling(n_categories, n_groups)
    if not has_blanks:
        return math.log(math.comb(n_categories - 1, n_groups - 1))
    blanks_alone = math.comb(n_categories - 2, n_groups - 2)
    blanks_joined = n_groups * math.comb(n_categories - 2, n_groups - 1)
    return math.log(blanks_alone + blanks_joined)


@lru_cache(maxsize=1024)
def _log_stirling(n_items: int, n_groups: int) -> float:
    """Stirling's number of the second kind: each further item joins one of the groups, or starts another."""
    ways = np.append(0.0, np.full(n_groups, -np.inf))  # For 0, 1, 2 … groups.
    choices = np.log(np.arange(1, n_groups + 1))
    for _ in range(n_items):
        ways[1:] = np.logaddexp(choices + ways[1:], ways[:-1])
        ways[0] = -np.inf
    return float(ways[-1])
