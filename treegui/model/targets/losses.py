"""What boosting and a scorecard minimise: squared error for a number, and log loss for classes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats

_LEAST_SHARE, _LEAST_CURVATURE = 1e-9, 1e-6  # They keep logarithms and Newton steps finite.


@dataclass(frozen=True)
class Gradients:
    errors: Floats  # The answers less the predictions.
    curvature: Floats  # The loss's second derivative.


class Loss(ABC):
    """A row has a *score* for each column of `answers`, which holds the truth. Scores add up, and give predictions."""

    most_curvature: float
    is_quadratic = False  # Then one Newton step finds the minimum.

    def __init__(self, answers: Floats) -> None:
        self.answers = np.ascontiguousarray(answers)

    @abstractmethod
    def predictions(self, scores: Floats) -> Floats: ...

    @abstractmethod
    def scores_for(self, predictions: Floats) -> Floats: ...

    @abstractmethod
    def of_rows(self, scores: Floats) -> Floats: ...

    def curvature(self, predicted: Floats) -> Floats:
        return np.maximum(predicted * (1 - predicted), _LEAST_CURVATURE)

    def dispersion(self, mean_loss: float) -> float:
        """Twice a fall in the loss, divided by this, is a χ² statistic."""
        return 1.0

    def as_values(self, answers: Floats) -> Floats:
        """With a column for each of the target's values."""
        return answers

    def start(self, weights: Floats) -> Floats:
        """The scores that predict the weighted mean."""
        return self.scores_for(np.average(self.answers, axis=0, weights=weights))

    def gradients(self, predicted: Floats) -> Gradients:
        return Gradients(self.answers - predicted, self.curvature(predicted))


class SquaredError(Loss):
    most_curvature, is_quadratic = 1.0, True

    def predictions(self, scores: Floats) -> Floats:
        return scores

    def scores_for(self, predictions: Floats) -> Floats:
        return predictions

    def of_rows(self, scores: Floats) -> Floats:
        return np.asarray((self.answers[:, 0] - scores[:, 0]) ** 2 / 2)

    def curvature(self, predicted: Floats) -> Floats:
        return np.ones(predicted.shape)

    def dispersion(self, mean_loss: float) -> float:
        return 2 * mean_loss


class BinaryLogLoss(Loss):
    """The one score is the log-odds of the second class."""

    most_curvature = 0.25

    def predictions(self, scores: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh(scores / 2)

    def scores_for(self, predictions: Floats) -> Floats:
        return np.log(np.maximum(predictions, _LEAST_SHARE) / np.maximum(1 - predictions, _LEAST_SHARE))

    def of_rows(self, scores: Floats) -> Floats:
        return np.asarray(np.logaddexp(0, scores[:, 0]) - self.answers[:, 0] * scores[:, 0])

    def as_values(self, answers: Floats) -> Floats:
        return np.hstack([1 - answers, answers])


class LogLoss(Loss):
    """Each class has a score, and their softmax gives the chances."""

    most_curvature = 0.5

    def predictions(self, scores: Floats) -> Floats:
        odds = np.array(scores, order="F")  # NumPy is several times slower along many short rows.
        odds -= odds.max(axis=1, keepdims=True)
        np.exp(odds, out=odds)
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def scores_for(self, predictions: Floats) -> Floats:
        return np.log(np.maximum(predictions, _LEAST_SHARE))

    def of_rows(self, scores: Floats) -> Floats:
        scores = scores - scores.max(axis=1, keepdims=True)
        return np.asarray(np.log(np.exp(scores).sum(axis=1)) - (self.answers * scores).sum(axis=1))


class JointLoss(Loss):
    """The sum of several targets' losses, whose scores stand side by side."""

    def __init__(self, losses: Sequence[Loss]) -> None:
        super().__init__(np.hstack([loss.answers for loss in losses]))
        ends = np.cumsum([loss.answers.shape[1] for loss in losses]).tolist()
        self._parts = [(loss, slice(end - loss.answers.shape[1], end)) for loss, end in zip(losses, ends, strict=True)]
        self.most_curvature = max(loss.most_curvature for loss in losses)
        self.is_quadratic = all(loss.is_quadratic for loss in losses)

    def predictions(self, scores: Floats) -> Floats:
        return np.hstack([loss.predictions(scores[:, part]) for loss, part in self._parts])

    def scores_for(self, predictions: Floats) -> Floats:
        return np.hstack([loss.scores_for(predictions[part]) for loss, part in self._parts])

    def of_rows(self, scores: Floats) -> Floats:
        return np.sum([loss.of_rows(scores[:, part]) for loss, part in self._parts], axis=0)

    def curvature(self, predicted: Floats) -> Floats:
        return np.hstack([loss.curvature(predicted[:, part]) for loss, part in self._parts])


def newton_step(errors: Floats, curvature: Floats, ridge: float) -> Floats:
    """What a leaf adds to its rows' scores, given their weighted totals."""
    return errors / (curvature + ridge)
