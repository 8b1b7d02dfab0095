"""Growing a CHAID tree, the most significant split first."""

from functools import partial

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.learn import fit
from treegui.learn.bins import Bins
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.learners.best_first import Proposal, grown_best_first
from treegui.learn.learners.chaid.search import NodeSearch, ranked
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.problem import Problem
from treegui.learn.significance import AdjustedTest
from treegui.model.tree import Split, Tree


def _grown(task: Task, problem: Problem) -> Tree:
    """On all of a task's rows, or on those of a fold. Numbers and dates are binned once, at the root."""
    rules = fit.rules_for(problem, task.options, Rules())
    bins = [Bins.of(task.root or problem, place) for place in range(len(problem.features))]
    row_bins = [column.of_rows(problem) for column in bins]
    random = np.random.default_rng(rules.seed)

    def propose(places: Integers) -> Proposal | None:
        """The most significant column that leaves two branches large enough."""
        task.progress.check()
        rows = problem.part(places)
        if rows.n_rows < 2 * rules.min_leaf:
            return None
        search = NodeSearch(rows, task.options.in_effect("significance"))
        tried = np.sort(random.permutation(len(bins))[: rules.max_features])
        for merged in search.significant((bins[place], row_bins[place][places]) for place in tried):
            if merged.split(rules.min_leaf):
                return Proposal((merged.test.log_adjusted,), partial(merged.split, rules.min_leaf))
        return None

    return grown_best_first(problem, task.kept, rules, propose)


def _fit(task: Task) -> fit.Fit:
    problem, options = task.problem.in_own_order() if task.validate else task.problem, task.options
    folds = fit.folds_for(problem, options) if task.validate else []

    def grow(part: Problem) -> Tree:
        tree, leaves = remeasured(_grown(task, part), part)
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
        found.append(search.merged(Bins.of(task.root or task.problem, place)))
    return [split for merged in ranked(found) if (split := merged.split(task.options.in_effect("min_leaf")))]


def _test(task: Task, split: Split) -> AdjustedTest | None:
    search = NodeSearch(task.problem, task.options.in_effect("significance"))
    return search.test_of(Bins.of(task.root or task.problem, split.feature), split)


CHAID = Implementation(_fit, _candidates, test=_test)
