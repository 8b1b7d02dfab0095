"""The one test of whether groups of rows differ in the target.

The split panel shows its p-values. Columns are screened by them, and the default tree chooses its splits by them.
"""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from treegui.base.arrays import TINY, Floats, Integers, totals_by
from treegui.learn.comparing.evidence import SidesTest
from treegui.learn.problem import Problem
from treegui.learn.significance import (
    AdjustedTest,
    CautiousChiSquaredTest,
    GroupTest,
    effective_weights,
    group_test_for,
    log_groupings,
    squared_weights,
)
from treegui.model.routing import route
from treegui.model.targets import Experiment, Periods
from treegui.model.tree import Split, Tree

_LEAST_STATISTIC = 4.0  # About χ² at the 5% level.

group_test_for.register(Experiment, lambda target, truth, weights, _: SidesTest(truth, weights, counts_mix=False))
group_test_for.register(Periods, lambda target, truth, weights, _: SidesTest(truth, weights, counts_mix=True))


class Evidence:
    """Tests groups of a problem's rows. It works on totals, which add up when groups are merged."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.weights = problem, effective_weights(problem)
        self._squares = squared_weights(problem, self.weights)
        self._tests: list[list[GroupTest]] = []  # For each target.
        for target, truth in zip(problem.targets, problem.truth, strict=True):
            test = group_test_for(target, truth[problem.rows], self.weights, CautiousChiSquaredTest)
            self._tests.append([test, *test.robust_checks()])

    def totals(self, groups: Integers, n_groups: int = 0) -> Floats:
        """A row of totals for each group, given each row's group."""
        n_groups = n_groups or int(groups.max()) + 1
        totals = [test.totals(groups, n_groups) for tests in self._tests for test in tests]
        if self._squares is not None:
            totals += [totals_by(groups, values, n_groups)[:, None] for values in (self.weights, self._squares)]
        return np.hstack(totals)

    def log_p(self, totals: Floats) -> Floats:
        """The last two axes are groups, none of them empty, and their totals. Any before them hold separate tests.

        A target must pass each of its tests, and any one target will do.
        """
        if self._squares is not None:  # Each group counts for its own effective size, as one may hold the heavy rows.
            totals = totals * totals[..., -2:-1] / np.maximum(totals[..., -1:], TINY)
        by_target, start = [], 0
        for tests in self._tests:
            by_test = []
            for test in tests:
                by_test.append(test.log_p(totals[..., start : start + test.width]))
                start += test.width
            by_target.append(np.max(by_test, axis=0))
        return np.minimum(np.min(by_target, axis=0) + math.log(len(by_target)), 0)

    def of_groups(self, groups: Integers) -> float:
        """The log p-value of the differences between the groups that have rows."""
        totals = self.totals(groups)[np.bincount(groups) > 0]
        return float(self.log_p(totals)) if len(totals) > 1 else 0.0

    def of_split(self, split: Split) -> AdjustedTest | None:
        """With the ways there were to split its column. None if every row takes the same branch."""
        problem = self.problem
        branches = route(Tree.stump(split), problem.columns, problem.rows, threads=1).leaves
        n_branches = int(np.count_nonzero(np.bincount(branches)))
        if n_branches < 2:
            return None
        log_p = self.of_groups(branches)
        feature, values = problem.features[split.feature], problem.columns[split.feature][problem.rows]
        known = values[~np.isnan(values)]
        n_values, has_blanks = len(np.unique(known)), len(known) < len(values)
        ordered = split.branches is None or (feature.ordered and list(split.branches) == sorted(split.branches))
        if ordered:
            # Neighbouring cuts part the rows almost alike. All of them come to no more than about χ² × ln(rows)
            # separate tries, as Miller and Siegmund found for the largest χ² of a cut.
            tries = math.ceil(max(-2 * log_p, _LEAST_STATISTIC) * math.log(max(self.weights.sum(), 2)))
            n_values = min(n_values, max(tries + 1, n_branches))
        log_ways = log_groupings(n_values + has_blanks, n_branches, ordered=ordered, has_blanks=has_blanks)
        return AdjustedTest(log_p, log_ways + math.log(feature.n_tried))


def rows_at_splits(tree: Tree, leaves: Integers) -> Iterator[tuple[int, Integers]]:
    """From the top down, each node that is split, and which of the rows that fall in `leaves` pass through it."""
    pending = deque([(0, np.arange(len(leaves)))])
    while pending:
        node, places = pending.popleft()
        if not tree.is_leaf[node]:
            yield node, places
            numbers = tree.leaf_number[leaves[places]]
            for child in tree.children(node):
                first = tree.leaf_number[child]
                pending.append((child, places[(numbers >= first) & (numbers < first + tree.leaves_below[child])]))
