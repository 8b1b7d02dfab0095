"""Gradient boosting: each small tree takes a Newton step on what the others still get wrong."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, count, islice

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.base.compiled import kernel
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.learn.engine.binned import BinnedGrower
from treegui.learn.engine.grower import Response, Rules
from treegui.learn.figures import constrained
from treegui.learn.fit import Fit, rules_for
from treegui.learn.learners.learner import Implementation, Task, limits_of
from treegui.learn.options import Options
from treegui.learn.problem import Fold, Problem
from treegui.learn.teaching.recent import Recent, fingerprint
from treegui.model.kinds import Boosting
from treegui.model.predictor import Predictor
from treegui.model.routing import Router, block_of
from treegui.model.targets.losses import Gradients, newton_step
from treegui.model.tree import Tree

USUAL_ROUNDS = 500  # At most. It nearly always stops sooner.
_MANY_ROWS = 20_000  # Above this, exact splits and a second training take seconds, and add little.
_FEWEST_ROWS_TO_STOP_EARLY, _FEWEST_ROWS_TO_SAMPLE = 40, 20  # Fewer leave too little to test on, or to split.
_SHARE_DRAWN = 0.7  # Of the rows, to choose a tree's splits. With all of them, each tree would fit the same noise.
_MORE_ROUNDS_ON_ALL_ROWS = 1.15  # More rows bear more rounds than the part that was used to stop.
# On many rows, trees start small and grow. A weak signal is then used up before large trees can fit the noise, and a
# strong one still gets the large trees that its details need.
_FIRST_LEAVES, _STEPS_TO_FULL_SIZE = 4, 30
_ROWS_TO_RANK = 2000  # They place a budget's cut to within about a point.

Round = list[Tree]  # A tree for each score.
# Given each row's curvature and error, and a seed: a tree without values, and each row's leaf in it.
Search = Callable[[Floats, Floats, int], tuple[Tree, Integers]]

_recent: Recent[Floats] = Recent()


class _Booster(ABC):
    """A tree's splits come from a sample of the rows, and its values from all that are learnt from."""

    rate: float
    n_folds: int  # One of them is set aside, to say when to stop.
    patience: int  # Rounds without improvement before stopping.

    def __init__(self, task: Task) -> None:
        problem = self.problem = task.problem
        self.task, self.loss = task, problem.loss()
        usual = self._usual_rules()
        least = 1 if problem.counted else max(usual.min_leaf, problem.smallest_private_leaf)
        self.rules = rules_for(problem, task.options, replace(usual, min_leaf=least, free_levels=4))
        self.weights = problem.learning_weights_or_ones
        self.random = np.random.default_rng(self.rules.seed)

    @abstractmethod
    def _usual_rules(self) -> Rules: ...

    @abstractmethod
    def _searches(self, shares: Array) -> Iterator[list[Search]]:
        """Endlessly, the searches of the next round, or of the next few that are to correct the same errors."""

    @abstractmethod
    def trained(self, most: int) -> list[Round]:
        """At most so many rounds."""

    @abstractmethod
    def as_if_new(self, model: Predictor) -> tuple[Problem, Floats]:
        """Some of the rows that trained a model, and what it would say of them were they new."""

    @property
    def threads(self) -> int:
        return self.task.threads

    @cached_property
    def folds(self) -> list[Fold]:
        has_enough = len(self.problem.rows) >= _FEWEST_ROWS_TO_STOP_EARLY
        return self.problem.folds(self.n_folds, self.task.options.seed) if has_enough else []

    def model(self, rounds: list[Round]) -> Boosting:
        """Its base has no class weights, which leaves the probabilities of the real rows."""
        problem, base = self.problem, self.loss.start(self.problem.sample.weights)
        trees = tuple(chain.from_iterable(rounds))
        return Boosting(problem.features, problem.targets, trees, self.task.options.algorithm, tuple(base.tolist()))

    def _on_all_rows(self, n_rounds: int) -> list[Round]:
        rounds: list[Round] = []
        for trees, _ in islice(self._rounds(np.ones(len(self.problem.rows), bool)), n_rounds):
            self.task.progress.report("Boosting on all training rows", len(rounds) / n_rounds)
            rounds.append(trees)
        return rounds

    def _until_no_better(self, fold: Fold, most: int) -> list[Round]:
        """The rounds up to the one that does best on the fold's test rows."""
        tested = np.flatnonzero(fold.tested)
        answers, weights = self.loss.answers[tested], self.weights[tested] * fold.tested[tested]
        rounds: list[Round] = []
        least_error, best = np.inf, 0
        for trees, scores in self._rounds(fold.learnt):
            rounds.append(trees)
            self.task.progress.report("Boosting", len(rounds) / most)
            error = (weights @ (self.loss.predictions(scores.take(tested, axis=0)) - answers) ** 2).sum()
            if error < least_error:
                least_error, best = error, len(rounds)
            if len(rounds) >= min(most, best + self.patience):
                break
        return rounds[:best]

    def _rounds(self, shares: Array) -> Iterator[tuple[Round, Floats]]:
        """Endless rounds on these shares of the rows, with the scores of all rows after each."""
        scores = np.tile(self.loss.start(self.weights), (len(self.weights), 1))
        sizes, weights, outputs = shares * self.problem.sizes, shares * self.weights, range(scores.shape[1])

        def grow(gradients: Gradients, job: tuple[Search, int, int]) -> tuple[Tree, Floats]:
            """A tree, and what it adds to each row's score."""
            search, output, seed = job
            curvature, errors = weights * gradients.curvature[:, output], weights * gradients.errors[:, output]
            tree, leaves = search(curvature, errors, seed)
            sums = np.zeros((len(tree), 3))
            _add_to_leaves(sums, leaves, sizes, curvature, errors)
            rows, weight, total = tree.sum_up(sums).T
            value = self.rate * newton_step(total, weight, self.rules.ridge)[:, None]
            tree = replace(tree.having(rows=rows, weight=weight), mean=value, value=value)
            tree = constrained(tree, self.problem.directions)
            return tree, tree.value[:, 0].take(leaves)

        for searches in self._searches(shares):
            gradients = self.loss.gradients(self.loss.predictions(scores))
            jobs = [(search, output, int(self.random.integers(2**31))) for search in searches for output in outputs]
            found = parallel(partial(grow, gradients), jobs, self.threads)
            for first in range(0, len(found), len(outputs)):
                trees, changes = zip(*found[first : first + len(outputs)], strict=True)
                scores += np.transpose(changes)
                yield list(trees), scores


