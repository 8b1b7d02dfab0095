"""A gains table: what each segment of some rows holds, and the running totals from the best segment down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, totals_by
from treegui.metrics.sample import Sample
from treegui.metrics.scores import Estimate, Scores


@dataclass(frozen=True, eq=False)
class Gains:
    """Each array has an entry for each segment, in the order in which they are to be taken."""

    rows: Integers
    size: Floats  # The rows as weighted. Survey weights are scaled to add up to the number of rows.
    cases: Floats  # How much of that has the outcome of interest. For a number, its total.
    intervals: Sequence[Estimate] = ()  # Of the rates. Only the rows themselves can give these.
    payoff: Floats | None = None  # What the segment's rows bring, given the model's decisions.
    variance: Floats | None = None  # Within the segment.
    sides: Floats | None = None  # In a comparison. See `sides.py`.
    expected: Floats | None = None  # The rate that the model expects of these rows.

    @property
    def share(self) -> Floats:
        return _ratio(self.size, self.size.sum())

    @property
    def rate(self) -> Floats:
        """For a number, its mean. NaN where there are no rows."""
        return _ratio(self.cases, self.size)

    @property
    def lift(self) -> Floats:
        return _ratio(self.rate, _ratio(self.cases.sum(), self.size.sum()))

    @property
    def cumulative_share(self) -> Floats:
        return _ratio(np.cumsum(self.size), self.size.sum())

    @property
    def cumulative_found(self) -> Floats:
        return _ratio(np.cumsum(self.cases), self.cases.sum())

    def pooled(self, places: Integers) -> "Gains":
        """Two segments: these taken together, and all the others."""
        return self.merged(np.where(np.isin(np.arange(len(self.rows)), places), 0, 1), 2)

    def merged(self, into: Integers, n_segments: int) -> "Gains":
        """Given the new segment of each."""
        rows, size, cases = (totals_by(into, totals, n_segments) for totals in (self.rows, self.size, self.cases))
        payoff = None if self.payoff is None else totals_by(into, self.payoff, n_segments)
        return Gains(rows.astype(np.int64), size, cases, payoff=payoff)


def gains_of(scores: Scores, segment: Integers, n_segments: int) -> Gains:
    """`segment` has the place of each scored row's segment."""
    sample, sizes, answers, earned = scores.sample, scores.sample.sizes, scores.answers, scores.earned
    size, cases = totals_by(segment, sizes, n_segments), totals_by(segment, sizes * answers, n_segments)
    squares = totals_by(segment, sizes * (answers - _ratio(cases, size)[segment]) ** 2, n_segments)
    return Gains(
        rows=rows_in(sample, segment, n_segments),
        size=size,
        cases=cases,
        intervals=[scores.figure_of(rows) for rows in _members(segment, n_segments)],
        payoff=None if earned is None else totals_by(segment, sizes * earned, n_segments),
        variance=_ratio(squares, size),
        expected=_ratio(totals_by(segment, sizes * scores.expected, n_segments), size),
    )


def shares_alone(sample: Sample, segment: Integers, n_segments: int) -> Gains:
    """For rows whose outcome is not known."""
    size = totals_by(segment, sample.sizes, n_segments)
    return Gains(rows=rows_in(sample, segment, n_segments), size=size, cases=np.full(n_segments, math.nan))


def rows_in(sample: Sample, segment: Integers, n_segments: int) -> Integers:
    """A row that stands for several counts as that many."""
    return np.rint(totals_by(segment, sample.weights if sample.counted else None, n_segments)).astype(np.int64)


def _members(segment: Integers, n_segments: int) -> list[Integers]:
    ends = np.cumsum(np.bincount(segment, minlength=n_segments))
    return np.split(np.argsort(segment, kind="stable"), ends[:-1])


def _ratio(amounts: Array | float, whole: Array | float) -> Floats:
    """NaN where the whole is not above zero, as nothing can be a share of that."""
    return np.asarray(amounts / np.where(np.greater(whole, 0), whole, math.nan))
