"""Each column's split of one node, and its test."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from treegui.base.arrays import Floats, Integers, totals_by
from treegui.learn.bins import Bins
from treegui.learn.learners.chaid.merging import Groups
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest, log_groupings, textbook_test
from treegui.model.routing import route
from treegui.model.tree import Split, Tree

_ROUNDING = 1e-4  # A bound on a log p-value is lowered by this share, which is more than that value's error.


@dataclass(frozen=True, eq=False)
class Merged:
    """A column's groups at a node, and their test before any was merged for being small."""

    problem: Problem  # The node's rows.
    bins: Bins
    groups: Groups
    test: AdjustedTest

    def split(self, min_leaf: float, most_branches: int | None = None) -> Split | None:
        """Merges the groups further to meet these limits. None if that leaves only one."""
        problem = self.problem
        uncommon_rows = totals_by(self.bins.of_rows(problem), problem.uncommon_rows, self.bins.count)
        self.groups.absorb_small(min_leaf, uncommon_rows, min(problem.smallest_private_leaf, min_leaf))
        if most_branches is not None:
            self.groups.reduce_to(most_branches)
        return self.present_split() if len(self.groups) > 1 else None

    def present_split(self) -> Split:
        return self.bins.split(sorted(self.groups.members, key=min), self.groups.bin_sizes)


class NodeSearch:
    """On the rows of one node."""

    def __init__(self, problem: Problem, level: float) -> None:
        self.problem, self.test = problem, textbook_test(problem)
        self.log_level = math.log(level) if level else -math.inf

    def merged(self, bins: Bins) -> Merged | None:
        """None if the column does not vary here."""
        return self._merged(bins, self._unmerged(bins, bins.of_rows(self.problem)))

    def significant(self, columns: Iterable[tuple[Bins, Integers]]) -> Iterator[Merged]:
        """Of these columns, each with its rows' bins, those that are significant, in the order of `ranked`.

        Merging is slow, so a column waits with the best rank that it could have, and is merged if its turn comes.
        """
        unmerged = [(bins, self._unmerged(bins, row_bins)) for bins, row_bins in columns]
        waiting: list[tuple[float, int, Merged | None]] = sorted(
            (_best_rank(bins, groups), place, None) for place, (bins, groups) in enumerate(unmerged) if len(groups) > 1
        )
        while waiting and min(waiting[0][0], 0) <= self.log_level + _ROUNDING:
            _, place, merged = heapq.heappop(waiting)
            if merged:
                yield merged
            elif (merged := self._merged(*unmerged[place])) and self.is_significant(merged):
                heapq.heappush(waiting, (_rank(merged), place, merged))

    def _unmerged(self, bins: Bins, row_bins: Integers) -> Groups:
        sizes = totals_by(row_bins, self.problem.sizes, bins.count)
        return Groups(self.test, self.test.totals(row_bins, bins.count), sizes, bins.is_ordered)

    def _merged(self, bins: Bins, groups: Groups) -> Merged | None:
        if len(groups) > 1:
            groups.merge_alike(self.log_level)
        if len(groups) < 2:
            return None
        test = AdjustedTest(groups.log_p, _log_ways(bins, groups.bin_sizes, len(groups)))
        return Merged(self.problem, bins, groups, test)

    def is_significant(self, merged: Merged) -> bool:
        return merged.test.log_adjusted <= self.log_level and merged.test.log_p < 0

    def test_of(self, bins: Bins, split: Split) -> AdjustedTest | None:
        """None unless the split's branches are two or more groups that merging could have made."""
        row_bins = bins.of_rows(self.problem)
        leaves = route(Tree.stump(split), self.problem.columns, self.problem.rows).leaves
        reached, branches = np.unique(leaves, return_inverse=True)
        sizes, branch_of = totals_by(row_bins, self.problem.sizes, bins.count), np.zeros(bins.count, int)
        branch_of[row_bins] = branches
        in_order = branch_of[:-1][sizes[:-1] > 0]
        is_contiguous = np.count_nonzero(np.diff(in_order)) < max(len(np.unique(in_order)), 1)
        if len(reached) < 2 or (branch_of[row_bins] != branches).any() or (bins.is_ordered and not is_contiguous):
            return None
        log_p = float(self.test.log_p(self.test.totals(branches, len(reached))))
        return AdjustedTest(log_p, _log_ways(bins, sizes, len(reached)))


def ranked(found: list[Merged | None]) -> list[Merged]:
    """Smallest adjusted p-value first."""
    return sorted((merged for merged in found if merged), key=_rank)


def _rank(merged: Merged) -> float:
    """It is rounded, so that of two columns with the same p-value, the earlier wins."""
    return float(f"{merged.test.log_p + merged.test.log_ways:.9g}")


def _best_rank(bins: Bins, groups: Groups) -> float:
    """However the groups are merged, `_rank` is no lower than this."""
    before, after = len(groups), np.arange(2, len(groups) + 1)
    if bins.is_ordered:  # The ways to place the cuts. Blanks only add to them.
        log_ways = gammaln(before) - gammaln(after) - gammaln(before - after + 1)
    else:  # The ways in which the first few stay apart, and each of the rest joins one of them.
        log_ways = (before - after) * np.log(after)
    log_p = (1 + _ROUNDING) * groups.test.least_log_p(groups.totals, after) - _ROUNDING
    return float((log_p + log_ways).min()) + math.log(bins.feature.n_tried)


def _log_ways(bins: Bins, sizes: Floats, n_groups: int) -> float:
    n_categories = int(np.count_nonzero(sizes))
    log_ways = log_groupings(n_categories, n_groups, ordered=bins.is_ordered, has_blanks=bool(sizes[bins.blank]))
    return log_ways + math.log(bins.feature.n_tried)
