"""A column in bins, and the ways to part those bins in two. A comparison's searches work on the bins' totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import gammaln

from treegui.base.arrays import Array, Floats, Integers, Mask, totals_by
from treegui.base.threads import parallel, threads_for
from treegui.learn.bins import Bins
from treegui.learn.comparing.evidence import side_totals
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.features import Feature

_MOST_BINS = 100  # Up to so many values or categories each have their own. More would slow every search.
_QUANTILES, _ROWS_FOR_QUANTILES = 48, 20_000  # A cut at about every 2% of the rows, found on a sample.
_MOST_TO_GROUP_FREELY = 8  # Categories, which can be parted in 127 ways.


@dataclass(frozen=True, eq=False)
class Ways:
    """Ways to part some bins in two."""

    goes_first: Mask  # For each way and each bin.
    log_prior: Floats  # Each way's prior chance. Its inverse is the number of tries that the way counts as.


@dataclass(frozen=True, eq=False)
class Binned(Bins):
    row_bins: Array  # The bin of each of the problem's rows, in the smallest type that holds it.

    def totals_by_side(self, side: Integers, terms: Sequence[Floats], places: Integers | slice = slice(None)) -> Floats:
        """By bin, side and term. `side` and `terms` are for the rows at these places."""
        return side_totals(self.row_bins[places], side, self.count, terms)

    def ways(self, has_rows: Mask, rankings: Sequence[Floats]) -> Ways:
        """Many categories are tried one by one, and in the order of each of the bins' `rankings`."""
        if self.is_ordered:
            return self._cuts(has_rows)
        present = np.flatnonzero(has_rows)
        size = len(present)
        if size <= _MOST_TO_GROUP_FREELY:
            chosen = _all_groupings(size)
        else:
            ranks = [np.argsort(np.argsort(ranking[present], kind="stable")) for ranking in rankings]
            chosen = np.vstack([np.eye(size, dtype=bool), *(rank < np.arange(2, size - 1)[:, None] for rank in ranks)])
        goes_first = np.zeros((len(chosen), self.count), bool)
        goes_first[:, present] = chosen
        n_first = chosen.sum(axis=1)
        log_groupings = gammaln(size + 1) - gammaln(n_first + 1) - gammaln(size - n_first + 1)
        return Ways(goes_first, np.log(2 / max(size - 1, 1)) - log_groupings)

    def _cuts(self, has_rows: Mask) -> Ways:
        present = np.flatnonzero(has_rows[:-1])
        goes_first = np.arange(self.count) <= ((present[:-1] + present[1:] - 1) // 2)[:, None]
        shares = np.full(len(goes_first), 1 / max(len(goes_first), 1))
        if has_rows[-1] and len(present):
            is_blank = np.arange(self.count) == self.blank
            goes_first = np.vstack([goes_first, goes_first | is_blank, ~is_blank])
            shares = np.append(np.tile(shares, 2), 1) / (3 if len(shares) else 1)
        return Ways(goes_first, np.log(shares))


@cache
def _all_groupings(size: int) -> Mask:
    """The first category always goes first."""
    return np.asarray((np.arange(1, 2**size - 1, 2)[:, None] >> np.arange(size)) & 1 == 1)


def binned(problem: Problem) -> list[Binned]:
    def one(place: int) -> Binned:
        feature, values = problem.features[place], problem.columns[place][problem.rows]
        if feature.kind != "category":
            bins = Bins(place, feature, _round_cuts(feature, values[~np.isnan(values)]))
        elif feature.ordered:
            bins = Bins.of(problem, place)
        else:
            bins = Bins(place, feature, _common_categories(values, problem.sizes))
        return Binned(place, feature, bins.keys, bins.of_rows(problem).astype(np.min_scalar_type(bins.blank)))

    return parallel(one, range(len(problem.features)), threads_for(len(problem.rows)))


def _common_categories(values: Floats, sizes: Floats) -> Floats:
    """The rare ones share one bin, so that no split names a person."""
    rows = totals_by(values[values >= 0].astype(int), sizes[values >= 0])
    commonest = np.argsort(-rows, kind="stable")[:_MOST_BINS]
    return np.sort(commonest[rows[commonest] >= FEWEST_TO_SHOW]).astype(float)


def _round_cuts(feature: Feature, values: Floats) -> Floats:
    """Between each value and the next or, of many values, near each quantile."""
    values = np.sort(values[:: len(values) // _ROWS_FOR_QUANTILES + 1])
    distinct = np.unique(values)
    lows, highs = distinct[:-1], distinct[1:]
    if len(distinct) > _MOST_BINS:
        marks = values[np.linspace(0, len(values) - 1, _QUANTILES + 2).astype(int)[1:-1]]
        common = marks[:-1][marks[:-1] == marks[1:]]  # A value that many rows have, such as 0, gets a bin to itself.
        beside = np.clip(np.searchsorted(distinct, common)[:, None] + [-1, 1], 0, len(distinct) - 1)
        marks = np.union1d(marks, distinct[beside])
        lows, highs = marks[:-1], marks[1:]
    return np.unique([roundest_between(feature, low, high) for low, high in zip(lows, highs, strict=True)])
