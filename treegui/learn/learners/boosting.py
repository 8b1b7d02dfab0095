"""Gradient boosting: each small tree takes a Newton step on what the others still get wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice

import numpy as np

from treegui.base.arrays import Array, Floats, Integers, totals_by
from treegui.base.threads import parallel
from treegui.learn.engine.grower import Grower, Response, Rules
from treegui.learn.figures import constrained
from treegui.learn.fit import Fit, rules_for
from treegui.learn.learners.learner import Implementation, Task, limits_of
from treegui.learn.options import Options
from treegui.learn.problem import Fold, Problem
from treegui.model.kinds import Boosting
from treegui.model.predictor import Predictor
from treegui.model.routing import Router, block_of, spans
from treegui.model.targets.losses import Gradients, newton_step
from treegui.model.tree import Tree

USUAL_ROUNDS = 500
_MANY_ROWS = 20_000
_FEWEST_ROWS_TO_STOP_EARLY, _FEWEST_ROWS_TO_SAMPLE = 40, 20
_ROWS_PER_ROUND = 0.7
_ROWS_IN_A_PART, _MOST_PARTS = 9000, 5
_MORE_ROUNDS_ON_ALL_ROWS = 1.15  # More rows bear more rounds than the part that was used to stop.


@dataclass(frozen=True)
class _Settings:
    rate: float
    folds: int  # One of them is set aside, to say when to stop.
    patience: int  # Rounds without improvement before stopping.
    abreast: int  # Rounds that find their splits side by side, where a sample is too small to busy several threads.


_SMALL = _Settings(rate=0.05, folds=5, patience=25, abreast=1)
_LARGE = _Settings(rate=0.15, folds=10, patience=10, abreast=2)


def _usual_rules(problem: Problem) -> Rules:
    n_rows, n_features = len(problem.rows), len(problem.features)
    rules = Rules(ridge=1.0, exhaustive_levels=4, free_levels=4)
    if n_rows > _MANY_ROWS:
        return replace(
            rules, max_leaves=int(max(24, math.sqrt(n_rows) / 12)), min_leaf=max(20, problem.smallest_private_leaf)
        )
    return replace(
        rules,
        max_leaves=int(max(math.sqrt(n_rows) / 3, 6)),
        max_features=math.ceil(n_features / (3 if n_features > 6 else 1.5)),
        min_leaf=1 if problem.counted else max(min(n_rows // 30, 8), problem.smallest_private_leaf),
    )


def _fit(task: Task) -> Fit:
    booster = _Booster(replace(task, problem=task.problem.in_own_order()))
    problem, most = booster.problem, task.options.trees or USUAL_ROUNDS
    rounds: list[list[Tree]] = []
    if len(problem.rows) >= _FEWEST_ROWS_TO_STOP_EARLY:
        for fold in problem.folds(booster.settings.folds, task.options.seed)[:1]:
            rounds = booster.until_no_better(fold, most)
            most = min(most, math.ceil(_MORE_ROUNDS_ON_ALL_ROWS * len(rounds)))
    if not (rounds and booster.settings is _LARGE):  # Few rows are too precious to spend on stopping alone.
        rounds = []
        for trees, _ in islice(booster.rounds(np.ones(len(problem.rows), bool)), most):
            task.progress.report("Boosting on all training rows", len(rounds) / most)
            rounds.append(trees)
    members = tuple(tree for trees in rounds for tree in trees)
    return Fit(Boosting(problem.features, problem.targets, members, task.options.algorithm, booster.real_base()))


@dataclass(frozen=True)
class _Sample:
    grower: Grower
    places: Integers
    drawn: Array | float  # Which of those rows to use.


class _Booster:
    """A tree's splits come from a sample of the rows, and its values from all that are learnt from."""

    def __init__(self, task: Task) -> None:
        problem = self.problem = task.problem
        self.task, self.loss = task, problem.loss()
        self.rules = rules_for(problem, task.options, _usual_rules(problem))
        self.settings = _LARGE if len(problem.rows) > _MANY_ROWS else _SMALL
        self.weights = np.ones(len(problem.rows)) if problem.learning_weights is None else problem.learning_weights
        self.features = np.arange(len(problem.features))
        self.blocks = [
            block_of(problem.columns, self.features, problem.rows[span]) for span in spans(len(problem.rows), 1)
        ]
        self.base = self.loss.start(self.weights)
        self.random = np.random.default_rng(self.rules.seed)

    def real_base(self) -> tuple[float, ...]:
        """Taking the class weights back out leaves the probabilities of the real rows."""
        return tuple(self.loss.start(self.problem.sample.weights).tolist())

    def until_no_better(self, fold: Fold, most: int) -> list[list[Tree]]:
        """The rounds up to the one that does best on the fold's test rows."""
        tested = np.flatnonzero(fold.tested)
        weights = self.weights[tested] * fold.tested[tested]
        rounds: list[list[Tree]] = []
        least_error, best = np.inf, 0
        for trees, predicted in self.rounds(fold.learnt):
            rounds.append(trees)
            self.task.progress.report("Boosting", len(rounds) / most)
            error = (((predicted[tested] - self.loss.answers[tested]) ** 2).sum(axis=1) * weights).sum()
            if error < least_error:
                least_error, best = error, len(rounds)
            if len(rounds) >= min(most, best + self.settings.patience):
                break
        return rounds[:best]

    def rounds(self, shares: Array) -> Iterator[tuple[list[Tree], Floats]]:
        """Endless rounds on these shares of the rows: each one's trees, and what is predicted for all rows after it."""
        scores = np.tile(self.base, (len(self.weights), 1))
        sizes, weights = shares * self.problem.sizes, shares * self.weights
        samples, predicted = self._samples(np.flatnonzero(shares)), self.loss.predictions(scores)
        shapes: list[tuple[Tree, Integers]] = []
        while True:
            gradients = self.loss.gradients(predicted)
            shapes = shapes or self._shapes(list(islice(samples, self.settings.abreast)), gradients, weights)
            trees = []
            for output in range(scores.shape[1]):
                tree, leaves = shapes.pop(0)
                by_row = sizes, weights * gradients.curvature[:, output], weights * gradients.errors[:, output]
                rows, curvature, errors = (tree.sum_up(totals_by(leaves, values, len(tree))) for values in by_row)
                value = self.settings.rate * newton_step(errors, curvature, self.rules.ridge)[:, None]
                tree = replace(tree.having(rows=rows, weight=curvature), mean=value, value=value)
                trees.append(constrained(tree, self.problem.directions))
                scores[:, output] += trees[-1].value[:, 0].take(leaves)
            predicted = self.loss.predictions(scores)
            yield trees, predicted

    def _samples(self, places: Integers) -> Iterator[_Sample]:
        """Many rows are dealt once into parts that take turns. Few are drawn afresh for each round."""
        n_parts = int(np.clip(len(places) // _ROWS_IN_A_PART, 1, _MOST_PARTS)) if self.settings is _LARGE else 1
        parts = [places[first::n_parts] for first in range(n_parts)]
        growers = [self.problem.part(part).grower(self.task.threads, self.task.progress) for part in parts]
        for grower, part in cycle(zip(growers, parts, strict=True)):
            is_drawn = n_parts == 1 and len(part) > _FEWEST_ROWS_TO_SAMPLE and not self.problem.counted
            yield _Sample(grower, part, self.random.random(len(part)) < _ROWS_PER_ROUND if is_drawn else 1.0)

    def _shapes(self, samples: list[_Sample], gradients: Gradients, weights: Floats) -> list[tuple[Tree, Integers]]:
        """For each sample and output, a tree without its values, and the leaf of every row."""
        threads, abreast = self.task.threads, self.settings.abreast

        def grow(job: tuple[_Sample, int, int]) -> tuple[Tree, Integers]:
            sample, output, seed = job
            curvature = gradients.curvature[sample.places, output]
            steps = gradients.errors[sample.places, output] / curvature
            response = Response(steps[:, None], weights=weights[sample.places] * curvature * sample.drawn)
            tree = sample.grower.grow(response, replace(self.rules, seed=seed), max(threads // abreast, 1)).tree
            router = Router(tree, self.features)
            return tree, np.concatenate([router.route(block).leaves for block in self.blocks], dtype=np.int64)

        outputs = range(gradients.errors.shape[1])
        jobs = [(sample, output, int(self.random.integers(2**31))) for sample in samples for output in outputs]
        return parallel(grow, jobs, min(threads, abreast))


def _chosen(problem: Problem, options: Options, model: Predictor) -> dict[str, object]:
    """The option `trees` counts rounds, each of which has a tree for every score."""
    rounds = len(model.trees) // max(len(model.base), 1)
    return limits_of(rules_for(problem, options, _usual_rules(problem))) | {"trees": rounds}


BOOSTING = Implementation(_fit, chosen=_chosen)
