"""CART, ID3 and C4.5: one grower under different rules."""

from dataclasses import replace
from functools import partial

from treegui.base.arrays import Array, Floats
from treegui.base.threads import parallel
from treegui.learn import fit, pruning
from treegui.learn.engine.grower import UNLIMITED, Rules
from treegui.learn.engine.growth import CELLS_WORTH_SHARING
from treegui.learn.expected import allowing_for_class_weights
from treegui.learn.figures import measured, remeasured, tree_gains
from treegui.learn.learners.learner import Implementation, Task
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.rounding import rounded_split
from treegui.learn.significance import for_search
from treegui.model.tree import Split, Tree

BINARY = Rules(last_resort=True)
# Textbook tables have fewer than 32 categories in a column, so no charge changes their trees.
_MULTIWAY = replace(BINARY, multiway=True, free_levels=32)
_QUINLAN = replace(_MULTIWAY, quinlan=True)


def _fit(usual: Rules, task: Task) -> fit.Fit:
    problem = task.problem.in_own_order() if task.validate else task.problem
    options, progress, threads = task.options, task.progress, task.threads
    if problem.is_oversampled:
        problem = for_search(problem)
    rules = fit.rules_for(problem, options, replace(usual, min_leaf=_least_leaf(problem, options)))
    folds = fit.folds_for(problem, options) if task.validate else []
    progress.report("Sorting", 0)
    grower, response = problem.grower(threads, progress), problem.response()

    def grow(shares: Array | None) -> Tree:
        part, part_response = (
            (problem, response) if shares is None else (problem.portion(shares), response.portion(shares))
        )
        tree, leaves = fit.grow_around(task.kept, grower, part_response, rules, threads, last=shares is None)
        if shares is not None:
            leaves = leaves[shares > 0]
        tree = measured(tree, part, leaves)
        if task.kept is not None and tree.n_leaves > rules.max_leaves:
            over_budget = pruning.best_within(tree, tree_gains(tree, part, rules.entropy), rules.max_leaves)
            tree, leaves = remeasured(tree.pruned(over_budget), part)
        return fit.with_strengths(tree, part, leaves, options)

    def report(stage: str, trees_done: int) -> None:
        progress.report(stage, (trees_done + 0.5) / (len(folds) + 1.5))  # Sorting counts as half a tree.

    def test(fold: int) -> tuple[Tree, Floats]:
        report("Choosing the size", fold)
        tree = grow(folds[fold].learnt)
        return tree, fit.node_errors(tree, problem, folds[fold].tested)

    is_small = grower.words.size <= CELLS_WORTH_SHARING  # Then each thread takes a fold, and not a share of each.
    tested = parallel(test, range(len(folds)), threads if is_small else 1)
    report("Growing", len(folds))
    tree = grow(None)
    curve = fit.curve_of(tree, problem, tested) if tested else None
    if problem.is_oversampled:
        tree = allowing_for_class_weights(remeasured(tree, task.problem)[0], task.problem)
    return fit.finished(tree, problem, options, curve)


def _least_leaf(problem: Problem, options: Options) -> int:
    """Whoever sets the pruning gets the textbook's tree, which may end in single rows."""
    usual = problem.smallest_private_leaf if fit.given_level(options) is None else 1
    return int(options.in_effect("min_leaf") or usual)


def best_splits(usual: Rules, task: Task) -> list[Split]:
    """Each column's best split, however little it gains."""
    rules = replace(fit.rules_for(task.problem, task.options, usual), max_depth=1, max_leaves=UNLIMITED)
    rules = replace(rules, max_features=1, min_gain=0.0, min_split=2, level_cost=0.0)
    response = task.problem.response()

    def best(place: int) -> Split | None:
        tree = task.problem.with_features([place]).grower(1, task.progress).grow(response, rules, last=True).tree
        return replace(tree.split(0), feature=place) if len(tree) > 1 else None

    return [split for split in parallel(best, range(len(task.problem.features))) if split]


def rounded_splits(task: Task) -> list[Split]:
    """Each column's best two-way split, at a round threshold."""
    min_leaf = task.options.min_leaf or 1
    return parallel(partial(rounded_split, problem=task.problem, min_leaf=min_leaf), best_splits(BINARY, task))


CART = Implementation(partial(_fit, BINARY), partial(best_splits, BINARY), _least_leaf)
ID3 = Implementation(partial(_fit, _MULTIWAY), partial(best_splits, _MULTIWAY))
C45 = Implementation(partial(_fit, _QUINLAN), partial(best_splits, _QUINLAN))
