"""What a scorecard's questions are learnt from: binned rows, with synthetic ones where a teacher can help."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Array, Floats
from treegui.learn.engine.grower import Rules
from treegui.learn.figures import remeasured
from treegui.learn.learners.learner import Task
from treegui.learn.learners.scorecard.bins import Binning, Rows, binning
from treegui.learn.problem import Fold, Problem
from treegui.learn.rounding import rounded
from treegui.learn.significance import effective_weights
from treegui.learn.teaching.teacher import RealRows
from treegui.learn.teaching.training_sets import TaughtRows, synthetic_rows_affordable
from treegui.model.routing import route
from treegui.model.tree import Tree

_SYNTHETIC_ROWS, _SYNTHETIC_ROWS_WORTH = 6000, 1500  # Together they weigh as much as so many real ones.
_FEWEST_SYNTHETIC_ROWS, _SYNTHETIC_ROWS_IN_A_FOLD = 2500, 1500
_PLAIN_LEAVES = 24


def _rows_to_make(problem: Problem) -> int:
    """Each class adds as much to the search's time as the first two take."""
    return min(
        max(_SYNTHETIC_ROWS // problem.targets[0].n_scores, _FEWEST_SYNTHETIC_ROWS), synthetic_rows_affordable(problem)
    )


class TrainingRows:
    """`given` trees are the user's own, around which the rest is to be learnt."""

    def __init__(self, task: Task, folds: list[Fold], rules: Rules, is_taught: bool, given: Sequence[Tree]) -> None:
        problem, self.folds = task.problem, folds
        self._taught = TaughtRows(task, folds, _rows_to_make(problem)) if is_taught else None
        self._real = real = self._taught.real if self._taught else RealRows(problem, task.progress)
        block = self._taught.block if self._taught else real.block
        sharp_cuts = _sharp_cuts(task, real, rules)
        self.binnings: list[Binning] = [binning(problem, place, cuts) for place, cuts in enumerate(sharp_cuts)]
        self._bins = np.column_stack([column.bins(values) for column, values in zip(self.binnings, block, strict=True)])
        terms = [np.ones(block.shape[1])]
        for tree in given:
            leaves = route(tree, list(block), block.shape[1]).leaves
            terms += [leaves == leaf for leaf in tree.leaves[1:]]
        self._given = np.array(terms, float)

    @property
    def n_real_scores(self) -> int:
        """One for each real row, or for each row and class where there are more than two."""
        return self._real.answers.size

    def for_learning(self, fold: int | None = None) -> Rows:
        """The real rows come first. A fold's test rows are among them, with no weight."""
        real = self._real
        shares = np.ones(real.n_rows, bool) if fold is None else self.folds[fold].learnt
        if self._taught is None:
            return self._rows(real.answers, real.weights * shares, shares)
        weights = self._taught.weights(
            shares, _SYNTHETIC_ROWS_WORTH, None if fold is None else _SYNTHETIC_ROWS_IN_A_FOLD
        )
        return self._rows(self._taught.answers(fold)[: len(weights)], weights, shares)

    def as_evidence(self) -> Rows:
        """The real rows alone, weighing as much as they can prove."""
        real = self._real
        return self._rows(real.answers, effective_weights(real.problem), np.ones(real.n_rows, bool))

    def errors(self, scores: Floats, fold: int) -> Floats:
        """Each real row's weighted squared error, if the fold tests it."""
        real = self._real
        squares = ((real.loss.predictions(scores[: real.n_rows]) - real.answers) ** 2).sum(axis=1)
        return np.asarray(squares * real.weights * self.folds[fold].tested)

    def _rows(self, answers: Floats, weights: Floats, shares: Array) -> Rows:
        problem, n_rows = self._real.problem, len(weights)
        return Rows(
            bins=self._bins[:n_rows],
            answers=np.asfortranarray(answers),  # As the scores are.
            weights=weights,
            sizes=np.pad(problem.sizes * shares, (0, n_rows - len(shares))),
            given=self._given[:, :n_rows],
            loss=self._real.loss,
            is_nominal=np.array([column.level_bins is not None for column in self.binnings]),
            directions=np.array(problem.directions),
        )


def _sharp_cuts(task: Task, real: RealRows, rules: Rules) -> list[list[float]]:
    """For each feature, the thresholds of a plain tree, made round."""
    problem = replace(task.problem, directions=())
    plain = replace(real.rules, max_features=len(problem.features), max_leaves=_PLAIN_LEAVES, min_leaf=rules.min_leaf)
    tree, _ = remeasured(real.grower.grow(problem.response(), plain).tree, problem)
    nowhere = np.zeros(len(tree), bool)
    tree, _ = rounded(tree, problem, nowhere, nowhere, rules.min_leaf, task.progress)
    cuts: list[list[float]] = [[] for _ in problem.features]
    for node in np.flatnonzero(~tree.is_leaf & ~tree["by_category"]).tolist():
        cuts[tree["feature"][node]] += tree.split(node).keys
    return cuts
