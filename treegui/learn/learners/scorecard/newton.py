"""Fitting all of a scorecard's values together, by Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats
from treegui.model.targets.losses import Loss

_MOST_HALVINGS = 6
_SAFE_STEP = 0.3  # In log-odds. The loss is so nearly quadratic within it that a step needs no check.


@dataclass(frozen=True, eq=False)
class Regression:
    """Scores are `design @ coefficients`, with a column of coefficients for each of the loss's outputs."""

    loss: Loss
    design: Floats
    answers: Floats
    weights: Floats

    def scores(self, coefficients: Floats) -> Floats:
        """Each output's lie together in memory, which makes sums across the outputs several times as fast."""
        return (coefficients.T @ self.design.T).T

    def deviance(self, coefficients: Floats) -> float:
        return float(self.weights @ self.loss.of_rows(self.scores(coefficients), self.answers))

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """For each output, the gradient and the Hessian. Those between outputs are ignored."""
        gradients = self.loss.gradients(self.loss.predictions(self.scores(coefficients)), self.answers)
        slopes = (gradients.errors * self.weights[:, None]).T @ self.design
        roots = np.sqrt(gradients.curvature * self.weights[:, None]).T
        scaled = (self.design.T * root for root in roots)  # A matrix times its own transpose takes half the time.
        return slopes, np.array([terms @ terms.T for terms in scaled])

    def fitted(self, start: Floats, ridge: Callable[[Floats], Floats], steps: int, tolerance: float) -> Floats:
        """`ridge` gives each coefficient's penalty, which may depend on its size."""
        coefficients = start
        for _ in range(steps):
            penalty = ridge(coefficients)
            slopes, hessians = self.derivatives(coefficients)
            hessians += penalty.T[:, :, None] * np.eye(len(start))
            step = np.linalg.solve(hessians, (slopes - (penalty * coefficients).T)[:, :, None])[:, :, 0].T
            if np.abs(step).max() > _SAFE_STEP and not self.loss.is_quadratic:
                step = self._shortened(step, coefficients, penalty)
            coefficients = coefficients + step
            if np.abs(step).max() < tolerance:
                break
        return coefficients

    def _shortened(self, step: Floats, coefficients: Floats, penalty: Floats) -> Floats:
        """Halved until it does no harm."""

        def cost(trial: Floats) -> float:
            return self.deviance(trial) + float((penalty * trial**2).sum()) / 2

        before = cost(coefficients)
        for _ in range(_MOST_HALVINGS):
            if cost(coefficients + step) <= before:
                break
            step = step / 2
        return step
