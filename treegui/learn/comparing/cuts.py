"""A column in bins, and the ways to part those bins in two. A comparison's searches work on the bins' totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import gammaln

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.threads import parallel, threads_for
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.metrics.sample import FEWEST_TO_SHOW
from treegui.model.features import Feature
from treegui.model.tree import Split

_MOST_BINS = 100  # Up to so many values or categories each have their own.
_QUANTILES, _ROWS_FOR_QUANTILES = 48, 20_000  # A cut at about every 2% of the rows, found on a sample.
_MOST_TO_GROUP_FREELY = 8  # Categories, which can be parted in 127 ways.


@dataclass(frozen=True, eq=False)
class Ways:
    """Ways to part some bins in two."""

    goes_first: Mask  # For each way and each bin.
    log_prior: Floats  # The share of belief that each way gets. Its inverse is the number of tries that it counts as.


@dataclass(frozen=True, eq=False)
class Binned:
    """The last bin has the blanks. Of categories, the one before it has all those without a bin of their own."""

    place: int
    feature: Feature
    bins: Array  # Of each of the problem's rows.
    keys: Floats  # The cuts between the bins, or the categories' codes.

    @property
    def n_bins(self) -> int:
        return len(self.keys) + 2

    def ways(self, has_rows: Mask, rankings: Sequence[Floats]) -> Ways:
        """Many categories are tried one by one, and in the order of each of the bins' `rankings`."""
        if self.feature.has_order:
            return self._cuts(has_rows)
        present = np.flatnonzero(has_rows)
        size = len(present)
        if size <= _MOST_TO_GROUP_FREELY:
            chosen = _all_groupings(size)
        else:
            ranks = [np.argsort(np.argsort(ranking[present], kind="stable")) for ranking in rankings]
            chosen = np.vstack([np.eye(size, dtype=bool), *(rank < np.arange(2, size - 1)[:, None] for rank in ranks)])
        goes_first = np.zeros((len(chosen), self.n_bins), bool)
        goes_first[:, present] = chosen
        n_first = chosen.sum(axis=1)
        log_groupings = gammaln(size + 1) - gammaln(n_first + 1) - gammaln(size - n_first + 1)
        return Ways(goes_first, np.log(2 / max(size - 1, 1)) - log_groupings)

    def _cuts(self, has_rows: Mask) -> Ways:
        present = np.flatnonzero(has_rows[:-1])
        goes_first = np.arange(self.n_bins) <= ((present[:-1] + present[1:] - 1) // 2)[:, None]
        shares = np.full(len(goes_first), 1 / max(len(goes_first), 1))
        if has_rows[-1] and len(present):
            is_blank = np.arange(self.n_bins) == self.n_bins - 1
            goes_first = np.vstack([goes_first, goes_first | is_blank, ~is_blank])
            shares = np.append(np.tile(shares, 2), 1) / (3 if len(shares) else 1)
        return Ways(goes_first, np.log(shares))

    def split(self, goes_first: Mask, sizes: Floats) -> Split:
        """`sizes` are the rows in each bin. Categories that have none take the larger branch."""
        blank_branch = int(not goes_first[-1])
        if self.feature.kind != "category":
            cut = () if goes_first[:-1].all() else (float(self.keys[goes_first[:-1].sum() - 1]),)
            return Split(self.place, cut, blank_branch=blank_branch, saw_blanks=bool(sizes[-1]))
        has_rows = sizes > 0
        is_only_blanks_first = not (goes_first & has_rows)[:-1].any()
        is_only_unnamed_last = has_rows[-2] and not goes_first[-2] and not (~goes_first & has_rows)[:-2].any()
        if is_only_blanks_first or is_only_unnamed_last:  # A split's last branch has named categories, or just blanks.
            goes_first, blank_branch = ~goes_first, 1 - blank_branch
        by_branch = np.bincount(~goes_first[:-1], sizes[:-1], 2)
        other_branch = int(not goes_first[-2]) if sizes[-2] else int(by_branch.argmax())
        named = np.flatnonzero((sizes[:-2] > 0) | self.feature.ordered)
        branches = tuple((~goes_first[named]).astype(int).tolist())
        return Split(
            self.place, tuple(self.keys[named].tolist()), branches, blank_branch, other_branch, bool(sizes[-1])
        )


@cache
def _all_groupings(size: int) -> Mask:
    """The first category always goes first."""
    return np.asarray((np.arange(1, 2**size - 1, 2)[:, None] >> np.arange(size)) & 1 == 1)


def binned(problem: Problem) -> list[Binned]:
    def one(place: int) -> Binned:
        feature, values = problem.features[place], problem.columns[place][problem.rows]
        bins: Integers
        if feature.kind == "category":
            keys = _categories(feature, values, problem.sizes)
            bin_of = np.full(len(feature.levels) + 1, len(keys))  # The last is for a category that it does not know.
            bin_of[keys.astype(int)] = np.arange(len(keys))
            bins = bin_of[np.where(values >= 0, values, -1).astype(int)]
        else:
            keys = _round_cuts(feature, values[~np.isnan(values)])
            bins = np.searchsorted(keys, values, side="right")
        bins[np.isnan(values)] = len(keys) + 1
        return Binned(place, feature, bins.astype(np.min_scalar_type(len(keys) + 1)), keys)

    return parallel(one, range(len(problem.features)), threads_for(len(problem.rows)))


def _categories(feature: Feature, values: Floats, sizes: Floats) -> Floats:
    """Rare ones share one bin, so that no split names a person."""
    if feature.ordered:
        return np.arange(len(feature.levels), dtype=float)
    rows = np.bincount(values[values >= 0].astype(int), sizes[values >= 0], len(feature.levels))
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
