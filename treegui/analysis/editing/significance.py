"""How often chance alone would give as good a split, allowing for every column and cut that might have been chosen."""

import math
from dataclasses import dataclass, replace
from decimal import MIN_EMIN, Context, Decimal
from functools import cached_property

from treegui.analysis.analysis import Analysis
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.evidence import Evidence, rows_at_splits
from treegui.learn.learners.learner import Task, implementation_of
from treegui.learn.significance import USUAL_LEVEL, AdjustedTest
from treegui.model.tree import Mark, Split

_FEWEST_ROWS = 10  # On fewer, the tests' approximations fail.
_MOST_ROWS_TO_SEARCH_AGAIN = 20_000  # More would delay the preview of a cut that is being dragged.
_SMALLEST_SHOWN = 0.001  # A p-value is shown with three decimals.


@dataclass(frozen=True)
class Significance:
    why_untested: str = ""
    log_p: float = math.nan  # Allowing for the whole search.
    log_unadjusted: float = math.nan  # Had there been no search.
    method_test: AdjustedTest | None = None  # The learner's, if it has one and could have made this split.
    level: float = USUAL_LEVEL
    is_best_of_search: bool = False  # Whether it is the very split that the method offers for its column.

    @property
    def p(self) -> float:
        return math.exp(self.log_p)

    @property
    def brief(self) -> str:
        """For a table's cell."""
        if self.why_untested:
            return "–"
        return f"< {_SMALLEST_SHOWN}" if self.p < _SMALLEST_SHOWN else f"{self.p:.3f}"

    def text(self, method: str, by_hand: bool = False) -> str:
        """`method` is the learner's label. Bands that were typed `by_hand` lead with their plain p-value."""
        if self.why_untested:
            return self.why_untested
        found = _verdict_text(self.p, self.level)
        if by_hand and not self.is_best_of_search:
            found = _verdict_text(unadjusted := math.exp(self.log_unadjusted), self.level)
            if unadjusted <= self.level < self.p:
                found += " If you chose it by trying many, it could be chance."
        if self.method_test is None:
            return found
        return f"{found} For this column alone, {method} gives p = {p_text(self.method_test.log_adjusted)}."


def _verdict_text(p: float, level: float) -> str:
    if p > level:
        return "Could be chance." if p > 0.5 else f"Could be chance (p = {p:.2g})."
    if p < _SMALLEST_SHOWN:
        return f"Very unlikely to be chance (p < {_SMALLEST_SHOWN})."
    return f"Unlikely to be chance (p = {p:.2g})."


def p_text(log_p: float) -> str:
    """To three digits, however small."""
    if log_p >= math.log(_SMALLEST_SHOWN):
        return f"{math.exp(log_p):.3g}"
    return f"{Context(Emin=MIN_EMIN).exp(Decimal(log_p)):.2e}"


class SplitTester:
    """Tests splits of one node's training rows, which are the task's."""

    def __init__(self, task: Task) -> None:
        self.task, self.problem, self.learner = task, task.problem, implementation_of(task.options)

    def significance(self, split: Split, may_be_typed: bool = True) -> Significance:
        problem, options = self.problem, self.task.options
        if not len(problem.rows) or self._evidence.weights.sum() < _FEWEST_ROWS - 0.5:
            return Significance("Too few rows to test.")
        test = self._evidence.of_split(split)
        if test is None:
            return Significance("Nothing to test: every row takes the same branch.")
        method_test = self.learner.test(self.task, split) if self.learner.test else None
        log_ways = (method_test or test).log_ways + math.log(len(problem.features))
        adjusted = AdjustedTest(test.log_p, log_ways).log_adjusted
        level = options.in_effect("significance") or USUAL_LEVEL
        is_searched = not may_be_typed or self._is_offered(split)
        return Significance("", adjusted, test.log_p, method_test, level, is_searched)

    def _is_offered(self, split: Split) -> bool:
        learner, problem = self.learner, self.problem.with_features([split.feature])
        if learner.candidates is None or learner.test or len(problem.rows) > _MOST_ROWS_TO_SEARCH_AGAIN:
            return False
        options = replace(self.task.options, min_leaf=learner.min_leaf(self.task.root or problem, self.task.options))
        offered = learner.candidates(replace(self.task, problem=problem, options=options))
        return any((other.keys, other.branches) == (split.keys, split.branches) for other in offered)

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.problem)


def split_significances(analysis: Analysis, progress: Progress) -> dict[int, Significance]:
    """For each split of the tree on show, by its node."""
    if not analysis.model.has_leaves:
        raise TreeguiError("Only the splits of a single tree have p-values, and this model is many trees.")
    tree, problem = analysis.model.tree, analysis.problem
    found = {}
    for node, places in rows_at_splits(tree, analysis.leaves[problem.rows]):
        progress.report("Testing the splits", node / len(tree))
        tester = SplitTester(Task(problem.part(places), analysis.options, progress, root=problem))
        found[node] = tester.significance(tree.split(node), may_be_typed=tree.marked(Mark.EDITED)[node])
    return found


def significance_notes(analysis: Analysis, progress: Progress) -> dict[int, str]:
    """A line to print under each node that is split."""
    features, tree, method = analysis.model.features, analysis.model.trees[0], analysis.options.learner.label
    by_hand = tree.marked(Mark.EDITED)
    return {
        node: f"Split on {features[tree['feature'][node]].name}. {found.text(method, by_hand[node])}"
        for node, found in split_significances(analysis, progress).items()
    }
