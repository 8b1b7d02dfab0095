"""Gradient boosting: each small tree takes a Newton step on what the others still get wrong."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.progress import Progress
from treegui.base.threads import all_cores
from treegui.learn.figures import constrained
from treegui.learn.fit import Fit, rules_for
from treegui.learn.grower import Grower, Lesson, Rules
from treegui.learn.options import Options
from treegui.learn.problem import Problem
from treegui.tree.predictor import Predictor, from_scores
from treegui.tree.routing import Router, block_of
from treegui.tree.tree import Tree

USUAL_ROUNDS = 500
_PATIENCE = 25
_MANY_ROWS = 20_000
_FEWEST_ROWS_TO_STOP_EARLY = 40


def fit_boosting(problem: Problem, options: Options, progress: Progress) -> Fit:
    threads, most, n_rows = options.threads or all_cores(), options.trees or USUAL_ROUNDS, len(problem.rows)
    problem = problem.in_own_order()
    rules = rules_for(
        problem,
        options,
        max_leaves=int(np.clip(math.sqrt(n_rows) / 3, 6, 63)),
        max_features=math.ceil(len(problem.features) / (3 if len(problem.features) > 6 else 1.5)),
        min_leaf=int(np.clip(n_rows // 30, 1, 8)),
        ridge=1.0,
        exhaustive_levels=4,
        free_levels=4,
    )
    booster = _Booster(problem, problem.grower(threads, progress), rules, threads)
    folds = (
        problem.folds(10 if n_rows > _MANY_ROWS else 5, options.seed) if n_rows >= _FEWEST_ROWS_TO_STOP_EARLY else []
    )
    rounds: list[list[Tree]] = []
    if folds:
        learn_from, test_on = folds[0]
        least, best = np.inf, 0
        for trees, scores in booster.rounds(learn_from):
            rounds.append(trees)
            progress.report("Boosting", len(rounds) / most)
            if (loss := booster.loss(scores, test_on)) < least:
                least, best = loss, len(rounds)
            if len(rounds) >= min(most, best + _PATIENCE):
                break
        rounds, most = rounds[:best], min(most, math.ceil(1.15 * best))
    if n_rows <= _MANY_ROWS or not folds:  # Few rows are too precious to spend on stopping alone.
        rounds = []
        for done, (trees, _) in zip(range(most), booster.rounds(np.arange(n_rows)), strict=False):
            progress.report("Boosting on all training rows", done / most)
            rounds.append(trees)
    trees = [tree for one in rounds for tree in one]
    return Fit(Predictor(problem.features, problem.targets, tuple(trees), "boosting", booster.real_base()))


class _Booster:
    def __init__(self, problem: Problem, grower: Grower, rules: Rules, threads: int) -> None:
        self.problem, self.grower, self.rules, self.threads = problem, grower, rules, threads
        self.target, n_rows = problem.targets[0], len(problem.rows)
        self.weights = np.ones(n_rows) if problem.learning_weights is None else problem.learning_weights
        self.scored = slice(1, 2) if self.target.width == 2 else slice(None)
        self.rate, self.share = (0.15, 0.5) if n_rows > _MANY_ROWS else (0.05, 0.7)
        self.features = np.arange(len(problem.features))
        self.block = block_of(problem.columns, self.features, problem.rows)
        mean = np.average(problem.answers, axis=0, weights=self.weights)
        self.base = self._relative(np.log(np.maximum(mean, 1e-9))) if self.target.classes else mean

    def _relative(self, logs: Floats) -> Floats:
        return logs[1:] - logs[0] if self.target.width == 2 else logs

    def real_base(self) -> tuple[float, ...]:
        """Taking the class weights back out leaves the probabilities of the real rows."""
        shift = self._relative(np.log(self.target.class_weights)) if self.target.class_weights else 0
        return tuple((self.base - shift).tolist())

    def loss(self, scores: Floats, places: Integers) -> float:
        errors = from_scores(scores[places], self.target) - self.problem.answers[places]
        return float(((errors**2).sum(axis=1) * self.weights[places]).sum())

    def rounds(self, places: Integers) -> Iterator[tuple[list[Tree], Floats]]:
        """Endless rounds on these rows: each one's trees, and the scores of all rows after it."""
        random = np.random.default_rng(self.rules.seed)
        scores = np.tile(self.base, (len(self.weights), 1))
        while True:
            predicted = from_scores(scores, self.target)[:, self.scored]
            curvature = np.maximum(predicted * (1 - predicted), 1e-6) if self.target.classes else np.ones_like(scores)
            steps = (self.problem.answers[:, self.scored] - predicted) / curvature
            drawn = places[random.random(len(places)) < self.share] if len(places) > 20 else places
            weights = np.zeros(len(scores))
            weights[drawn] = self.weights[drawn]
            trees = []
            for output in range(scores.shape[1]):
                tree = self._tree(steps[:, output], weights * curvature[:, output], int(random.integers(2**31)))
                scores[:, output] += tree.value[:, 0].take(Router(tree, self.features).route(self.block).leaves)
                trees.append(tree)
            yield trees, scores

    def _tree(self, steps: Floats, weights: Floats, seed: int) -> Tree:
        grown = self.grower.grow(Lesson(steps[:, None], 0, weights), replace(self.rules, seed=seed), self.threads)
        tree, own = grown.tree, weights[grown.rows]
        sums = [np.bincount(grown.leaves, values, len(tree)) for values in (None, own, own * steps[grown.rows])]
        rows, weight, total = tree.sum_up(np.column_stack(sums)).T
        value = (self.rate * total / (weight + self.rules.ridge))[:, None]
        tree = replace(tree.having(rows=rows, weight=weight), mean=value, value=value)
        return constrained(tree, self.problem.directions)
