"""Growing a CHAID tree, the most significant split first."""

import heapq
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn import fit
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.learners.chaid.bins import Bins
from treegui.learn.learners.chaid.search import Merged, NodeSearch, ranked
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest
from treegui.model.routing import route
from treegui.model.tree import Mark, Split, Tree


@dataclass
class _Node:
    places: Integers  # Its rows, among the problem's.
    depth: int
    split: Split | None = None
    children: list["_Node"] = field(default_factory=list)

    def tree(self) -> Tree:
        in_level_order = [self]
        for node in in_level_order:
            in_level_order += node.children
        return Tree.of([node.split for node in in_level_order])


class _Growth:
    """One tree, on all of a task's rows or on those of a fold."""

    def __init__(self, task: Task, problem: Problem) -> None:
        self.task, self.problem = task, problem
        self.rules = fit.rules_for(problem, task.options, Rules())
        self.bins = [Bins.of(task.root or problem, place) for place in range(len(problem.features))]
        self.codes = [bins.codes(problem) for bins in self.bins]
        self.random = np.random.default_rng(self.rules.seed)
        self.waiting: list[tuple[float, int, _Node, Merged]] = []  # A heap, by p-value and then by age.
        self.ages = count()

    def tree(self) -> Tree:
        kept = self.task.kept or Tree.of([None])
        leaves = route(kept, self.problem.columns, self.problem.rows).leaves
        open_leaves = kept.leaves[~kept.marked(Mark.COLLAPSED)[kept.leaves]].tolist()
        starts = {leaf: _Node(np.flatnonzero(leaves == leaf), int(kept.depth[leaf])) for leaf in open_leaves}
        for node in starts.values():
            self._examine(node)
        spare_leaves = self.rules.max_leaves - kept.n_leaves
        while self.waiting and spare_leaves > 0:
            _, _, node, merged = heapq.heappop(self.waiting)
            if split := merged.split(self.rules.min_leaf, most_branches=spare_leaves + 1):
                self._divide(node, split)
                spare_leaves -= split.n_children - 1
        return kept.grafted({leaf: node.tree() for leaf, node in starts.items() if node.split})

    def _examine(self, node: _Node) -> None:
        """Queue the node with its best column, if one is significant and leaves two branches large enough."""
        self.task.progress.check()
        rules, rows = self.rules, self.problem.part(node.places)
        if node.depth >= rules.max_depth or rows.n_rows < max(rules.min_split, 2 * rules.min_leaf):
            return
        search = NodeSearch(rows, self.task.options.in_effect("significance"))
        columns = np.sort(self.random.permutation(len(self.bins))[: rules.max_features])
        for merged in search.significant((self.bins[place], self.codes[place][node.places]) for place in columns):
            if merged.split(rules.min_leaf):
                heapq.heappush(self.waiting, (merged.test.log_adjusted, next(self.ages), node, merged))
                return

    def _divide(self, node: _Node, split: Split) -> None:
        branches = route(Tree.stump(split), self.problem.columns, self.problem.rows[node.places]).leaves - 1
        node.split = split
        node.children = [_Node(node.places[branches == branch], node.depth + 1) for branch in range(split.n_children)]
        for child in node.children:
            self._examine(child)


def _fit(task: Task) -> fit.Fit:
    problem, options = task.problem.in_own_order() if task.validate else task.problem, task.options
    folds = fit.folds_for(problem, options) if task.validate else []

    def grow(part: Problem) -> Tree:
        tree, leaves = remeasured(_Growth(task, part).tree(), part)
        return fit.with_strengths(tree, part, leaves, options)

    tested: list[tuple[Tree, Floats]] = []
    for fold in folds:
        task.progress.report("Judging the sizes", len(tested) / (len(folds) + 1))
        tree = grow(problem.portion(fold.learnt))
        tested.append((tree, fit.node_errors(tree, problem, fold.tested)))
    task.progress.report("Growing", len(folds) / (len(folds) + 1))
    tree = grow(problem)
    return fit.finished(tree, problem, options, fit.curve_of(tree, problem, tested) if tested else None)


def _candidates(task: Task) -> list[Split]:
    search, found = NodeSearch(task.problem, task.options.in_effect("significance")), []
    for place in range(len(task.problem.features)):
        task.progress.check()
        bins = Bins.of(task.root or task.problem, place)
        found.append(search.merged(bins, bins.codes(task.problem)))
    return [split for merged in ranked(found) if (split := merged.split(task.options.in_effect("min_leaf")))]


def _test(task: Task, split: Split) -> AdjustedTest | None:
    search = NodeSearch(task.problem, task.options.in_effect("significance"))
    return search.test_of(Bins.of(task.root or task.problem, split.feature), split)


CHAID = Implementation(_fit, _candidates, test=_test)
