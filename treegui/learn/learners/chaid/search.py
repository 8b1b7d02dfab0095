"""Each column's split of one node, and its test."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn.learners.chaid.bins import Bins
from treegui.learn.learners.chaid.merging import Groups
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest, log_groupings, textbook_test
from treegui.model.routing import route
from treegui.model.tree import Split, Tree


@dataclass(frozen=True, eq=False)
class Merged:
    """A column's groups at a node, and their test before any was merged for being small."""

    bins: Bins
    groups: Groups
    sizes: Floats  # The rows that have each code.
    test: AdjustedTest

    def split(self, min_leaf: float, most_branches: int | None = None) -> Split | None:
        """Merges the groups further to meet these limits. None if that leaves only one."""
        self.groups.absorb_small(min_leaf)
        if most_branches is not None:
            self.groups.reduce_to(most_branches)
        return self.bins.split(self.groups.members, self.sizes) if len(self.groups) > 1 else None


class NodeSearch:
    """On the rows of one node."""

    def __init__(self, problem: Problem, level: float) -> None:
        self.problem, self.test = problem, textbook_test(problem)
        self.log_level = math.log(level) if level else -math.inf

    def merged(self, bins: Bins, codes: Integers) -> Merged | None:
        """None if the column does not vary here."""
        sizes = self._sizes(bins, codes)
        groups = Groups(self.test, self.test.totals(codes, len(sizes)), sizes, bins.is_ordered)
        if len(groups) > 1:
            groups.merge_alike(self.log_level)
        if len(groups) < 2:
            return None
        return Merged(bins, groups, sizes, AdjustedTest(groups.log_p, _log_ways(bins, sizes, len(groups))))

    def is_significant(self, merged: Merged) -> bool:
        return merged.test.log_adjusted <= self.log_level and merged.test.log_p < 0

    def test_of(self, bins: Bins, split: Split) -> AdjustedTest | None:
        """None unless the split's branches are two or more groups that merging could have made."""
        codes = bins.codes(self.problem)
        leaves = route(Tree.stump(split), self.problem.columns, self.problem.rows).leaves
        reached, branches = np.unique(leaves, return_inverse=True)
        sizes, branch_of = self._sizes(bins, codes), np.zeros(bins.blank + 1, int)
        branch_of[codes] = branches
        in_order = branch_of[:-1][sizes[:-1] > 0]
        is_contiguous = np.count_nonzero(np.diff(in_order)) < max(len(np.unique(in_order)), 1)
        if len(reached) < 2 or (branch_of[codes] != branches).any() or (bins.is_ordered and not is_contiguous):
            return None
        log_p = float(self.test.log_p(self.test.totals(branches, len(reached))))
        return AdjustedTest(log_p, _log_ways(bins, sizes, len(reached)))

    def _sizes(self, bins: Bins, codes: Integers) -> Floats:
        return np.bincount(codes, self.problem.sizes, bins.blank + 1).astype(float)


def ranked(found: list[Merged | None]) -> list[Merged]:
    """Smallest adjusted p-value first. Rounding errors break no tie, so the earlier column wins it."""
    columns = [merged for merged in found if merged]
    return sorted(columns, key=lambda merged: float(f"{merged.test.log_p + merged.test.log_ways:.9g}"))


def _log_ways(bins: Bins, sizes: Floats, n_groups: int) -> float:
    n_categories = int(np.count_nonzero(sizes))
    log_ways = log_groupings(n_categories, n_groups, ordered=bins.is_ordered, has_blanks=bool(sizes[bins.blank]))
    return log_ways + math.log(bins.feature.n_tried)