class _OnFewRows(_Booster):
    """Exact splits and small steps. The rows are too few to spend on stopping, so it trains again on them all."""

    rate, n_folds, patience = 0.05, 5, 25
    threads = 1  # Most of a small tree's time is Python's, which threads cannot share.

    def _usual_rules(self) -> Rules:
        n_rows, n_features = len(self.problem.rows), len(self.problem.features)
        return Rules(
            max_leaves=int(max(math.sqrt(n_rows) / 3, 6)),
            max_features=math.ceil(n_features / (3 if n_features > 6 else 1.5)),
            min_leaf=min(n_rows // 30, 8),
            ridge=1.0,
            exhaustive_levels=4,
        )

    def _searches(self, shares: Array) -> Iterator[list[Search]]:
        problem, learnt, features = self.problem, np.flatnonzero(shares), np.arange(len(self.problem.features))
        grower = problem.part(learnt).grower(self.task.threads, self.task.progress)
        block = block_of(problem.columns, features, problem.rows)

        def search(drawn: Array | float, curvature: Floats, errors: Floats, seed: int) -> tuple[Tree, Integers]:
            response = Response((errors[learnt] / curvature[learnt])[:, None], weights=curvature[learnt] * drawn)
            tree = grower.grow(response, replace(self.rules, seed=seed), self.task.threads).tree
            return tree, Router(tree, features).route(block).leaves

        is_sampled = len(learnt) > _FEWEST_ROWS_TO_SAMPLE and not problem.counted
        while True:
            yield [partial(search, self.random.random(len(learnt)) < _SHARE_DRAWN if is_sampled else 1.0)]

    def trained(self, most: int) -> list[Round]:
        if self.folds:
            most = min(most, math.ceil(_MORE_ROUNDS_ON_ALL_ROWS * len(self._until_no_better(self.folds[0], most))))
        return self._on_all_rows(most)

    def as_if_new(self, model: Predictor) -> tuple[Problem, Floats]:
        """Each of a few folds is judged by a like model that never saw it."""
        problem, n_rounds = self.problem, _count_rounds(model)
        folds = self.folds[: math.ceil(self.n_folds * _ROWS_TO_RANK / len(problem.rows))]
        if problem.counted or not folds:  # A row that stands for many is in every fold.
            return problem, model.values(problem.columns, problem.rows)

        def values_of(fold: Fold) -> Floats:
            rounds = [trees for trees, _ in islice(self._rounds(fold.learnt), n_rounds)]
            return self.model(rounds).values(problem.columns, problem.rows[fold.tested])

        key = fingerprint(problem), problem.directions, self.rules, n_rounds
        judged = problem.part(np.concatenate([np.flatnonzero(fold.tested) for fold in folds]))
        return judged, _recent.get(key, lambda: np.concatenate([values_of(fold) for fold in folds]))


class _OnManyRows(_Booster):
    """Splits between bins, and larger steps. Rounds are grown two at a time, so that two threads can work."""

    rate, n_folds, patience = 0.2, 10, 10

    def _usual_rules(self) -> Rules:
        # With steps this large, a strong ridge is what keeps small leaves from fitting noise.
        # A larger smallest leaf would give one prediction to all the highest values of a skewed column.
        return Rules(max_leaves=int(math.sqrt(len(self.problem.rows)) / 5), min_leaf=5, ridge=10.0, level_cost=0.5)

    def _searches(self, shares: Array) -> Iterator[list[Search]]:
        grower = BinnedGrower(self.problem.grower(self.threads, self.task.progress), self.threads)
        learnt, others = (np.flatnonzero(rows).astype(np.uint32) for rows in (shares > 0, shares == 0))
        n_drawn = round(_SHARE_DRAWN * len(learnt))

        def search(first: int, rules: Rules, curvature: Floats, errors: Floats, seed: int) -> tuple[Tree, Integers]:
            """The rows come shuffled, so those from any `first` one on are a random sample."""
            rows = np.concatenate([learnt[first:], learnt[:first], others])
            return grower.grow(curvature, errors, rows, n_drawn, replace(rules, seed=seed))

        half = len(learnt) // 2  # Two samples that begin so far apart differ most.
        most_leaves = self.rules.max_leaves
        for leaves in count(_FIRST_LEAVES, max(most_leaves // _STEPS_TO_FULL_SIZE, 2)):
            rules = replace(self.rules, max_leaves=min(leaves, most_leaves))
            first = int(self.random.integers(half + 1))
            yield [partial(search, first, rules), partial(search, first + half, rules)]

    def trained(self, most: int) -> list[Round]:
        return self._until_no_better(self.folds[0], most) if self.folds else self._on_all_rows(most)

    def as_if_new(self, model: Predictor) -> tuple[Problem, Floats]:
        """The rows that said when to stop were never learnt from."""
        judged = self.problem.portion(self.folds[0].tested) if self.folds else self.problem
        return judged, model.values(judged.columns, judged.rows)


@kernel
def _add_to_leaves(sums: Floats, leaves: Integers, sizes: Floats, curvature: Floats, errors: Floats) -> None:
    """One pass, where three calls of `np.bincount` would take a fifth of a large tree's time."""
    for row, leaf in enumerate(leaves):
        sums[leaf, 0] += sizes[row]
        sums[leaf, 1] += curvature[row]
        sums[leaf, 2] += errors[row]


def _booster(task: Task) -> _Booster:
    return (_OnManyRows if len(task.problem.rows) > _MANY_ROWS else _OnFewRows)(task)


def _count_rounds(model: Predictor) -> int:
    return len(model.trees) // max(len(model.base), 1)


def _fit(task: Task) -> Fit:
    booster = _booster(replace(task, problem=task.problem.in_own_order()))
    return Fit(booster.model(booster.trained(task.options.trees or USUAL_ROUNDS)))


def _chosen(problem: Problem, options: Options, model: Predictor) -> dict[str, object]:
    """The option `trees` counts rounds."""
    return limits_of(_booster(Task(problem, options, Progress())).rules) | {"trees": _count_rounds(model)}


def _as_if_new(problem: Problem, options: Options, model: Predictor) -> tuple[Problem, Floats]:
    return _booster(Task(problem.in_own_order(), options, Progress())).as_if_new(model)


BOOSTING = Implementation(_fit, chosen=_chosen, as_if_new=_as_if_new)
