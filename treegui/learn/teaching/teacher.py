"""The ensemble that teaches a guided tree: boosting, randomised trees, a plain tree and a linear model, blended."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.random import Generator

from treegui.base.arrays import TINY, Array, Floats, totals_by
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.learn.problem import Fold, Problem
from treegui.learn.teaching.synthetic_rows import coordinates
from treegui.model.routing import Router, block_of
from treegui.model.targets.losses import newton_step

# The more rows there are, the less a tree needs its teacher, and the more each of the teacher's trees costs. So they
# number about so many, divided by the rows.
_BOOSTED_TREE_ROWS, _FEWEST_ROUNDS, _MOST_ROUNDS = 32_000, 16, 50
_RANDOMISED_TREE_ROWS, _FEWEST_RANDOMISED, _MOST_RANDOMISED = 8000, 4, 12
_RATE_TIMES_ROUNDS, _HIGHEST_RATE, _SHARE_PER_ROUND, _RIDGE = 6.0, 0.3, 0.7, 2.0
_MOST_RANDOMISED_LEAVES, _PLAIN_LEAVES = 500, 16
_LINEAR_PENALTY, _LINEAR_STEPS = 3.0, 40


class RealRows:
    """A problem's rows, sorted once for many trees.

    Numbers are standardised, so that their units and origin make no difference.
    """

    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem, self.n_rows, self.features = problem, len(problem.rows), np.arange(len(problem.features))
        self.block = block_of(problem.columns, self.features, problem.rows)
        self.weights = np.ones(self.n_rows) if problem.learning_weights is None else problem.learning_weights
        self.grower = Grower(problem.features, list(self.block), None, [0] * len(self.block), 1, progress)
        self.loss = problem.loss(standardised=True)
        self.answers = self.loss.answers
        half = math.ceil(len(self.block) / 2)
        self.rules = Rules(max_features=half, exhaustive_levels=3, free_levels=3, tolerance=problem.tolerance)

    def mean(self, shares: Array) -> Floats:
        return np.average(self.answers, axis=0, weights=self.weights * shares)

    def tree(self, answers: Floats, shares: Array, rules: Rules, curvature: Floats | None = None) -> "_Member":
        """Its leaves hold the answers' means, or with a `curvature`, a Newton step."""
        weights = self.weights * shares
        grown = self.grower.grow(Response(answers, weights=weights), rules)
        totals = grown.totals(answers, weights)
        values: Floats
        if curvature is None:
            values = totals / np.maximum(grown.totals(np.ones((self.n_rows, 1)), weights), TINY)
        else:
            values = newton_step(totals, grown.totals(curvature, weights), _RIDGE)
        return _Member(Router(grown.tree, self.features), values, grown.merits)


@dataclass(frozen=True, eq=False)
class _Member:
    router: Router
    values: Floats
    merits: Floats  # Of each node's split.

    @cached_property
    def features(self) -> set[int]:
        return set(self.router.tree.used_features.tolist())

    def __call__(self, block: Floats) -> Floats:
        return self.values.take(self.router.route(block).leaves, axis=0)


def _seeded(rules: Rules, random: Generator) -> Rules:
    return replace(rules, seed=int(random.integers(2**31)))


@dataclass(frozen=True)
class Boosting:
    rounds: int
    rate: float
    leaves: int
    most_rows: float = math.inf  # That one round draws.


