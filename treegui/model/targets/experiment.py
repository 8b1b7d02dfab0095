"""A target that is the effect of a treatment, and whom to treat, given its cost, its worth and any budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from treegui.base.arrays import TINY, Array, Floats
from treegui.base.words import fold, percent, shortened
from treegui.model.stored.values import Json, filled, optional_finite, require
from treegui.model.targets.difference import LONGEST_SIDE, DifferenceTarget
from treegui.model.tree import Tree

NEAR_ENOUGH = 0.03  # So small a share of a budget is not worth another question, or a draw.
_ROUNDING = 1e-9  # Shares that add up to the budget fill it, though their floats may differ slightly.
_BARE_ANSWERS = ("yes", "no", "true", "false")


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


def _action_text(share: float, is_leaf: bool) -> str:
    """For a group of which this share is treated."""
    if share in (0, 1):
        return "Treat" if share else "Do not treat"
    return f"Treat {percent(share)} at random" if is_leaf else "Treat some"


@dataclass(frozen=True, kw_only=True)
class Experiment(DifferenceTarget):
    """The baseline is the control group. A node predicts the effect that can be expected in new rows."""

    compare_as = "experiment"
    why_no_errors = "No row shows its own effect, so there is no error to measure row by row. See the Qini curve."

    offer: Offer = field(default_factory=Offer)
    unlike: tuple[str, ...] = ()  # The columns that predict who was treated. With any, a difference is no cause.
    is_uneven: bool = False  # Whether the effect differs between rows by more than chance.

    @property
    def direction(self) -> float:
        return self.offer.direction

    @property
    def side_labels(self) -> tuple[str, str]:
        """Values such as 0 and 1 say nothing without their column."""
        baseline, versus = self.side_names
        if len(versus) > 1 and any(map(str.isalpha, versus)) and fold(versus) not in _BARE_ANSWERS:
            return self.side_names
        column = shortened(self.compared.title, LONGEST_SIDE // 2)
        return f"{column} = {baseline}", f"{column} = {versus}"

    def treated_shares(self, tree: Tree) -> Floats:
        """The share of each node's rows that the offer goes to."""
        shares = np.zeros(len(tree))
        shares[tree.leaves] = self.offer.shares(tree.value[tree.leaves, 0], tree["weight"][tree.leaves])
        below = tree.sum_up(shares * tree["weight"]) / np.maximum(tree["weight"], TINY)
        return np.where(tree.is_leaf, shares, below.round(12))

    @property
    def budget(self) -> float | None:
        return self.offer.budget

    @property
    def has_actions(self) -> bool:
        return self.offer.is_set

    def node_actions(self, tree: Tree, choices: Array) -> list[str]:
        return list(map(_action_text, self.treated_shares(tree).tolist(), tree.is_leaf.tolist()))

    def merit(self, values: Floats, amounts: Floats | None = None) -> Floats:
        return self.direction * values[:, 0]

    def require_decision_rule(self) -> None:
        pass

    def with_rule(self, options: Mapping[str, Any]) -> Self:
        offer = Offer(**{name: options.get(name) for name in vars(self.offer)})
        return replace(self, offer=offer, currency=options.get("currency"))

    @property
    def rule_options(self) -> dict[str, Any]:
        return dict(vars(self.offer))

    def to_document(self) -> Json:
        about = super().to_document()["comparison"]
        return {"comparison": about | filled(unlike=list(self.unlike), uneven=self.is_uneven, **vars(self.offer))}

    def with_document(self, about: Json) -> Self:
        offer = Offer(**{name: optional_finite(about, name) for name in vars(self.offer)})
        require(0 <= (offer.budget or 0) <= 1, "its budget is not a share of rows")
        unlike = tuple(map(str, about.get("unlike", ())))
        return replace(self, offer=offer, unlike=unlike, is_uneven=bool(about.get("uneven")))
