"""Rows that may be weighted or come in groups, and how many independent rows they are worth."""

from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, Mask, totals_by

# Rows. The average of fewer could give away one row's value, and a category with fewer may identify people.
FEWEST_TO_SHOW = 5
_ROUNDING_ERROR = 1e-12  # A smaller gain may come from rounding alone.


@dataclass(frozen=True, eq=False)
class Sample:
    weights: Floats
    groups: Integers | None = None  # Rows of one group, such as a customer's, tend to agree.
    counted: bool = False  # Whether a weight is the number of rows that its row stands for.

    def part(self, chosen: Mask | Integers) -> "Sample":
        return Sample(self.weights[chosen], None if self.groups is None else self.groups[chosen], self.counted)

    @cached_property
    def sizes(self) -> Floats:
        """The weights to use in totals. Only the proportions of survey weights matter, so they add up to the rows."""
        return self.weights if self.counted else self.weights * (len(self.weights) / (self.weights.sum() or 1))

    def mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.weights))

    def quantile(self, values: Floats, share: float) -> float:
        if (self.weights == self.weights[0]).all():  # Then nothing need be sorted.
            return float(np.quantile(values, share))
        return float(np.quantile(values, share, method="inverted_cdf", weights=self.weights))

    def effective_size(self, values: Array) -> float:
        """How many independent rows of equal weight would fix the mean of `values` as well as these do."""
        if not len(self.weights):
            return 0.0
        if self.groups is None:
            return float(self.weights.sum()) if self.counted else _kish_size(self.weights)
        group = np.unique(self.groups, return_inverse=True)[1]
        fewest = _kish_size(totals_by(group, self.weights))
        if np.ptp(values * 1.0) == 0:  # Nothing shows whether a group's rows are independent.
            return fewest
        deviations = self.weights * (values - self.mean(values))
        design_effect = (totals_by(group, deviations) ** 2).sum() / ((deviations**2).sum() or 1)
        return max(_kish_size(self.weights) / max(float(design_effect), 1), fewest)

    def p_value_of_gain(self, gains: Floats) -> float:
        """One-sided, for a mean gain in cross-validation above zero. Gains are of standardised targets.

        Of two rows in different folds, each trains the model that tests the other. That doubles the variance.
        """
        mean = self.mean(gains)
        variance = 2 * self.mean((gains - mean) ** 2) / self.effective_size(gains)
        return NormalDist().cdf(-mean / np.sqrt(variance + _ROUNDING_ERROR**2))

    def design_effects(self, values: Array) -> Floats:
        """For each row, how many rows of its group are worth one independent row. It is higher in large groups."""
        if self.groups is None:
            return np.ones(len(self.weights))
        group = np.unique(self.groups, return_inverse=True)[1]
        rows = self.weights if self.counted else np.ones(len(group))
        sizes = totals_by(group, rows)
        # The intraclass correlation, from the variance within groups and in all.
        within = (
            rows @ (values - (totals_by(group, rows * values) / sizes)[group]) ** 2 / max(rows.sum() - len(sizes), 1)
        )
        whole = rows @ (values - np.average(values, weights=rows)) ** 2 / max(rows.sum() - 1, 1)
        correlation = np.clip(1 - within / whole, 0, 1) if whole > 0 else 1.0
        return np.asarray(1 + correlation * np.maximum(sizes[group] - 1, 0))


def _kish_size(weights: Floats) -> float:
    shares = weights / weights.sum()
    return float(1 / (shares**2).sum())
