"""Two sides that are compared, such as a control group and a treated one, or two periods.

A comparison's truth has two columns: each row's value, and its side, which is 0 for the baseline and 1 for the other.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy.special import stdtrit

from treegui.base.arrays import TINY, Array, Floats, Integers, totals_by
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, mean_of, wilson

SIDE_FIGURES = ("rows", "weight", "mean", "variance", "effective_rows")
_FEWEST_FOR_AN_INTERVAL = 5  # On each side. The spread of fewer amounts says little about that of more.
# A mean's square over its variance is about how many amounts make it up. A mean of fewer is far from normal.
_MANY_AMOUNTS = 30
_BORROWED = 0.25  # In simulation, less leaves intervals short of 95%, and more makes them needlessly wide.


@dataclass(frozen=True, eq=False)
class Sides:
    """The `SIDE_FIGURES` of both sides, in each of some groups of rows. Indexing picks groups."""

    figures: Floats  # By group, side and figure. A side with no rows has zeros.
    are_rates: bool

    @classmethod
    def of(cls, truth: Floats, sample: Sample, groups: list[Integers], are_rates: bool) -> "Sides":
        """Each group is given by the places of its rows."""
        by_side = [places[truth[places, 1] == side] for places in groups for side in (0, 1)]
        figures = [_side_figures(truth[places, 0], sample.part(places)) for places in by_side]
        return cls(np.array(figures, float).reshape(len(groups), 2, len(SIDE_FIGURES)), are_rates)

    def __len__(self) -> int:
        return len(self.figures)

    def __getitem__(self, groups: Array | list[int]) -> "Sides":
        return Sides(self.figures[groups], self.are_rates)

    @property
    def rows(self) -> Integers:
        return np.rint(self.figures[..., 0]).astype(np.int64)

    @property
    def weight(self) -> Floats:
        return self.figures[..., 1]

    @property
    def mean(self) -> Floats:
        """NaN on a side that has no rows."""
        return np.where(self.weight > 0, self.figures[..., 2], np.nan)

    @property
    def difference(self) -> Floats:
        return self.mean[:, 1] - self.mean[:, 0]

    @property
    def error_variance(self) -> Floats:
        """That of each side's mean."""
        return self.figures[..., 3] / np.maximum(self.figures[..., 4] - 1, 1)

    def estimate(self, group: int = 0) -> Estimate:
        """A group's difference, with Newcombe's interval for rates, which holds at 0 and 1, and Welch's for amounts."""
        difference, sizes = float(self.difference[group]), self.figures[group, :, 4]
        if self.are_rates and not math.isnan(difference):
            old, new = map(wilson, self.mean[group].tolist(), sizes.tolist())
            below = math.hypot(new.value - new.low, old.high - old.value)
            above = math.hypot(new.high - new.value, old.value - old.low)
            return Estimate(difference, difference - below, difference + above)
        errors = self._cautious_error_variance(group)
        if sizes.min() < _FEWEST_FOR_AN_INTERVAL or not errors.any():
            return Estimate(difference)
        freedom = 1 / ((errors / errors.sum()) ** 2 / (sizes - 1)).sum()
        reach = float(stdtrit(freedom, 0.975)) * math.sqrt(errors.sum())
        return Estimate(difference, difference - reach, difference + reach)

    def _cautious_error_variance(self, group: int) -> Floats:
        """An average such as spend may rest on a few large amounts. A side that happened to draw fewer of them has a
        low mean and a low spread together, so its spread is then raised toward that of both sides.
        """
        means, variances, sizes = self.figures[group, :, 2:].T
        errors = self.error_variance[group]
        rests_on_few = (means >= 0) & (means**2 <= _MANY_AMOUNTS * errors)
        usual = variances @ sizes / max(sizes.sum(), TINY) / np.maximum(sizes - 1, 1)
        return np.asarray(errors + _BORROWED * rests_on_few * np.maximum(usual - errors, 0))

    @property
    def estimates(self) -> list[Estimate]:
        return [self.estimate(group) for group in range(len(self))]

    def pooled(self, shares: Floats | None = None) -> "Sides":
        """The groups as one. With `shares`, only so much of each, drawn at random."""
        rows, weight, mean, variance, size = np.moveaxis(self.figures, -1, 0)
        shares = np.ones((len(self), 1)) if shares is None else shares[:, None]
        parts = weight * shares / np.maximum((weight * shares).sum(axis=0), TINY)
        whole = (parts * mean).sum(axis=0)
        spread = (parts * (variance + (mean - whole) ** 2)).sum(axis=0)
        inverse_size = (parts**2 / np.maximum(size, TINY)).sum(axis=0)
        size = np.where(inverse_size > 0, 1 / np.maximum(inverse_size, TINY), 0)
        figures = [(rows * shares).sum(axis=0), (weight * shares).sum(axis=0), whole, spread, size]
        return Sides(np.stack(figures, axis=-1)[None], self.are_rates)

    @property
    def shares(self) -> Floats:
        """Each group's share of each side's rows."""
        return self.weight / np.maximum(self.weight.sum(axis=0), TINY)

    @property
    def parts(self) -> tuple[Floats, Floats]:
        """Each group's mix part and rate part. Together they add up to the difference in all the groups (Kitagawa)."""
        return mix_and_rate(self.shares, self.figures[..., 2])


