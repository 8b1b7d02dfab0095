"""What a line can be made of. Each column is cut into bins, and offers some steps and slopes on them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise, product

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, Mask, totals_by
from treegui.learn.learners.scorecard.regression import slope_size
from treegui.learn.problem import Problem
from treegui.learn.rounding import roundest_between
from treegui.model.kernels import UNSEEN
from treegui.model.lines import Branch, Slope, can_slope
from treegui.model.tree import Split

_QUANTILES = 32
# A slope ends near one of these quantiles, or beyond all rows.
_ENDS = (0.02, 0.08, 0.18, 0.29, 0.4, 0.5, 0.6, 0.71, 0.82, 0.92, 0.98)
_NEAR = 0.04  # In shares of the rows.
_FEWEST_BEYOND = 12  # Rows on each side of an inner end. Two slopes could else differ on a handful.
_ALL_GROUPINGS = 6  # Up to so many categories, every grouping is offered.
_MOST_GROUPINGS = 24  # Of more, the commonest alone, and as many runs in the order of their errors.
# What each choice that the search makes must add to χ², over the price of any line.
_PRICE_OF_A_CUT, _PRICE_OF_AN_END, _PRICE_OF_STRAYS, _PRICE_OF_A_CATEGORY = 4.5, 1.0, 4.0, 1.0


@dataclass(frozen=True, eq=False)
class Factor:
    """A step, which is 0 or 1 in each bin, or a slope."""

    column: "Column"
    by_bin: Floats
    way: int  # 1 if it rises with the column, -1 if it falls, and 0 if it follows no order.
    price: float
    slope: Slope | None = None  # In whose units `by_bin` is.

    @cached_property
    def values(self) -> Floats:
        if self.slope is None:
            return self.by_bin.take(self.column.bins)
        return self.slope.distances(self.column.values) / self.slope.per

    @cached_property
    def question(self) -> Hashable:
        """Equal for factors that are alike in every bin."""
        return self.column.place, self.by_bin.tobytes()

    @property
    def sides(self) -> list["Factor"]:
        """Itself and, for a step, its opposite."""
        return [self] if self.slope else [self, replace(self, by_bin=1 - self.by_bin, way=-self.way)]


class Column:
    """A feature's bins, the last of which is for blanks, and the factors that it offers."""

    def __init__(
        self, problem: Problem, place: int, sizes: Floats, sharp_cuts: Sequence[float], may_slope: bool, min_rows: float
    ) -> None:
        """Rows stand for their `sizes`. The target changes at the `sharp_cuts`, which quantiles could miss."""
        self.place, self.feature, self.values = place, problem.features[place], problem.columns[place][problem.rows]
        is_blank = np.isnan(self.values)
        known = np.sort(self.values[~is_blank])
        self.is_ordered = self.feature.kind != "category" or self.feature.ordered
        ends = self._ends(known) if may_slope and can_slope(self.feature) else {}
        # The value at which each bin begins, from the second on; or each bin's category.
        self.keys = self._cuts(known, sharp_cuts) if self.is_ordered else np.unique(known)
        n_bins = len(self.keys) + self.is_ordered + 1
        found = np.searchsorted(self.keys, self.values, "right" if self.is_ordered else "left")
        self.bins: Integers = np.where(is_blank, n_bins - 1, found)
        self.sizes = totals_by(self.bins, sizes, n_bins)
        factors = self._steps() if self.is_ordered else self._groups()
        self.offer([*factors, *self._slopes(ends, known, min_rows)])

    def offer(self, factors: Sequence[Factor]) -> None:
        self.factors = factors
        self.table = np.array([factor.by_bin for factor in factors]).reshape(len(factors), len(self.sizes))
        self.squares, self.reach = self.table**2, (self.table > 0).astype(float)
        self.ways, self.prices = (np.array([getattr(one, name) for one in factors]) for name in ("way", "price"))
        self.ends = (
            np.array([(one.slope.low, one.slope.high) if one.slope else (0, 0) for one in factors]).reshape(-1, 2).T
        )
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
        price = _PRICE_OF_A_CUT * min(math.log(max(len(self.keys), 1)) / math.log(_QUANTILES), 1)
        steps = [Factor(self, (bins == bins[-1]) * 1.0, 0, 0.0)] if has_blanks else []
        for first in bins[1:-1]:
            for if_blank in (0.0, 1.0)[: 1 + has_blanks]:
                steps.append(Factor(self, np.append(bins[:-1] >= first, if_blank), 1, price))
        return steps

    def _groups(self, runs: Sequence[Integers] = ()) -> list[Factor]:
        """Blanks are as one more category. Of many, only the commonest are offered, and the `runs`."""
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
        edges, (lows, highs) = np.concatenate([[-np.inf], ends, [np.inf]]), self.ends[:, :, None]
        is_taken = np.array([any(slope.low <= edge < slope.high for slope in slopes) for edge in edges[:-1]])
        n_filled = ((lows < edges[1:]) & (highs > edges[:-1])) @ (1 - is_taken)
        n_cut = sum(((end > edges[:-1]) & (end < edges[1:])) @ (1 * is_taken) for end in (lows, highs))
        return np.asarray(n_filled + n_cut <= 1)

    def regroup(self, errors: Floats, curvature: Floats, steps: Sequence[Factor]) -> None:
        """Of many categories, offer runs within each band, in the order of their errors. Those are by total and row."""
        if self.is_ordered or np.count_nonzero(self.sizes) <= _ALL_GROUPINGS:
            return
        errors, curvature = (
            np.array([totals_by(self.bins, row, len(self.sizes)) for row in part]) for part in (errors, curvature)
        )
        effects = errors / (curvature + np.median(curvature, axis=1, keepdims=True) / 4 + TINY)
        runs = []
        for by_bin, band in product(effects[np.argsort(-(errors * effects).sum(axis=1))[:2]], self.bands(steps)):
            members = np.flatnonzero(band & (self.sizes > 0))
            order = members[np.argsort(by_bin[members], kind="stable")]
            lengths = np.unique(np.linspace(1, len(order) - 1, _MOST_GROUPINGS).astype(int))
            runs += [order[:length] for length in lengths if length > 1]
        self.offer(self._groups(runs))

    def _ends(self, known: Floats) -> dict[float, float]:
        """Round values, rising, with their prices. The free ones take in all rows but strays."""
        if len(np.unique(known)) <= 2 or not math.isfinite(span := float(known[-1]) - float(known[0])):
            return {}

        def quantiles(*shares: float) -> Floats:
            return np.asarray(known[np.rint(np.array(shares) * (len(known) - 1)).astype(int)])

        lowest, low, high, highest = quantiles(0.01, 0.1, 0.9, 0.99)
        fences = np.clip([2 * lowest - low, 2 * highest - high], known[0], known[-1])
        prices: dict[float, float] = {}
        for (first, last), price in ((known[[0, -1]], _PRICE_OF_STRAYS), (fences, 0.0)):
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

    def _slopes(self, prices: Mapping[float, float], known: Floats, min_rows: float) -> list[Factor]:
        if not (ends := list(prices)):
            return []
        median, slopes = float(np.median(known)), []
        filled = np.nan_to_num(self.values, nan=median)
        counts = np.bincount(self.bins, minlength=len(self.sizes))
        beyond = [totals_by(self.bins, np.maximum(filled - end, 0), len(counts)) / counts.clip(1) for end in ends]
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
        """What no row showed takes the larger side. Categories that no row has are not named."""
        passes, sizes = step.by_bin > 0, self.sizes
        sides = passes[:-1][sizes[:-1] > 0]
        if sides.all() or not sides.any():
            return Branch(Split(self.place, branches=() if self.feature.levels else None), int(passes[-1]))
        is_larger = bool(sizes @ passes > sizes.sum() / 2)
        # The second branch is the higher, or the one whose categories are named.
        has_pool = not self.is_ordered and self.keys[0] == UNSEEN
        passing = int(sides[-1] if self.is_ordered else not (passes[0] if has_pool else is_larger))
        branches = np.where(passes, passing, 1 - passing)
        larger = passing if is_larger else 1 - passing
        split = Split(self.place, blank_branch=int(branches[-1]) if sizes[-1] else larger)
        if not self.is_ordered:
            keys, named = self.keys[int(has_pool) :], branches[int(has_pool) : -1]
            return Branch(replace(split, keys=tuple(keys.tolist()), branches=tuple(named.tolist())), passing)
        cut = float(self.keys[branches.argmax() - 1])
        if not self.feature.levels:
            return Branch(replace(split, keys=(cut,)), passing)
        levels = tuple(map(float, range(len(self.feature.levels))))
        by_level = tuple(int(level >= cut) for level in levels)
        return Branch(replace(split, keys=levels, branches=by_level, other_branch=larger), passing)
