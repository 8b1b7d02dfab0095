"""The loss that boosting descends: log loss for classes and squared error for numbers."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats
from treegui.learn.problem import Problem

_LEAST_SHARE, _LEAST_CURVATURE = 1e-9, 1e-6  # They keep logarithms and Newton steps finite.


@dataclass(frozen=True)
class Gradients:
    errors: Floats  # The answers less the predictions.
    curvature: Floats  # The loss's second derivative.


class Loss:
    """A row has a *score* for each number and each class, or a single one for the second of two classes.

    `answers` has the truth in the same columns.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.is_binary = problem.labels is not None and problem.width == 2
        self.columns = slice(1, 2) if self.is_binary else slice(None)  # Of the problem's outputs.
        is_class = np.array([bool(target.classes) for target in problem.targets for _ in range(target.width)])
        self.is_class = is_class[self.columns]
        self.answers = np.ascontiguousarray(problem.answers[:, self.columns])

    def predictions(self, scores: Floats) -> Floats:
        targets, outputs = self._problem.targets, self._problem.outputs
        if len(targets) == 1:
            return targets[0].from_scores(scores)[:, self.columns]
        values = scores.copy()
        for target, part in zip(targets, outputs, strict=True):
            if target.classes:
                odds = np.exp(scores[:, part] - scores[:, part].max(axis=1, keepdims=True))
                values[:, part] = odds / odds.sum(axis=1, keepdims=True)
        return values

    def start(self, weights: Floats, answers: Floats | None = None) -> Floats:
        """The scores that predict the weighted mean."""
        mean = np.average(self.answers if answers is None else answers, axis=0, weights=weights)
        odds = np.maximum(mean, _LEAST_SHARE)
        if self.is_binary:
            odds /= np.maximum(1 - mean, _LEAST_SHARE)
        return np.where(self.is_class, np.log(odds), mean)

    def gradients(self, predicted: Floats, answers: Floats | None = None) -> Gradients:
        curvature = np.where(self.is_class, np.maximum(predicted * (1 - predicted), _LEAST_CURVATURE), 1.0)
        return Gradients((self.answers if answers is None else answers) - predicted, curvature)

    def of_rows(self, scores: Floats, answers: Floats) -> Floats:
        """Each row's loss, where there is one target."""
        if self.is_binary:
            return np.asarray(np.logaddexp(0, scores[:, 0]) - answers[:, 0] * scores[:, 0])
        if not self.is_class.any():
            return np.asarray((answers[:, 0] - scores[:, 0]) ** 2 / 2)
        scores = scores - scores.max(axis=1, keepdims=True)
        return np.asarray(np.log(np.exp(scores).sum(axis=1)) - (answers * scores).sum(axis=1))


def newton_step(errors: Floats, curvature: Floats, ridge: float) -> Floats:
    """What a leaf adds to its rows' scores, given their weighted totals."""
    return errors / (curvature + ridge)