def _side_figures(values: Floats, sample: Sample) -> tuple[float, ...]:
    if not len(values):
        return (0.0,) * len(SIDE_FIGURES)
    mean, size = sample.mean(values), sample.effective_size(values)
    variance = sample.mean((values - mean) ** 2)
    if not sample.counted and variance > 0:  # Heavy rows that lie far out move the mean more than Kish's size allows.
        size = min(size, variance / max(((sample.weights * (values - mean) / sample.weights.sum()) ** 2).sum(), TINY))
    return sample.sizes.sum(), sample.weights.sum(), mean, variance, size


def mix_and_rate(shares: Floats, means: Floats) -> tuple[Floats, Floats]:
    """The last axis is the side. A group that is on one side only is all mix, as it has no rate to change."""
    means = np.where(shares > 0, means, means[..., ::-1])
    return np.diff(shares)[..., 0] * means.mean(axis=-1), np.diff(means)[..., 0] * shares.mean(axis=-1)


def split_gains(weight: Floats, means: Floats) -> tuple[Floats, Floats]:
    """What a split shows of its node's change in the mix, and of how the rates changed unevenly, as squared error.

    The last two axes are its branches and the sides. Each gain is for one unit of the node's weight.
    """
    shares = weight / np.maximum(weight.sum(axis=-2, keepdims=True), TINY)
    mix, rate = mix_and_rate(shares, means)
    usual = shares.mean(axis=-1)
    on_both = usual * (shares > 0).all(axis=-1)
    change = rate / np.maximum(usual, TINY)
    common = (on_both * change).sum(axis=-1, keepdims=True) / np.maximum(on_both.sum(axis=-1, keepdims=True), TINY)
    evenness = (1 - (usual**2).sum(axis=-1)) / 2  # p(1 - p), for two branches.
    return mix.sum(axis=-1) ** 2 / np.maximum(evenness, 1e-12), (on_both * (change - common) ** 2).sum(axis=-1)


def row_differences(truth: Floats, weights: Floats | None = None) -> Floats:
    """A number for each row. Their mean is the rows' difference, and that of a part of them is near its own."""
    weights = np.ones(len(truth)) if weights is None else weights
    values, side = truth[:, 0], truth[:, 1].astype(int)
    totals = totals_by(side, weights, 2)
    if not totals.all():
        return np.zeros(len(truth))
    means = totals_by(side, weights * values, 2) / totals
    return np.asarray(means[1] - means[0] + (values - means[side]) * (np.array([-1, 1]) * totals.sum() / totals)[side])


@dataclass(frozen=True, eq=False)
class DifferenceScores:
    """No row shows its own effect, so a model is judged by the differences among the rows that it ranks alike."""

    truth: Floats
    predicted: Floats
    sample: Sample
    are_rates: bool
    direction: float = 1.0  # -1 where a fall is what is wanted.

    earned: ClassVar[None] = None
    skill: ClassVar[float] = math.nan

    @property
    def expected(self) -> Floats:
        return self.predicted

    @cached_property
    def answers(self) -> Array:
        return row_differences(self.truth, self.sample.weights)

    def sides_of(self, groups: list[Integers]) -> Sides:
        return Sides.of(self.truth, self.sample, groups, self.are_rates)

    def figure_of(self, rows: Integers) -> Estimate:
        return self.sides_of([rows]).estimate()

    @cached_property
    def whole(self) -> Sides:
        return self.sides_of([np.arange(len(self.truth))])

    @cached_property
    def _steps(self) -> Integers:
        """Each row's place in the ranking, best first. Rows with the same prediction share one."""
        return np.unique(-self.direction * self.predicted, return_inverse=True)[1]

    @cached_property
    def halves(self) -> Sides | None:
        """The rows that are predicted to do better than the average, and the others. None if all are alike."""
        if not self._steps.any():
            return None
        is_better = self.direction * (self.predicted - self.sample.mean(self.predicted)) > 0
        return self.sides_of([np.flatnonzero(is_better), np.flatnonzero(~is_better)])

    @cached_property
    def qini(self) -> tuple[Floats, Floats, Floats]:
        """Best first: the share of the rows taken, the fewest rows that either side has among them, and the treated
        rows' total less the control rows', scaled to as many rows.
        """
        cells, n_cells = 2 * self._steps + self.truth[:, 1].astype(int), 2 * self._steps.max() + 2
        sizes = self.sample.sizes
        rows, totals = (
            totals_by(cells, sizes * part, n_cells).reshape(-1, 2).cumsum(axis=0) for part in (1, self.truth[:, 0])
        )
        extra = totals[:, 1] - totals[:, 0] * rows[:, 1] / np.where(rows[:, 0] > 0, rows[:, 0], np.nan)
        return rows.sum(axis=1) / sizes.sum(), rows.min(axis=1), extra

    @cached_property
    def ranking_gains(self) -> Floats:
        """Their mean is what treating the best rows first gains for each row, against a random order, averaged over
        every share that might be treated. It is the area between the Qini curve and its straight line.
        """
        shares = totals_by(self._steps, self.sample.weights) / self.sample.weights.sum()
        ahead = 0.5 - (np.cumsum(shares) - shares / 2)
        return np.asarray(self.direction * (self.answers - self.sample.mean(self.answers)) * ahead[self._steps])

    @property
    def qini_area(self) -> Estimate:
        return mean_of(self.ranking_gains, self.sample)
