"""Fitting the effects of all a scorecard's lines together, by Newton's method."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats
from treegui.learn.problem import Problem
from treegui.learn.significance import effective_weights
from treegui.model.targets.losses import Gradients, Loss, SquaredError

_MOST_STEPS, _MOST_HALVINGS = 60, 12  # Only so that a fit always ends. Most need a few steps.
# So large a share of the amounts lie further from their median than the cap. Where most rows are at the median, it is
# that share of all the rows, up to so many. With fewer, the best line is often one that holds the few largest amounts.
_SHARE_BEYOND_CAP, _ENOUGH_BEYOND_CAP = 0.02, 20
_LEAST_NOISE, _LEAST_RIDGE = 1e-12, 1e-7  # They keep an exact fit, and lines that are alike, from dividing by 0.
_SHARE_OF_STEP = 0.7  # Each class's step is found as if the others stood still, so all together would overshoot.
_LEAST_OF_SPAN = 0.5  # With less, the prior would hardly shrink a slope that few rows are on.


class CappedError(SquaredError):
    """Huber's loss: an error beyond the cap pulls no harder than one at it, so a few huge amounts decide nothing."""

    is_quadratic = False

    def __init__(self, answers: Floats, problem: Problem) -> None:
        weights = problem.sample.weights
        distances = np.abs(answers[:, 0] - _quantile(answers[:, 0], weights, 0.5))
        differs = distances > 0  # Most claims are 0, and the cap is for the others.
        n_beyond = min(_SHARE_BEYOND_CAP * problem.n_rows, _ENOUGH_BEYOND_CAP)
        beyond = np.clip(n_beyond / max(problem.sizes @ differs, 1), _SHARE_BEYOND_CAP, 0.5)
        self.cap = _quantile(distances[differs], weights[differs], 1 - beyond) if differs.any() else 1.0
        super().__init__(answers)

    def of_rows(self, scores: Floats) -> Floats:
        errors = np.abs(self.answers[:, 0] - scores[:, 0])
        capped = np.minimum(errors, self.cap)
        return np.asarray(capped * (errors - capped / 2))

    def gradients(self, predicted: Floats) -> Gradients:
        errors = self.answers - predicted
        pull = self.cap / np.maximum(np.abs(errors), self.cap)
        return Gradients(errors * pull, pull)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))


@dataclass(frozen=True)
class Prior:
    """Student's distribution, for a line's effect. With few degrees of freedom, a large one is hardly shrunk."""

    freedom: float
    usual: float  # In log-odds, or in the target's standard deviations.

    def ridge(self, effects: Floats) -> Floats:
        """The penalty on each square that pulls as the prior does at these effects. The constant has none."""
        return np.append(0, (self.freedom + 1) / (self.freedom * self.usual**2 + (effects[:, 1:] ** 2).mean(axis=0)))

    def penalty(self, effects: Floats) -> float:
        squares = (effects[:, 1:] ** 2).mean(axis=0) / (self.freedom * self.usual**2)
        return len(effects) * (self.freedom + 1) * float(np.log1p(squares).sum())


def slope_size(variance: float) -> float:
    """The share of a slope that the prior takes as one step, given its variance where it runs from 0 to 1.

    A step between equal halves is two standard deviations.
    """
    return max(2 * math.sqrt(variance), _LEAST_OF_SPAN)


