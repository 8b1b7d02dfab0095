"""Random forests: deep trees, each on a resample of the rows and a few columns at a time."""

import math
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats, Mask
from treegui.base.memory import require_memory
from treegui.base.threads import parallel
from treegui.learn.engine.grower import Rules
from treegui.learn.expected import allowing_for_class_weights
from treegui.learn.figures import measured
from treegui.learn.fit import Fit, rules_for
from treegui.learn.learners.learner import Implementation, Task, limits_of
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.learn.significance import for_search
from treegui.model.kinds import Forest, SingleTree
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.tree import Tree

USUAL_TREES = 200  # More are slower and hardly better.
_ROWS_IN_A_LEAF_OF_AMOUNTS = 5  # Breiman's default.
_LEVEL_COST = 2.0  # A resample repeats rows, which doubles what grouping categories gains by chance.
_SIZES_TO_SPLIT = np.array([2, 10, 30, 100, 300, 1000])  # Nearer sizes could not be told apart by their errors.
_FEWEST_GROUPS = 5  # A tree must be able to end in about so many, or it could not even rank the rows.
_ROWS_TO_JUDGE, _TREES_TO_JUDGE = 3000, 60  # More would seldom choose another size.
_ROWS_TO_RANK = 20_000  # They place a budget's cut to within about half a point.
_TREES_TO_READ = 10  # Enough to show the size to split, and quick in the largest forest.


def _usual_rules(problem: Problem) -> Rules:
    n_features, rules = len(problem.features), Rules(exhaustive_levels=4, free_levels=4, level_cost=_LEVEL_COST)
    if not problem.amounts:
        return replace(rules, max_features=round(math.sqrt(n_features)))
    least = max(min(problem.n_rows // 6, _ROWS_IN_A_LEAF_OF_AMOUNTS), problem.smallest_private_leaf)
    return replace(rules, max_features=math.ceil(n_features / 2), min_leaf=least)


def _fit(task: Task) -> Fit:
    problem, options, progress = task.problem.in_own_order(), task.options, task.progress
    n_trees, rules = options.trees or USUAL_TREES, rules_for(problem, options, _usual_rules(problem))
    grower, response = problem.grower(task.threads, progress), for_search(problem).response()

    def member(index: int) -> tuple[Tree, Mask]:
        """A tree, and which of the first rows its resample left out."""
        progress.report("Growing the forest", index / n_trees)
        random = np.random.default_rng([options.seed, index])
        drawn = problem.resample(random)
        grown = grower.grow(response.portion(drawn), replace(rules, seed=int(random.integers(2**31))))
        resampled = replace(problem, weights=drawn * problem.sample.weights).part(grown.rows)
        tree = allowing_for_class_weights(measured(grown.tree, resampled, grown.leaves), resampled)
        # A small node's own variance could show that one row holds its whole total, so each is given the root's.
        tree = replace(tree, variance=np.repeat(tree.variance[:1], len(tree), axis=0))
        if index == 0:
            require_memory(2.0 * n_trees * (tree.nodes.nbytes + 2 * tree.value.nbytes), "A forest of this size")
        return tree, drawn[:_ROWS_TO_JUDGE] == 0

    members = parallel(member, range(min(n_trees, _TREES_TO_JUDGE)), task.threads)
    if _chooses_size_to_split(problem, options):
        rules = replace(rules, min_split=_best_size_to_split(members, problem, n_trees))
    trees = [tree.pruned(tree["rows"] < rules.min_split) for tree, _ in members]
    trees += [tree for tree, _ in parallel(member, range(len(trees), n_trees), task.threads)]
    kind = Forest if len(trees) > 1 else SingleTree
    return Fit(kind(problem.features, problem.targets, tuple(trees), options.algorithm))


def _chooses_size_to_split(problem: Problem, options: Options) -> bool:
    return options.min_split is None and options.min_leaf is None and not problem.counted


def _best_size_to_split(members: list[tuple[Tree, Mask]], problem: Problem, n_trees: int) -> int:
    """By the error on the rows that each tree never saw. Where signal is weak or a class rare, deep trees fit noise."""
    judged = problem.part(np.arange(len(members[0][1])))
    sums = np.zeros((len(_SIZES_TO_SPLIT), len(judged.rows), problem.width))
    squares, votes = np.zeros(sums.shape[:2]), np.zeros(len(judged.rows))
    for tree, is_unseen in members:
        nodes = route(tree, problem.columns, judged.rows[is_unseen], threads=1).leaves
        votes += is_unseen
        for step, size in enumerate(_SIZES_TO_SPLIT):
            while (is_below := (tree["rows"][tree.parent[nodes]] < size) & (nodes > 0)).any():
                nodes = np.where(is_below, tree.parent[nodes], nodes)
            errors = (tree.value[nodes] - judged.answers[is_unseen]) * problem.scale
            sums[step, is_unseen] += errors
            squares[step, is_unseen] += (errors**2).sum(axis=1)
    if not (is_judged := votes > 1).any():
        return 2
    votes, squares = votes[is_judged], squares[:, is_judged]
    # Only a few trees vote on each row. Products of two trees' errors give the error of infinitely many.
    of_many: Floats = ((sums[:, is_judged] ** 2).sum(axis=2) - squares) / (votes * (votes - 1))
    errors = (of_many + (squares / votes - of_many) / n_trees) @ judged.sample.weights[is_judged]
    is_offered = max(problem.n_rows / _FEWEST_GROUPS, 2) >= _SIZES_TO_SPLIT
    return int(_SIZES_TO_SPLIT[errors[is_offered].argmin()])


def _chosen(problem: Problem, options: Options, model: Predictor) -> dict[str, object]:
    """The size to split is not stored. It is read from the trees, as the largest on offer that they keep to."""
    rules = rules_for(problem, options, _usual_rules(problem))
    if _chooses_size_to_split(problem, options):
        trees = [tree for tree in model.trees[:_TREES_TO_READ] if len(tree) > 1]
        least = min((tree["rows"][~tree.is_leaf].min() for tree in trees), default=0)
        rules = replace(rules, min_split=int(_SIZES_TO_SPLIT[least >= _SIZES_TO_SPLIT].max(initial=rules.min_split)))
    return limits_of(rules)


def _out_of_bag(problem: Problem, options: Options, model: Predictor) -> tuple[Problem, Floats]:
    """Each row is judged by the trees whose resamples left it out."""
    problem = problem.in_own_order()
    judged = problem.part(np.arange(min(len(problem.rows), _ROWS_TO_RANK)))
    sums, votes = np.zeros((len(judged.rows), problem.width)), np.zeros(len(judged.rows))
    for index, tree in enumerate(model.trees):
        is_unseen = problem.resample(np.random.default_rng([options.seed, index]))[:_ROWS_TO_RANK] == 0
        sums[is_unseen] += tree.value[route(tree, problem.columns, judged.rows[is_unseen]).leaves]
        votes += is_unseen
    if problem.counted or not votes.any():  # A row that stands for many is in nearly every resample.
        return problem, model.values(problem.columns, problem.rows)
    return judged.part(votes > 0), sums[votes > 0] / votes[votes > 0, None]


FOREST = Implementation(_fit, chosen=_chosen, as_if_new=_out_of_bag)
