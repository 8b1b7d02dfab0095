"""How good predictions are, with 95% intervals that rest on the effective size of the sample."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import stdtrit

from treegui.base.arrays import Array, Floats, Integers
from treegui.metrics.sample import Sample

Payoffs = tuple[tuple[float, ...], ...]  # What a row is worth: predicted classes down, actual classes across.

_Z = 1.959964  # 95% of a normal distribution lies within so many standard deviations.
_FEWEST_ERRORS_FOR_AN_INTERVAL = 10  # The spread of fewer says little about that of more.


@dataclass(frozen=True)
class Estimate:
    """The bounds are NaN where the rows are too few for an interval."""

    value: float
    low: float = math.nan
    high: float = math.nan


def _student(size: float) -> float:
    """What `_Z` is for a mean of so many rows, whose spread is itself an estimate."""
    return float(stdtrit(size - 1, 0.975))


def wilson(share: float, rows: float) -> Estimate:
    if not rows > 0 or math.isnan(share):
        return Estimate(math.nan)
    centre, shrink = share + _Z**2 / (2 * rows), 1 + _Z**2 / rows
    reach = _Z * math.sqrt(max(share * (1 - share), 0) / rows + _Z**2 / (4 * rows**2))
    return Estimate(share, max((centre - reach) / shrink, 0), min((centre + reach) / shrink, 1))


def share_of(values: Array, sample: Sample) -> Estimate:
    """Of the rows whose value is true."""
    if not len(values):
        return Estimate(math.nan)
    return wilson(sample.mean(values), sample.effective_size(values))


def mean_of(values: Array, sample: Sample) -> Estimate:
    """With Student's interval."""
    if not len(values):
        return Estimate(math.nan)
    mean, size = sample.mean(values), sample.effective_size(values)
    if size < _FEWEST_ERRORS_FOR_AN_INTERVAL:
        return Estimate(mean)
    reach = _student(size) * math.sqrt(sample.mean((values - mean) ** 2) / (size - 1))
    return Estimate(mean, mean - reach, mean + reach)


def total_of(values: Floats, sample: Sample) -> Estimate:
    each, rows = mean_of(values, sample), float(sample.sizes.sum())
    return Estimate(float(values @ sample.sizes), each.low * rows, each.high * rows)


def _newcombe(area: float, cases: float, others: float) -> Estimate:
    """Newcombe's score interval for an AUC. Each possible area is tested by its own variance, so 1 has one too."""
    areas = np.append(np.linspace(0, 1, 10_001), area)  # A finer step than any AUC is shown with.
    mean_size = (cases + others) / 2
    spread = 1 + (mean_size - 1) * ((1 - areas) / (2 - areas) + areas / (1 + areas))
    variances = areas * (1 - areas) * spread / (cases * others)
    plausible = areas[(areas - area) ** 2 <= _Z**2 * variances]
    return Estimate(area, float(plausible.min()), float(plausible.max()))


def _positive(value: float, influence: Floats, sample: Sample) -> Estimate:
    """An amount that cannot be negative, given each row's influence on it. The interval is on its logarithm."""
    size = sample.effective_size(influence)
    if value <= 0 or size < _FEWEST_ERRORS_FOR_AN_INTERVAL:
        return Estimate(value)
    relative_error = math.sqrt(sample.mean((influence / value) ** 2) / (size - 1))
    factor = math.exp(_student(size) * relative_error)
    return Estimate(value, value / factor, value * factor)


def _mean_error(errors: Floats, sample: Sample) -> Estimate:
    mean = sample.mean(errors)
    return _positive(mean, errors - mean, sample)


