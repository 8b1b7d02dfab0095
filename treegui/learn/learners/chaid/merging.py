"""Merging a column's categories until those that are left differ."""

import numpy as np

from treegui.base.arrays import Floats, Integers, totals_by
from treegui.learn.significance import GroupTest

# Of an unordered column. The time to test all pairs grows with the square, so more are first pooled by their rates.
_MOST_GROUPS_TO_PAIR = 200
_FINEST_GRID = 4096.0  # Steps across the range of the rates, when they are pooled. It is halved as needed.


class Groups:
    """A column's bins at one node, in groups. At first each bin that has rows is a group.

    Of an ordered column only neighbours may merge, though the blanks, while they are alone, may join any group.
    """

    def __init__(self, test: GroupTest, totals: Floats, sizes: Floats, ordered: bool) -> None:
        """`totals` and `sizes`, which count rows, are for each bin. The last bin has the blanks."""
        present = np.flatnonzero(sizes)
        self.test, self.ordered, self.blank = test, ordered, len(sizes) - 1
        self.members: list[list[int]] = present[:, None].tolist()
        self.totals, self.sizes, self.bin_sizes = totals[present], sizes[present], sizes

    def __len__(self) -> int:
        return len(self.members)

    @property
    def log_p(self) -> float:
        return float(self.test.log_p(self.totals))

    def merge_alike(self, log_level: float) -> None:
        """Merge the most similar pair while its p-value is over the level, down to two groups."""
        if self.ordered:
            self._merge_neighbours(log_level)
            self._place_blanks()
        else:
            self._pool()
            self._merge_any(log_level)

    def absorb_small(self, min_size: float, uncommon_rows: Floats, min_uncommon: float) -> None:
        """Each group that is too small joins its most similar sibling, smallest first. One group may be left.

        So does a group that has too few of the `uncommon_rows`, which are for each bin, unless it has none.
        """
        while len(self) > 1:
            n_uncommon = np.array([uncommon_rows[bins].sum() for bins in self.members])
            is_small = (self.sizes < min_size) | ((n_uncommon > 0) & (n_uncommon < min_uncommon))
            if not is_small.any():
                return
            smallest = int(np.where(is_small, self.sizes, np.inf).argmin())
            self._join(smallest, self._most_similar(smallest)[0])

    def reduce_to(self, n_groups: int) -> None:
        """Merge the most similar pairs, however much they differ."""
        while len(self) > n_groups:
            partners, log_p = zip(*map(self._most_similar, range(len(self))), strict=True)
            group = int(np.argmax(log_p))
            self._join(group, partners[group])

    @property
    def _n_in_order(self) -> int:
        """How many groups there are, apart from one of blanks alone, which is last."""
        return len(self) - (self.members[-1] == [self.blank])

    def _pair_log_p(self, first: Integers, second: Integers) -> Floats:
        """Each pair is tested on its own rows."""
        return self.test.log_p(self.totals[np.column_stack([first, second])])

    def _most_similar(self, group: int) -> tuple[int, float]:
        """Of the groups that it may join, the one with the largest p-value; and that value's logarithm."""
        others = np.delete(np.arange(len(self)), group)
        if self.ordered and group < self._n_in_order and self._n_in_order > 1:
            others = others[(np.abs(others - group) == 1) & (others < self._n_in_order)]
        log_p = self._pair_log_p(np.full(len(others), group), others)
        return int(others[log_p.argmax()]), float(log_p.max())

    def _join(self, first: int, second: int) -> None:
        stays, goes = sorted((first, second))
        self.members[stays] += self.members.pop(goes)
        self.totals[stays] += self.totals[goes]
        self.sizes[stays] += self.sizes[goes]
        others = np.arange(len(self.sizes)) != goes
        self.totals, self.sizes = self.totals[others], self.sizes[others]

    def _merge_neighbours(self, log_level: float) -> None:
        while self._n_in_order > 2:
            lower = np.arange(self._n_in_order - 1)
            log_p = self._pair_log_p(lower, lower + 1)
            best = int(log_p.argmax())
            if log_p[best] <= log_level:
                return
            self._join(best, best + 1)

    def _place_blanks(self) -> None:
        """They join their most similar group, unless staying alone gives the smaller p-value over all the groups."""
        blanks = self._n_in_order
        if blanks == len(self) or len(self) <= 2:
            return
        partner, _ = self._most_similar(blanks)
        joined = self.totals[:blanks].copy()
        joined[partner] += self.totals[blanks]
        if self.test.log_p(joined) <= self.log_p:
            self._join(partner, blanks)

    def _merge_any(self, log_level: float) -> None:
        """After a merge only the new group's pairs are tested again, so tests number about the square of the groups."""
        log_p = np.full((len(self), len(self)), -np.inf)
        first, second = np.triu_indices(len(self), 1)
        log_p[first, second] = log_p[second, first] = self._pair_log_p(first, second)
        slots = np.arange(len(self))  # Each group's row and column in `log_p`.
        while len(self) > 2:
            pair = divmod(int(log_p.argmax()), len(log_p))
            if log_p[pair] <= log_level:
                return
            stays, goes = np.searchsorted(slots, sorted(pair)).tolist()
            self._join(stays, goes)
            log_p[slots[goes], :] = log_p[:, slots[goes]] = -np.inf
            slots = np.delete(slots, goes)
            others = np.delete(np.arange(len(self)), stays)
            fresh = self._pair_log_p(np.full(len(others), stays), others)
            log_p[slots[stays], slots[others]] = log_p[slots[others], slots[stays]] = fresh

    def _pool(self) -> None:
        """Groups whose rates fall in one cell of a grid become one. The grid is the finest that leaves few enough."""
        if len(self) <= _MOST_GROUPS_TO_PAIR:
            return
        means = self.test.means(self.totals)
        positions = (means - means.min()) / (np.ptp(means) or 1)
        steps = _FINEST_GRID
        while len(cells := np.unique(np.rint(positions * steps), axis=0)) > _MOST_GROUPS_TO_PAIR:
            steps /= 2
        pool_of = np.unique(np.rint(positions * steps), axis=0, return_inverse=True)[1].ravel()
        pools: list[list[int]] = [[] for _ in cells]
        for bins, pool in zip(self.members, pool_of.tolist(), strict=True):
            pools[pool] += bins
        self.members = pools
        self.totals = np.column_stack([totals_by(pool_of, total) for total in self.totals.T])
        self.sizes = totals_by(pool_of, self.sizes)
