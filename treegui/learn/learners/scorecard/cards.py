"""A scorecard during the search: its terms, their effects, and what one term more or less would do to the fit."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegui.base.arrays import TINY, Floats
from treegui.learn.learners.scorecard.factors import Column, Factor
from treegui.learn.learners.scorecard.regression import Regression, times
from treegui.model.lines import Slope

Term = tuple[Factor, ...]  # One factor, or a step and the factor that stands inside it.

_PENALTY = 2.0  # On the square of a new term's effect.
_CLOSE_ENOUGH = 0.3


def values_of(term: Term) -> Floats:
    return term[0].values if len(term) == 1 else term[0].values * term[1].values


def _question(term: Term) -> set[Hashable]:
    return {factor.question for factor in term}


@dataclass(frozen=True, eq=False)
class Card:
    """Near its effects, the loss is taken as a quadratic. Arrays have a row for each total.

    The design begins with the constant and the user's own lines, and ends with the `terms`.
    """

    regression: Regression
    terms: tuple[Term, ...]
    effects: Floats
    errors: Floats
    curvature: Floats
    inverses: Floats
    noise: float

    @classmethod
    def fitted(cls, regression: Regression, terms: Sequence[Term], effects: Floats) -> "Card":
        """From these effects. The errors lose what the terms could explain, so that a copy of one gains nothing."""
        effects, near = regression.fitted(effects, _CLOSE_ENOUGH)
        step = times(near.inverses, near.errors @ regression.design.T)
        errors = near.errors - near.curvature * (step @ regression.design)
        return cls(regression, tuple(terms), effects, errors, near.curvature, near.inverses, near.noise)

    def refitted(self) -> "Card":
        return Card.fitted(self.regression, self.terms, self.effects)

    def with_term(self, term: Term) -> "Card":
        values = values_of(term)
        crossed = (self.curvature * values) @ self.regression.design.T
        absorbed = times(self.inverses, crossed)
        left = np.maximum(self.curvature @ values**2 - (absorbed * crossed).sum(axis=1), 0)
        effect = (self.errors @ values / (left + _PENALTY * self.noise))[:, None]
        regression = replace(self.regression, design=np.vstack([self.regression.design, values]))
        return Card.fitted(regression, (*self.terms, term), np.hstack([self.effects - absorbed * effect, effect]))

    def without(self, term: Term) -> "Card":
        """By the quadratic alone."""
        place, design = self.n_given + self.terms.index(term), self.regression.design
        others, shares = np.arange(len(design)) != place, self._shares[:, place]
        step = -shares * self.effects[:, place, None]
        inverses = self.inverses - shares[:, :, None] * self.inverses[:, None, place]
        return replace(
            self,
            regression=replace(self.regression, design=design[others]),
            terms=tuple(other for other in self.terms if other != term),
            effects=(self.effects + step)[:, others],
            errors=self.errors - self.curvature * (step @ design),
            inverses=inverses[:, others][:, :, others],
        )

    def has(self, term: Term) -> bool:
        """A copy would add nothing but a way round the prior."""
        return any(_question(term) == _question(other) for other in self.terms)

    def steps_on(self, column: Column) -> list[Factor]:
        """Those that stand inside no other."""
        return [one for one, *more in self.terms if one.column is column and not (more or one.slope)]

    def slopes_on(self, column: Column) -> list[Slope]:
        """Those that stand inside no step."""
        return [one.slope for one, *more in self.terms if one.column is column and one.slope and not more]

    @property
    def n_given(self) -> int:
        return self.effects.shape[1] - len(self.terms)

    @cached_property
    def _shares(self) -> Floats:
        """For each effect, how far the others move with it."""
        return np.asarray(self.inverses / np.diagonal(self.inverses, axis1=1, axis2=2)[:, :, None])

    @cached_property
    def misfit(self) -> float:
        return self.regression.misfit(self.effects)

    def _chi_squared(self, by_total: Floats) -> Floats:
        return np.asarray(by_total.sum(axis=0) / self.noise)

    def losses(self) -> tuple[Floats, Floats]:
        """For each term, the χ² that it adds to the others, and the terms' first effects were it dropped."""
        terms = slice(self.n_given, None)
        variances = np.diagonal(self.inverses, axis1=1, axis2=2)
        if self.regression.has_amounts:  # Their errors may be widest just where a term lies, so White's estimate.
            pulls = self.inverses[0] @ self.regression.design
            leverage = (
                (pulls * self.regression.design).sum(axis=0) * self.curvature[0] / self.regression.weights.clip(1)
            )
            by_row = pulls * self.errors[0] / (1 - leverage)  # A row that the fit runs through hides its own error.
            variances = np.maximum(variances, by_row**2 @ (1 / self.regression.weights) / self.noise)
        gains = self._chi_squared(self.effects**2 / variances)
        return gains[terms], (self.effects[0] - self._shares[0] * self.effects[0, :, None])[terms, terms]

    def gains(self, errors: Floats, curvature: Floats, crossed: Floats) -> tuple[Floats, Floats]:
        """For each new term, the χ² that it would add, and the terms' first effects then, with its own last.

        The arguments are sums over the rows: of errors times the term, of curvature times its square, and of
        curvature times the term times each row of the design.
        """
        absorbed = crossed @ self.inverses
        left = np.maximum(curvature - np.einsum("ktp,ktp->kt", absorbed, crossed), 1e-9 * curvature + TINY)
        effects = errors / (left + _PENALTY * self.noise)
        others = (self.effects[0] - absorbed[0] * effects[0, :, None])[:, self.n_given :]
        return self._chi_squared(errors * effects), np.column_stack([others, effects[0]])

    def gains_of(self, values: Floats) -> tuple[Floats, Floats]:
        """As `gains`, from each new term's values."""
        crossed = np.array([(values * curvature) @ self.regression.design.T for curvature in self.curvature])
        return self.gains(self.errors @ values.T, self.curvature @ (values**2).T, crossed)

    def rough_gains(self, errors: Floats, curvature: Floats) -> Floats:
        """As if no other effect moved."""
        return self._chi_squared(errors**2 / (np.maximum(curvature, 0) + _PENALTY * self.noise))
