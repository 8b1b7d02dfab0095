"""The ensemble that teaches a guided tree: boosting, randomised trees, a plain tree and a linear model, blended."""

import math
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np
from numpy.random import Generator

from treegui.base.arrays import Array, Floats
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.engine.grower import Grower, Response, Rules, weighted_totals
from treegui.learn.problem import Fold, Problem
from treegui.learn.teaching.synthetic_rows import coordinates
from treegui.model.routing import Router, block_of
from treegui.model.targets.losses import newton_step

# The more rows there are, the less a tree needs its teacher, and the more each of the teacher's trees costs. So the
# trees number about the first figure divided by the rows, within the other two.
_BOOSTED_TREE_ROWS, _FEWEST_ROUNDS, _MOST_ROUNDS = 32_000, 16, 50
_RANDOMISED_TREE_ROWS, _FEWEST_RANDOMISED, _MOST_RANDOMISED = 8000, 4, 12
_RATE_TIMES_ROUNDS, _HIGHEST_RATE = 6.0, 0.3  # Fewer rounds need larger steps, but very large steps fit noise.
_SHARE_PER_ROUND = 0.7  # Of the rows. With all of them, each tree would fit the same noise.
_RIDGE = 2.0  # Without it, a small leaf of one class would take an enormous step.
_MOST_RANDOMISED_LEAVES = 500  # More cost time, and a small tree cannot copy such detail.
_PLAIN_LEAVES = 16  # As many as the guided tree usually has.
_LINEAR_PENALTY = 3.0  # On standardised columns. It keeps the slopes of rare categories small.
_LINEAR_STEPS = 40  # A blend needs only a rough fit.


@dataclass(frozen=True)
class Boosting:
    rounds: int
    rate: float
    leaves: int
    most_rows: float = math.inf  # That one round draws.


class RealRows:
    """A problem's rows, sorted once for many trees. Numbers are standardised, so that their units make no difference.

    Its models learn from `shares` of the rows, and answer for all the rows of a `block` that begins with these.
    """

    def __init__(self, problem: Problem, progress: Progress) -> None:
        self.problem, self.n_rows, self.features = problem, len(problem.rows), np.arange(len(problem.features))
        self.block = block_of(problem.columns, self.features, problem.rows)
        self.weights = problem.learning_weights_or_ones
        self.grower = Grower(problem.features, list(self.block), None, [0] * len(self.block), 1, progress)
        self.loss = problem.loss(standardised=True)
        self.answers = self.loss.answers
        half = math.ceil(len(self.block) / 2)
        self.rules = Rules(max_features=half, exhaustive_levels=3, free_levels=3, tolerance=problem.tolerance)

    def mean(self, shares: Array) -> Floats:
        return np.average(self.answers, axis=0, weights=self.weights * shares)

    def by_tree(self, block: Floats, shares: Array, rules: Rules) -> Floats:
        response = Response(self.answers, weights=self.weights * shares)
        grown = self.grower.grow(response, rules)
        means = response.means(grown.tree, grown.rows, grown.leaves, self.weights[grown.rows] * shares[grown.rows])[1]
        return means.take(Router(grown.tree, self.features).route(block).leaves, axis=0)

    def by_boosting(self, block: Floats, shares: Array, random: Generator, plan: Boosting) -> tuple[Floats, Floats]:
        """Also the merit of all the splits on each feature. One tree a round serves every class and target."""
        chance = min(_SHARE_PER_ROUND, plan.most_rows / np.count_nonzero(shares))
        rules = replace(self.rules, max_leaves=plan.leaves, min_leaf=int(np.clip(self.n_rows // 20, 1, 5)))
        scores = np.tile(self.loss.start(self.weights * shares), (block.shape[1], 1))
        merits = np.zeros(len(self.features))
        for _ in range(plan.rounds):
            gradients = self.loss.gradients(self.loss.predictions(scores[: self.n_rows]))
            weights = self.weights * shares * (random.random(self.n_rows) < chance)
            if weights.any():
                grown = self.grower.grow(Response(gradients.errors, weights=weights), _seeded(rules, random))
                leaves = Router(grown.tree, self.features).route(block).leaves.astype(np.int64)
                totals = partial(weighted_totals, leaves[: self.n_rows], weights, n_groups=len(grown.tree))
                steps = newton_step(totals(gradients.errors), totals(gradients.curvature), _RIDGE)
                scores += (plan.rate * steps).take(leaves, axis=0)
                merits += grown.merits()
        return self.loss.predictions(scores), merits


def _seeded(rules: Rules, random: Generator) -> Rules:
    return replace(rules, seed=int(random.integers(2**31)))


class Teacher:
    """Answers for every row of `block`, which begins with the real ones."""

    def __init__(self, real: RealRows, block: Floats, seed: int, progress: Progress) -> None:
        self.real, self.block, self.seed, self.progress = real, block, seed, progress
        points = coordinates(real.problem.features, block, real.n_rows, by_rank=False)
        self.points = np.column_stack([points, np.ones(block.shape[1])])

    def answers(self, folds: list[Fold], threads: int) -> tuple[list[Floats], float]:
        """For each fold, the answers of a teacher that never saw its test rows. Also its error on those rows.

        The error is a share of that of the last method, which always predicts the mean.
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
        for fold, answers in zip(folds, by_fold, strict=True):
            tested = np.flatnonzero(fold.tested)
            errors = (answers[:, tested] - real.answers[tested]) * np.sqrt(real.weights[tested, None])
            products += np.einsum("irk,jrk->ij", errors, errors)
        blend = _best_blend(products)
        error = float(blend @ products @ blend / (products[-1, -1] or 1))
        return [np.einsum("i,irk->rk", blend, answers) for answers in by_fold], error

    def _mean(self, shares: Array, _: Generator) -> Floats:
        return np.tile(self.real.mean(shares), (self.block.shape[1], 1))

    def _boosted(self, shares: Array, random: Generator) -> Floats:
        leaves = int(np.clip(math.sqrt(self.real.n_rows) / 2.5, 4, 32))
        rounds = int(np.clip(_BOOSTED_TREE_ROWS // self.real.n_rows, _FEWEST_ROUNDS, _MOST_ROUNDS))
        plan = Boosting(rounds=rounds, rate=min(_RATE_TIMES_ROUNDS / rounds, _HIGHEST_RATE), leaves=leaves)
        return self.real.by_boosting(self.block, shares, random, plan)[0]

    def _randomised(self, shares: Array, random: Generator) -> Floats:
        n_trees = int(np.clip(_RANDOMISED_TREE_ROWS // self.real.n_rows, _FEWEST_RANDOMISED, _MOST_RANDOMISED))
        rules = replace(self.real.rules, random_cuts=True, min_leaf=max(2, self.real.n_rows // _MOST_RANDOMISED_LEAVES))
        return np.asarray(
            sum(self.real.by_tree(self.block, shares, _seeded(rules, random)) for _ in range(n_trees)) / n_trees
        )

    def _plain(self, shares: Array, _: Generator) -> Floats:
        """Where a sharp rule decides the target, this finds it, and the smoother methods would only blur it."""
        rules = replace(self.real.rules, max_features=len(self.block), max_leaves=_PLAIN_LEAVES, last_resort=True)
        return self.real.by_tree(self.block, shares, rules)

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