@dataclass(frozen=True, eq=False)
class ClassScores:
    truth: Integers
    predicted: Integers
    probabilities: Floats
    sample: Sample
    outcome: int
    guess: int  # The commonest class of the training rows.
    payoffs: Payoffs = ()
    amounts: Floats | None = None  # Where payoffs have formulas, their values in each row.
    # Where there are payoffs: for each row, what predicting each class would bring.
    worth: Floats = field(default_factory=lambda: np.zeros((0, 0)))

    @property
    def expected(self) -> Floats:
        """For each row, the chance of the outcome."""
        return self.probabilities[:, self.outcome]

    @property
    def answers(self) -> Array:
        """For each row, whether it has the outcome."""
        return np.equal(self.truth, self.outcome)

    def figure_of(self, rows: Integers) -> Estimate:
        return share_of(self.truth[rows] == self.outcome, self.sample.part(rows))

    @cached_property
    def confusion(self) -> Floats:
        """Actual classes down, predicted across."""
        width = self.probabilities.shape[1]
        cells = np.bincount(self.truth * width + self.predicted, self.sample.weights, width**2)
        return cells.reshape(width, width).astype(float)

    @cached_property
    def accuracy(self) -> Estimate:
        return share_of(self.truth == self.predicted, self.sample)

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting `guess`."""
        return float(self.confusion[self.guess].sum() / self.confusion.sum())

    @property
    def average_recall(self) -> float:
        """Over the classes that these rows have, each counting equally."""
        totals = self.confusion.sum(axis=1)
        return float((self.confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())

    @property
    def prevalence(self) -> float:
        """The share of rows that have the outcome."""
        return float(self.confusion[self.outcome].sum() / self.confusion.sum())

    @property
    def share_chosen(self) -> float:
        """The share of rows that are predicted to."""
        return float(self.confusion[:, self.outcome].sum() / self.confusion.sum())

    def share_given(self, label: int) -> float:
        return self.sample.mean(self.predicted == label)

    def found_by(self, label: int) -> float:
        """The share of all the outcome that is in the rows given a class."""
        return self.sample.mean((self.predicted == label) & self.answers) / (self.prevalence or math.nan)

    @cached_property
    def earned(self) -> Floats | None:
        """What each row's prediction brings, where there are payoffs."""
        return self.worth[np.arange(len(self.truth)), self.predicted] if self.payoffs else None

    @cached_property
    def payoff(self) -> Estimate:
        """What all the rows bring."""
        return Estimate(math.nan) if self.earned is None else total_of(self.earned, self.sample)

    @property
    def payoff_per_row(self) -> float:
        return self.payoff.value / float(self.sample.sizes.sum())

    @cached_property
    def payoffs_if_alike(self) -> Floats:
        """For each class, what all the rows would bring if every one were given it."""
        return np.asarray(self.sample.sizes @ self.worth)

    @property
    def best_for_all(self) -> int:
        return int(self.payoffs_if_alike.argmax())

    @property
    def baseline_payoff(self) -> float:
        """That of giving every row the one class that pays best."""
        return float(self.payoffs_if_alike.max())

    def payoff_curve(self, label: int, others: Integers, merit: Floats) -> tuple[Floats, Floats]:
        """The share of rows that is given a class, highest `merit` first, and the payoff. The rest get `others`."""
        sizes = self.sample.sizes
        passed_over = sizes * self.worth[np.arange(len(others)), others]
        _, step = np.unique(-merit, return_inverse=True)
        taken = np.cumsum(np.bincount(step, sizes))
        added = np.cumsum(np.bincount(step, sizes * self.worth[:, label] - passed_over))
        return np.append(0.0, taken / taken[-1]), passed_over.sum() + np.append(0.0, added)

    def precision(self, label: int) -> Estimate:
        chosen = self.predicted == label
        return share_of(self.truth[chosen] == label, self.sample.part(chosen))

    def recall(self, label: int) -> Estimate:
        cases = self.truth == label
        return share_of(self.predicted[cases] == label, self.sample.part(cases))

    @property
    def squared_errors(self) -> Floats:
        """Of each row's probabilities."""
        of_truth = self.probabilities[np.arange(len(self.truth)), self.truth]
        return np.asarray((self.probabilities**2).sum(axis=1) + 1 - 2 * of_truth)

    @property
    def spread(self) -> float:
        """The mean squared error of always giving the classes' shares."""
        return float(1 - ((self.confusion.sum(axis=1) / self.confusion.sum()) ** 2).sum())

    @cached_property
    def skill(self) -> float:
        """Brier skill: the share of squared error in the probabilities that is removed, against the average."""
        return 1 - self.sample.mean(self.squared_errors) / self.spread if self.spread > 0 else math.nan

    @cached_property
    def _found(self) -> tuple[Floats, Floats]:
        """The weight of other rows and of the outcome that is taken in, as the cut-off falls."""
        _, step = np.unique(-self.expected, return_inverse=True)
        is_outcome = self.answers
        others = np.cumsum(np.bincount(step, self.sample.weights * ~is_outcome))
        outcome = np.cumsum(np.bincount(step, self.sample.weights * is_outcome))
        return np.append(0.0, others), np.append(0.0, outcome)

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """False and true positive rates."""
        others, outcome = self._found
        return others / (others[-1] or np.nan), outcome / (outcome[-1] or np.nan)

    @property
    def gains(self) -> tuple[Floats, Floats]:
        """The share of rows taken, likeliest first, and the share of the outcome that they hold."""
        others, outcome = self._found
        return (others + outcome) / (others[-1] + outcome[-1]), outcome / (outcome[-1] or np.nan)

    @cached_property
    def auc(self) -> Estimate:
        false_rates, true_rates = self.roc
        area = float(np.trapezoid(true_rates, false_rates))
        if math.isnan(area):
            return Estimate(area)
        chances, is_outcome = self.expected, self.answers
        cases, others = (self.sample.part(rows).effective_size(chances[rows]) for rows in (is_outcome, ~is_outcome))
        return _newcombe(min(area, 1), cases, others)

    @property
    def gini(self) -> Estimate:
        return Estimate(2 * self.auc.value - 1, 2 * self.auc.low - 1, 2 * self.auc.high - 1)

    @property
    def ks(self) -> float:
        """Kolmogorov and Smirnov's statistic: the widest gap between the running shares of the outcome and the rest."""
        false_rates, true_rates = self.roc
        return float(np.abs(true_rates - false_rates).max())


