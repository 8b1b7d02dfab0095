"""Fitting the effects of all a scorecard's lines together, by Newton's method."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats
from treegui.learn.problem import Problem
from treegui.model.targets.losses import Gradients, Loss, SquaredError

_MOST_HALVINGS = 8
_SAFE_STEP = 0.2  # In log-odds. The loss is so nearly quadratic within it that a step needs no check.
_WITHIN_CAP = 0.98  # The share of amounts that lie within the cap of their median.
_LEAST_NOISE = 1e-12
_SHARE_OF_STEP = 0.7


class CappedError(SquaredError):
    """Huber's loss: an error beyond the cap pulls no harder than one at it, so a few huge amounts decide nothing."""

    is_quadratic = False

    def __init__(self, answers: Floats, weights: Floats) -> None:
        distances = np.abs(answers[:, 0] - _quantile(answers[:, 0], weights, 0.5))
        differs = distances > 0  # Most claims are 0, and the cap is for the others.
        self.cap = _quantile(distances[differs], weights[differs], _WITHIN_CAP) if differs.any() else 1.0
        super().__init__(answers)

    def of_rows(self, scores: Floats, answers: Floats) -> Floats:
        errors = np.abs(answers[:, 0] - scores[:, 0])
        capped = np.minimum(errors, self.cap)
        return np.asarray(capped * (errors - capped / 2))

    def gradients(self, predicted: Floats, answers: Floats | None = None) -> Gradients:
        errors = self.answers - predicted
        pull = self.cap / np.maximum(np.abs(errors), self.cap)
        return Gradients(errors * pull, pull)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


def loss_for(problem: Problem) -> Loss:
    """Amounts are standardised."""
    loss = problem.loss(standardised=True)
    return CappedError(loss.answers, problem.sample.weights) if problem.amounts else loss


@dataclass(frozen=True, eq=False)
class Regression:
    """`design` has a row for the constant, and then one for each line. Effects have a row for each of the totals."""

    loss: Loss
    design: Floats
    weights: Floats

    def scores(self, effects: Floats) -> Floats:
        """Each total's lie together in memory, which makes sums across the totals several times as fast."""
        return (effects @ self.design).T

    def deviance(self, effects: Floats) -> float:
        return 2 * float(self.weights @ self.loss.of_rows(self.scores(effects), self.loss.answers))

    def derivatives(self, effects: Floats) -> tuple[Floats, Floats]:
        """For each total and row, the weighted error and curvature."""
        gradients = self.loss.gradients(self.loss.predictions(self.scores(effects)))
        return gradients.errors.T * self.weights, gradients.curvature.T * self.weights

    def noise(self, errors: Floats) -> float:
        """A fall in the deviance, divided by this, is a χ² statistic. It is 1 for classes."""
        freedom = max(self.weights.sum() - len(self.design), self.weights.sum() / 2)
        return max(self.loss.dispersion(float((errors**2 / self.weights).sum()) / freedom / 2), _LEAST_NOISE)

    def inverses(self, curvature: Floats, ridge: Floats) -> Floats:
        """Of each total's Hessian. The terms between totals are ignored."""
        scaled = (self.design * root for root in np.sqrt(curvature))  # Its own transpose takes half the time.
        return np.linalg.inv(np.array([terms @ terms.T for terms in scaled]) + np.diag(ridge + _LEAST_NOISE))

    def improved(self, effects: Floats, penalty: Floats) -> Floats:
        """After one step. The `penalty` on each line's square goes with the noise, so exact effects are not shrunk."""
        errors, curvature = self.derivatives(effects)
        ridge = penalty * self.noise(errors)
        step = times(self.inverses(curvature, ridge), errors @ self.design.T - ridge * effects)
        if len(effects) > 1:  # Each class's step, taken alone, would overshoot.
            step = (step - (step + effects).mean(axis=0) * (ridge > 0)) * _SHARE_OF_STEP
        if np.abs(step).max() > _SAFE_STEP:
            before = self.deviance(effects) + (ridge * effects**2).sum()
            for _ in range(_MOST_HALVINGS):
                if self.deviance(effects + step) + (ridge * (effects + step) ** 2).sum() <= before:
                    break
                step /= 2
        return np.asarray(effects + step)


def times(matrices: Floats, vectors: Floats) -> Floats:
    """Each total's matrix times its vector."""
    return np.asarray((matrices @ vectors[:, :, None])[:, :, 0])