@dataclass(frozen=True, eq=False)
class Regression:
    """`design` has a row for the constant, and then one for each line. Effects have a row for each of the totals."""

    loss: Loss
    design: Floats
    weights: Floats
    prior: Prior

    @classmethod
    def of(cls, problem: Problem, design: Floats, prior: Prior) -> "Regression":
        """Amounts are standardised. Weighting a whole class only moves the constant, so that is left out."""
        loss, weights = problem.loss(standardised=True), effective_weights(problem)
        if problem.amounts:
            return _AmountRegression(CappedError(loss.answers, problem), design, weights, prior)
        return cls(loss, design, weights, prior)

    def start(self) -> Floats:
        """The effects that predict the mean."""
        return np.pad(self.loss.start(self.weights)[:, None], ((0, 0), (0, len(self.design) - 1)))

    def scores(self, effects: Floats) -> Floats:
        """Each total's scores lie together in memory, which makes sums across the totals several times as fast."""
        return (effects @ self.design).T

    def deviance(self, effects: Floats) -> float:
        return 2 * float(self.weights @ self.loss.of_rows(self.scores(effects)))

    def misfit(self, effects: Floats) -> float:
        """The deviance and the prior's penalty, in units of χ², apart from a constant."""
        return self.deviance(effects) + self.prior.penalty(effects)

    def variances(self, near: "Quadratic") -> Floats:
        """Of the effects, in units of the noise."""
        return np.diagonal(near.inverses, axis1=1, axis2=2)

    def approximation(self, effects: Floats) -> "Quadratic":
        gradients = self.loss.gradients(self.loss.predictions(self.scores(effects)))
        errors, curvature = gradients.errors.T * self.weights, gradients.curvature.T * self.weights
        n_rows = self.weights.sum()
        variance = float(np.vdot(errors, gradients.errors.T)) / max(n_rows - len(self.design), n_rows / 2)
        noise = max(self.loss.dispersion(variance / 2), _LEAST_NOISE)
        ridge = self.prior.ridge(effects) * noise  # So that an exact effect is not shrunk.
        scaled = (self.design * root for root in np.sqrt(curvature))  # A product with its own transpose is faster.
        inverses = np.linalg.inv(np.array([terms @ terms.T for terms in scaled]) + np.diag(ridge + _LEAST_RIDGE))
        return Quadratic(errors, curvature, inverses, ridge, noise)

    def fitted(self, effects: Floats, tolerance: float) -> tuple[Floats, "Quadratic"]:
        """From these effects, until a step would lower the misfit by no more than the `tolerance`."""
        misfit = self.misfit(effects)
        for _ in range(_MOST_STEPS):
            near = self.approximation(effects)
            pull = near.errors @ self.design.T - near.ridge * effects
            step = times(near.inverses, pull)
            if len(effects) > 1:
                step *= _SHARE_OF_STEP
                step -= (step + effects).mean(axis=0)  # Only the differences between classes count.
            if np.vdot(step, pull) <= tolerance * near.noise:
                break
            for _ in range(_MOST_HALVINGS):
                if (lower := self.misfit(effects + step)) < misfit:
                    break
                step /= 2
            else:
                break
            effects, misfit = effects + step, lower
        return effects, near


class _AmountRegression(Regression):
    """The noise of amounts is not known beforehand, and may differ from row to row."""

    def deviance(self, effects: Floats) -> float:
        n_rows = float(self.weights.sum())
        return n_rows * math.log(super().deviance(effects) / n_rows + _LEAST_NOISE)

    def variances(self, near: "Quadratic") -> Floats:
        """By White's estimate too, as the errors may be widest just where a line lies."""
        pulls = near.inverses[0] @ self.design
        leverage = (pulls * self.design).sum(axis=0) * near.curvature[0] / self.weights.clip(1)
        by_row = pulls * near.errors[0] / (1 - leverage)  # A row that the fit runs through hides its own error.
        return np.asarray(np.maximum(super().variances(near), by_row**2 @ (1 / self.weights) / near.noise))


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The loss near some effects. Arrays have an entry for each total, and the terms between totals are ignored."""

    errors: Floats  # Of each row, times its weight.
    curvature: Floats  # Of each row, times its weight.
    inverses: Floats  # Of the Hessians.
    ridge: Floats  # See `Prior.ridge`.
    noise: float  # A fall in the deviance, divided by this, is a χ² statistic. It is 1 for classes.


def without_effect(effects: Floats, inverses: Floats, place: int) -> tuple[Floats, Floats]:
    """By the quadratic, the effects and the inverse Hessians once the effect at this place is held at 0."""
    moves = inverses[:, place] / inverses[:, place, place, None]
    return effects - moves * effects[:, place, None], inverses - moves[:, :, None] * inverses[:, None, place]


def times(matrices: Floats, vectors: Floats) -> Floats:
    """Each total's matrix times its vector."""
    return np.asarray((matrices @ vectors[:, :, None])[:, :, 0])