@dataclass(frozen=True, eq=False)
class NumberScores:
    """Each measure has its own best guess: the training rows' mean for RMSE, and their median for MAE."""

    truth: Floats
    predicted: Floats
    sample: Sample
    mean: float
    median: float
    earned: ClassVar[None] = None  # A number has no payoffs.

    @property
    def expected(self) -> Floats:
        return self.predicted

    @property
    def answers(self) -> Array:
        return self.truth

    def figure_of(self, rows: Integers) -> Estimate:
        return mean_of(self.truth[rows], self.sample.part(rows))

    @property
    def squared_errors(self) -> Floats:
        return (self.truth - self.predicted) ** 2

    @cached_property
    def spread(self) -> float:
        """The variance of the truth."""
        return self.sample.mean((self.truth - self.sample.mean(self.truth)) ** 2) if np.ptp(self.truth) else 0.0

    @cached_property
    def rmse(self) -> Estimate:
        squared = _mean_error(self.squared_errors, self.sample)
        return Estimate(math.sqrt(squared.value), math.sqrt(squared.low), math.sqrt(squared.high))

    @cached_property
    def mae(self) -> Estimate:
        return _mean_error(np.abs(self.truth - self.predicted), self.sample)

    @cached_property
    def baseline_rmse(self) -> float:
        return math.sqrt(self.sample.mean((self.truth - self.mean) ** 2))

    @cached_property
    def baseline_mae(self) -> float:
        return self.sample.mean(np.abs(self.truth - self.median))

    @cached_property
    def r2(self) -> Estimate:
        """With the delta method's interval for a ratio of means."""
        errors, spread = self.squared_errors, self.spread
        spreads = (self.truth - self.sample.mean(self.truth)) ** 2
        if not spread:
            return Estimate(math.nan)
        ratio = self.sample.mean(errors) / spread
        unexplained = _positive(ratio, (errors - ratio * spreads) / spread, self.sample)
        return Estimate(1 - ratio, 1 - unexplained.high, 1 - unexplained.low)

    @property
    def skill(self) -> float:
        return self.r2.value


Scores = ClassScores | NumberScores
