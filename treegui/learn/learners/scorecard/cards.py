"""A scorecard during the search: its terms, their effects, and what one term more or less would do to the fit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from treegui.base.arrays import TINY, Floats
from treegui.learn.learners.scorecard.factors import BinnedColumn, Factor
from treegui.learn.learners.scorecard.regression import Quadratic, Regression, times, without_effect
from treegui.model.lines import Slope

Term = tuple[Factor, ...]  # One factor, or a step and the factor that stands inside it.

_PENALTY = 2.0  # On the square of a new term's effect, so that a term of a few rows does not seem to gain much.
_CLOSE_ENOUGH = 0.3  # In χ². It is well below any price, so a closer fit would seldom change a choice.


def values_of(term: Term) -> Floats:
    return term[0].values if len(term) == 1 else term[0].values * term[1].values


@dataclass(frozen=True, eq=False)
class Card:
    """The design begins with the constant and the user's own lines, and ends with the `terms`."""

    regression: Regression
    terms: tuple[Term, ...]
    effects: Floats  # For each total, and each row of the design.
    near: Quadratic

    @classmethod
    def fitted(cls, regression: Regression, terms: Sequence[Term], effects: Floats) -> "Card":
        """From these effects. The errors lose what the terms could explain, so that a copy of one gains nothing."""
        effects, near = regression.fitted(effects, _CLOSE_ENOUGH)
        step = times(near.inverses, near.errors @ regression.design.T)
        errors = near.errors - near.curvature * (step @ regression.design)
        return cls(regression, tuple(terms), effects, replace(near, errors=errors))

    def refitted(self) -> "Card":
        return Card.fitted(self.regression, self.terms, self.effects)

    def with_term(self, term: Term) -> "Card":
        values = values_of(term)
        crossed = (self.near.curvature * values) @ self.regression.design.T
        absorbed = times(self.near.inverses, crossed)
        left = np.maximum(self.near.curvature @ values**2 - (absorbed * crossed).sum(axis=1), 0)
        effect = (self.near.errors @ values / (left + _PENALTY * self.near.noise))[:, None]
        regression = replace(self.regression, design=np.vstack([self.regression.design, values]))
        return Card.fitted(regression, (*self.terms, term), np.hstack([self.effects - absorbed * effect, effect]))

    def without(self, term: Term) -> "Card":
        """By the quadratic alone, without fitting again."""
        place, design, near = self.n_given + self.terms.index(term), self.regression.design, self.near
        effects, inverses = without_effect(self.effects, near.inverses, place)
        errors = near.errors - near.curvature * ((effects - self.effects) @ design)
        others = np.arange(len(design)) != place
        return Card(
            replace(self.regression, design=design[others]),
            tuple(other for other in self.terms if other != term),
            effects[:, others],
            replace(near, errors=errors, inverses=inverses[:, others][:, :, others]),
        )

    def steps_on(self, column: BinnedColumn) -> list[Factor]:
        """Those that stand inside no other."""
        return [one for one, *more in self.terms if one.column is column and not (more or one.slope)]

    def slopes_on(self, column: BinnedColumn) -> list[Slope]:
        """Those that stand inside no step."""
        return [one.slope for one, *more in self.terms if one.column is column and one.slope and not more]

    @property
    def n_given(self) -> int:
        return self.effects.shape[1] - len(self.terms)

    @cached_property
    def misfit(self) -> float:
        return self.regression.misfit(self.effects)

    def _chi_squared(self, by_total: Floats) -> Floats:
        return np.asarray(by_total.sum(axis=0) / self.near.noise)

    def losses(self) -> tuple[Floats, Floats]:
        """For each term, the χ² that it adds to the others, and the terms' first effects were it dropped."""
        terms = slice(self.n_given, None)
        gains = self._chi_squared(self.effects**2 / self.regression.variances(self.near))
        moves = self.near.inverses[0] / np.diagonal(self.near.inverses[0])[:, None]  # Of the other effects, with each.
        return gains[terms], (self.effects[0] - moves * self.effects[0, :, None])[terms, terms]

    def gains(self, errors: Floats, curvature: Floats, crossed: Floats) -> tuple[Floats, Floats]:
        """For each new term, the χ² that it would add, and the terms' first effects then, with its own last.

        The arguments are sums over the rows: of errors times the term, of curvature times its square, and of
        curvature times the term times each row of the design.
        """
        absorbed = crossed @ self.near.inverses
        left = np.maximum(curvature - np.einsum("ktp,ktp->kt", absorbed, crossed), 1e-9 * curvature + TINY)
        effects = errors / (left + _PENALTY * self.near.noise)
        others = (self.effects[0] - absorbed[0] * effects[0, :, None])[:, self.n_given :]
        return self._chi_squared(errors * effects), np.column_stack([others, effects[0]])

    def gains_of(self, values: Floats) -> tuple[Floats, Floats]:
        """As `gains`, from each new term's values."""
        crossed = np.array([(values * curvature) @ self.regression.design.T for curvature in self.near.curvature])
        return self.gains(self.near.errors @ values.T, self.near.curvature @ (values**2).T, crossed)

    def rough_gains(self, errors: Floats, curvature: Floats) -> Floats:
        """As if no other effect moved."""
        return self._chi_squared(errors**2 / (np.maximum(curvature, 0) + _PENALTY * self.near.noise))
