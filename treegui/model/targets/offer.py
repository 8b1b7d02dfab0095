"""Whom to treat, given each group's effect, what an offer costs, what a result is worth, and any budget."""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import TINY, Floats
from treegui.base.words import percent
from treegui.model.stored.values import Json

NEAR_ENOUGH = 0.03  # So small a share of a budget is not worth another question, or a draw.
_ROUNDING = 1e-9  # Shares that add up to the budget fill it, though their floats may differ slightly.


@dataclass(frozen=True)
class Offer:
    cost: float | None = None  # Of treating one row.
    worth: float | None = None  # Of one more case of the outcome, or one more unit of the amount.
    budget: float | None = None  # The share of the rows that can be treated.

    @property
    def is_set(self) -> bool:
        return self != Offer()

    @property
    def is_in_money(self) -> bool:
        return self.cost is not None or self.worth is not None

    @property
    def direction(self) -> float:
        return -1.0 if (self.worth or 0) < 0 else 1.0

    def payoffs(self, effects: Floats) -> Floats:
        """What treating one row brings. Unless they are given, the worth is 1 and the cost 0."""
        return effects * (1.0 if self.worth is None else self.worth) - (self.cost or 0.0)

    def shares(self, effects: Floats, weights: Floats) -> Floats:
        """The share of each group to treat: those that pay, best first, until the budget is spent.

        Where no question has divided the last such group, the part of it that fits is to be drawn at random.
        """
        payoffs = self.payoffs(effects)
        if self.budget is None:
            return (payoffs > 0).astype(float)
        step = np.unique(-payoffs, return_inverse=True)[1]
        sizes = np.bincount(step, weights) / (weights.sum() or 1)
        fitting = np.clip((self.budget - (np.cumsum(sizes) - sizes)) / np.maximum(sizes, TINY), 0, 1)
        fitting = np.where(np.abs(fitting - fitting.round()) < _ROUNDING, fitting.round(), fitting)
        fitting[(fitting < 1) & (fitting * sizes <= NEAR_ENOUGH * self.budget)] = 0
        return np.where(payoffs > 0, fitting[step], 0.0)

    def to_document(self) -> Json:
        return {name: value for name, value in vars(self).items() if value is not None}


def action_text(share: float, is_leaf: bool) -> str:
    """For a group of which this share is treated."""
    if share in (0, 1):
        return "Treat" if share else "Do not treat"
    return f"Treat {percent(share)} at random" if is_leaf else "Treat some"