class BoostedTrees:
    """One tree a round serves every class and target."""

    def __init__(self, real: RealRows, shares: Array, random: Generator, plan: Boosting) -> None:
        self.start, self.rate = real.loss.start(real.weights * shares), plan.rate
        chance = min(_SHARE_PER_ROUND, plan.most_rows / np.count_nonzero(shares))
        self.members: list[_Member] = []
        rules = replace(real.rules, max_leaves=plan.leaves, min_leaf=int(np.clip(real.n_rows // 20, 1, 5)))
        scores = np.tile(self.start, (real.n_rows, 1))
        for _ in range(plan.rounds):
            gradients = real.loss.gradients(real.loss.predictions(scores))
            drawn = shares * (random.random(real.n_rows) < chance)
            if drawn.any():
                self.members.append(real.tree(gradients.errors, drawn, _seeded(rules, random), gradients.curvature))
                scores += plan.rate * self.members[-1](real.block)
        self.fitted = scores  # Of the real rows.

    def scores(self, block: Floats, using: int | None = None) -> Floats:
        """From all the trees, or from those alone that are `using` one feature."""
        total = np.zeros((block.shape[1], len(self.start)))
        for member in self.members:
            if using is None or using in member.features:
                total += member(block)
        return self.start + self.rate * total

    def merits(self, n_features: int) -> Floats:
        """What all the splits on each feature gained."""
        totals = np.zeros(n_features)
        for member in self.members:
            tree = member.router.tree
            totals += totals_by(tree["feature"][~tree.is_leaf], member.merits[~tree.is_leaf], n_features)
        return totals


class Teacher:
    """Answers for every row of `block`, which begins with the real ones."""

    def __init__(self, real: RealRows, block: Floats, seed: int, progress: Progress) -> None:
        self.real, self.block, self.seed, self.progress = real, block, seed, progress
        self.synthetic = np.ascontiguousarray(block[:, real.n_rows :])
        points = coordinates(real.problem.features, block, real.n_rows, by_rank=False)
        self.points = np.column_stack([points, np.ones(block.shape[1])])

    def opinions(self, folds: list[Fold], threads: int) -> tuple[list[Floats], float]:
        """For each fold, the answers of a teacher that never saw its test rows. Also its error on those rows.

        That is a share of the error of the last method, which always guesses the mean.
        """
        real, methods = self.real, (self._boosted, self._randomised, self._plain, self._linear, self._mean)

        def fit(job: int) -> Floats:
            method, fold = divmod(job, len(folds))
            # The first two methods take nearly all the time.
            self.progress.report("Training the teacher", 0.7 * min(job / (2 * len(folds)), 1))
            return methods[method](folds[fold].learnt, np.random.default_rng([self.seed, job]))

        found = parallel(fit, range(len(methods) * len(folds)), threads)
        by_fold = [np.array(found[fold :: len(folds)]) for fold in range(len(folds))]
        products = np.zeros((len(methods), len(methods)))
        for fold, opinions in zip(folds, by_fold, strict=True):
            tested = np.flatnonzero(fold.tested)
            errors = (opinions[:, tested] - real.answers[tested]) * np.sqrt(real.weights[tested, None])
            products += np.einsum("irk,jrk->ij", errors, errors)
        blend = _best_blend(products)
        error = float(blend @ products @ blend / (products[-1, -1] or 1))
        return [np.einsum("i,irk->rk", blend, opinions) for opinions in by_fold], error

    def _mean(self, shares: Array, _: Generator) -> Floats:
        return np.tile(self.real.mean(shares), (self.block.shape[1], 1))

    def _boosted(self, shares: Array, random: Generator) -> Floats:
        leaves = int(np.clip(math.sqrt(self.real.n_rows) / 2.5, 4, 32))
        rounds = int(np.clip(_BOOSTED_TREE_ROWS // self.real.n_rows, _FEWEST_ROUNDS, _MOST_ROUNDS))
        plan = Boosting(rounds=rounds, rate=min(_RATE_TIMES_ROUNDS / rounds, _HIGHEST_RATE), leaves=leaves)
        model = BoostedTrees(self.real, shares, random, plan)
        return self.real.loss.predictions(np.vstack([model.fitted, model.scores(self.synthetic)]))

    def _randomised(self, shares: Array, random: Generator) -> Floats:
        n_trees = int(np.clip(_RANDOMISED_TREE_ROWS // self.real.n_rows, _FEWEST_RANDOMISED, _MOST_RANDOMISED))
        rules = replace(self.real.rules, random_cuts=True, min_leaf=max(2, self.real.n_rows // _MOST_RANDOMISED_LEAVES))
        total = np.zeros((self.block.shape[1], self.real.answers.shape[1]))
        for _ in range(n_trees):
            total += self.real.tree(self.real.answers, shares, _seeded(rules, random))(self.block)
        return total / n_trees

    def _plain(self, shares: Array, _: Generator) -> Floats:
        """Where a sharp rule decides the target, this finds it, and the smoother methods would only blur it."""
        rules = replace(self.real.rules, max_features=len(self.block), max_leaves=_PLAIN_LEAVES, last_resort=True)
        return self.real.tree(self.real.answers, shares, rules)(self.block)

    def _linear(self, shares: Array, _: Generator) -> Floats:
        """Ridge or logistic regression, by accelerated steps under a fixed bound on the curvature."""
        real, weights = self.real, self.real.weights * shares
        start = real.loss.start(weights)
        points = self.points[: real.n_rows]
        penalty = np.diag(np.append(np.full(points.shape[1] - 1, _LINEAR_PENALTY), 1e-6))
        inverse = np.linalg.inv(real.loss.most_curvature * (points.T * weights) @ points + penalty)
        slopes = before = np.zeros((points.shape[1], len(start)))
        for step in range(1 if real.loss.is_quadratic else _LINEAR_STEPS):
            ahead, before = slopes + step / (step + 3) * (slopes - before), slopes
            errors = (real.answers - real.loss.predictions(start + points @ ahead)) * weights[:, None]
            slopes = ahead + inverse @ (points.T @ errors - penalty @ ahead)
        predicted = real.loss.predictions(start + self.points @ slopes)
        return np.asarray(np.clip(predicted, real.answers.min(axis=0), real.answers.max(axis=0)))


def _best_blend(products: Floats) -> Floats:
    """The shares, none negative and summing to 1, with the least squared error, given the errors' products."""
    size = len(products)
    products = products / (products.trace() or 1) + 1e-6 * np.eye(size)
    blends = []
    for used in (list(some) for count in range(1, size + 1) for some in combinations(range(size), count)):
        blend = np.zeros(size)
        blend[used] = np.linalg.solve(products[np.ix_(used, used)], np.ones(len(used)))
        blends.append(blend / blend.sum())
    return min((blend for blend in blends if blend.min() >= 0), key=lambda blend: float(blend @ products @ blend))
