"""What a line can be made of. Each column is cut into bins, and offers steps and slopes: its *factors*."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise, product

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.learn.bins import Bins
from treegui.learn.learners.scorecard.regression import slope_size
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.model.kernels import UNSEEN
from treegui.model.lines import Branch, Slope, can_slope
from treegui.model.tree import Split

_QUANTILES = 32  # More bins would slow the search. Cuts that they miss come from a plain tree.
# A slope ends near one of these quantiles, or beyond all rows. Every pair is tried, so there are few.
_ENDS = (0.02, 0.08, 0.18, 0.29, 0.4, 0.5, 0.6, 0.71, 0.82, 0.92, 0.98)
_NEAR = 0.04  # Of the rows, on each side of such a quantile. The roundest value among them is taken.
_FEWEST_BEYOND = 12  # Rows on each side of an inner end. With fewer, two slopes could differ on only a few rows.
_ALL_GROUPINGS = 6  # Up to so many categories, each of their 31 groupings is offered.
_MOST_GROUPINGS = 24  # Of more, the commonest alone, and as many runs in the order of their errors. More would be slow.
# What each choice must add to χ², beyond the price of any line. The more ways there were to choose, the higher it is.
_PRICE_OF_A_CUT, _PRICE_OF_AN_END, _PRICE_OF_A_CATEGORY = 4.5, 1.0, 1.0
_PRICE_OF_OUTLIERS = 4.0  # For a slope that runs out to them, and so rests on a few rows.


@dataclass(frozen=True, eq=False)
class Factor:
    """A step, which is 0 or 1 in each bin, or a slope."""

    column: "BinnedColumn"
    by_bin: Floats
    way: int  # 1 if it rises with the column, -1 if it falls, and 0 if it follows no order.
    price: float
    slope: Slope | None = None  # In whose units `by_bin` is.

    @cached_property
    def values(self) -> Floats:
        if self.slope is None:
            return self.by_bin.take(self.column.row_bins)
        return self.slope.distances(self.column.values) / self.slope.per

    @cached_property
    def question(self) -> Hashable:
        """Equal for factors that are alike in every bin."""
        return self.column.place, self.by_bin.tobytes()

    @property
    def sides(self) -> list["Factor"]:
        """Itself and, for a step, its opposite."""
        return [self] if self.slope else [self, replace(self, by_bin=1 - self.by_bin, way=-self.way)]


class BinnedColumn:
    """A feature's bins, and the factors that it offers."""

    def __init__(
        self, problem: Problem, place: int, sizes: Floats, sharp_cuts: Sequence[float], may_slope: bool, min_rows: float
    ) -> None:
        """Rows stand for their `sizes`. The target changes at the `sharp_cuts`, which quantiles could miss."""
        self.place, self.feature, self.values = place, problem.features[place], problem.columns[place][problem.rows]
        known = np.sort(self.values[~np.isnan(self.values)])
        keys = self._cuts(known, sharp_cuts) if self.feature.has_order else np.unique(known[known != UNSEEN])
        self.bins = Bins(place, self.feature, keys)
        self.row_bins = self.bins.of_rows(problem)
        self.sizes = self.totals(sizes)
        slopes = self._slopes(known, min_rows) if may_slope and can_slope(self.feature) else []
        self.offer([*(self._steps() if self.bins.is_ordered else self._groups()), *slopes])

    def totals(self, values: Floats | None) -> Floats:
        """The sum in each bin of a value for each row."""
        return totals_by(self.row_bins, values, self.bins.count)

    def offer(self, factors: Sequence[Factor]) -> None:
        """Each of these arrays has a row for each factor."""
        self.factors = factors
        self.table = np.array([factor.by_bin for factor in factors]).reshape(len(factors), self.bins.count)
        self.squares, self.is_in = self.table**2, (self.table > 0).astype(float)
        self.prices = np.array([factor.price for factor in factors])
        self.is_slope = np.array([factor.slope is not None for factor in factors], bool)

    def _cuts(self, known: Floats, sharp_cuts: Sequence[float]) -> Floats:
        distinct = np.unique(known)
        if len(distinct) > _QUANTILES:
            distinct = np.unique(known[np.linspace(0, len(known) - 1, _QUANTILES + 1).astype(int)])
        cuts = np.unique([*(roundest_between(self.feature, *pair) for pair in pairwise(distinct)), *sharp_cuts])
        return cuts[np.unique(np.searchsorted(known, cuts), return_index=True)[1]]

    def _steps(self) -> list[Factor]:
        """From each cut up, with any blanks on either side; and the blanks alone."""
        bins, has_blanks = np.arange(len(self.sizes)), bool(self.sizes[-1])
        price = _PRICE_OF_A_CUT * min(math.log(max(len(self.bins.keys), 1)) / math.log(_QUANTILES), 1)
        steps = [Factor(self, (bins == bins[-1]) * 1.0, 0, 0.0)] if has_blanks else []
        for first in bins[1:-1]:
            for if_blank in (0.0, 1.0)[: 1 + has_blanks]:
                steps.append(Factor(self, np.append(bins[:-1] >= first, if_blank), 1, price))
        return steps

    def _groups(self, runs: Sequence[Integers] = ()) -> list[Factor]:
        """Blanks count as one more category. Of many, only the commonest are offered, and the `runs`."""
        present = np.flatnonzero(self.sizes)
        groups: list[Sequence[int] | Integers]
        if len(present) <= _ALL_GROUPINGS:
            groups = [group for size in range(1, len(present)) for group in combinations(present[1:].tolist(), size)]
        else:
            commonest = present[np.argsort(-self.sizes[present], kind="stable")[:_MOST_GROUPINGS]]
            groups = [*np.union1d(commonest, present[-1:])[:, None], *runs]
        factors = []
        for group in groups:
            is_alone = len(group) in (1, len(present) - 1)
            price = 2 * math.log(len(present) / 2) if is_alone else _PRICE_OF_A_CATEGORY * (len(present) - 2)
            by_bin = np.zeros(len(self.sizes))
            by_bin[np.asarray(group)] = 1
            factors.append(Factor(self, by_bin, 0, price + 2 * math.log(self.feature.n_tried)))
        return factors

    def bands(self, steps: Sequence[Factor]) -> Mask:
        """For each set of bins that these steps treat alike, whether each bin is in it."""
        band = np.zeros(len(self.sizes), np.int64)
        for step in steps:
            band = np.unique(2 * band + step.by_bin, return_inverse=True)[1]
        return np.equal(np.arange(band.max() + 1)[:, None], band)

    def adds_one_stretch(self, slopes: Sequence[Slope]) -> Mask:
        """Whether each of its slopes, laid end to end with these, would make at most one line more."""
        ends = np.unique([end for slope in slopes for end in (slope.low, slope.high)])
        edges = np.concatenate([[-np.inf], ends, [np.inf]])
        offered = np.array([(one.slope.low, one.slope.high) if one.slope else (0, 0) for one in self.factors])
        lows, highs = offered.T[:, :, None]
        is_taken = np.array([any(slope.low <= edge < slope.high for slope in slopes) for edge in edges[:-1]])
        n_filled = ((lows < edges[1:]) & (highs > edges[:-1])) @ (1 - is_taken)
        n_cut = sum(((end > edges[:-1]) & (end < edges[1:])) @ (1 * is_taken) for end in (lows, highs))
        return np.asarray(n_filled + n_cut <= 1)

    def regroup(self, errors: Floats, curvature: Floats, steps: Sequence[Factor]) -> None:
        """Of many categories, offer runs within each band, in the order of their errors. Those are by total and row."""
        if self.bins.is_ordered or np.count_nonzero(self.sizes) <= _ALL_GROUPINGS:
            return
        errors, curvature = (np.array(list(map(self.totals, by_total))) for by_total in (errors, curvature))
        effects = errors / (curvature + np.median(curvature, axis=1, keepdims=True) / 4 + TINY)
        runs = []
        for by_bin, band in product(effects[np.argsort(-(errors * effects).sum(axis=1))[:2]], self.bands(steps)):
            members = np.flatnonzero(band & (self.sizes > 0))
            order = members[np.argsort(by_bin[members], kind="stable")]
            lengths = np.unique(np.linspace(1, len(order) - 1, _MOST_GROUPINGS).astype(int))
            runs += [order[:length] for length in lengths if length > 1]
        self.offer(self._groups(runs))

    def _ends(self, known: Floats) -> dict[float, float]:
        """Round values, rising, with their prices. Those that cost nothing take in all rows but outliers."""
        if len(np.unique(known)) <= 2 or not math.isfinite(span := float(known[-1]) - float(known[0])):
            return {}

        def quantiles(*shares: float) -> Floats:
            return np.asarray(known[np.rint(np.array(shares) * (len(known) - 1)).astype(int)])

        lowest, low, high, highest = quantiles(0.01, 0.1, 0.9, 0.99)
        fences = np.clip([2 * lowest - low, 2 * highest - high], known[0], known[-1])
        prices: dict[float, float] = {}
        for (first, last), price in ((known[[0, -1]], _PRICE_OF_OUTLIERS), (fences, 0.0)):
            margin = (last - first or span) / 10
            below = max(first - margin, 0.0) if first >= 0 else first - margin
            prices |= {self._roundest(below, first): price, self._roundest(last, last + margin): price}
        for share in _ENDS:
            near = min(_NEAR, share / 2, (1 - share) / 2)
            end = self._roundest(*quantiles(share - near, share + near))
            if min((known < end).sum(), (known > end).sum()) >= _FEWEST_BEYOND:
                prices.setdefault(end, _PRICE_OF_AN_END)
        return dict(sorted(prices.items()))

    def _roundest(self, low: float, high: float) -> float:
        return float(low) if low == high else roundest_between(self.feature, np.nextafter(low, -np.inf), high)

    def _slopes(self, known: Floats, min_rows: float) -> list[Factor]:
        prices = self._ends(known)
        if not (ends := list(prices)):
            return []
        median, slopes = float(np.median(known)), []
        filled = np.nan_to_num(self.values, nan=median)
        counts = self.totals(None)
        beyond = [self.totals(np.maximum(filled - end, 0)) / counts.clip(1) for end in ends]
        beyond = [np.append(by_bin[:-1], max(median - end, 0)) for by_bin, end in zip(beyond, ends, strict=True)]
        firsts, lasts = np.searchsorted(known, ends, "right"), np.searchsorted(known, ends, "left")
        fewest = 2 * min_rows * len(self.values) / self.sizes.sum()  # With fewer between its ends, it would be a step.
        shares = counts / counts.sum()
        for low, high in combinations(range(len(ends)), 2):
            by_bin = (beyond[low] - beyond[high]) / (ends[high] - ends[low])
            size = slope_size(shares @ (by_bin - shares @ by_bin) ** 2)
            if lasts[high] - firsts[low] >= fewest:
                slope = Slope(self.place, ends[low], ends[high], size * (ends[high] - ends[low]), median)
                price = prices[ends[low]] + prices[ends[high]]
                slopes.append(Factor(self, by_bin / size, 1, price, slope))
        return slopes

    @cached_property
    def halves(self) -> Factor | None:
        """The step that parts the rows most evenly."""
        steps = [factor for factor in self.factors if factor.slope is None]
        return min(steps, key=lambda step: abs(step.by_bin @ self.sizes - self.sizes.sum() / 2), default=None)

    def branch(self, step: Factor) -> Branch:
        """The rows that pass a step, as a branch of a split."""
        passes, sizes = step.by_bin > 0, self.sizes
        values_pass = passes[:-1][sizes[:-1] > 0]
        if values_pass.all() or not values_pass.any():  # It only asks whether the value is blank.
            return Branch(Split(self.place, branches=() if self.feature.levels else None), int(passes[-1]))
        # The second branch is the higher, or the one whose categories are named.
        if self.bins.is_ordered:
            is_second = values_pass[-1]
        else:
            is_second = not (passes[-2] if sizes[-2] else sizes @ passes > sizes.sum() / 2)
        groups = [np.flatnonzero(passes != is_second).tolist(), np.flatnonzero(passes == is_second).tolist()]
        return Branch(self.bins.split(groups, sizes), int(is_second))
