"""Payoffs in each of their forms: by the names of classes, as a matrix, and as amounts earned and lost."""

import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.model.deciding.rule import Payoffs
from treegui.model.targets import Target
from treegui.table.categories import label_text, plain_label

NamedPayoffs = Mapping[str, Mapping[str, float]]
LARGEST_PAYOFF = 1e100  # Totals of their squares, which intervals need, are still floats.


def checked_payoffs(given: Any) -> NamedPayoffs | None:
    """With the classes as text. None if every amount is 0."""
    if not isinstance(given, Mapping) or not all(isinstance(amounts, Mapping) for amounts in given.values()):
        raise TreeguiError(f"payoffs must be like {{'predicted': {{'actual': amount}}}}, not {given!r}.")
    named: dict[str, dict[str, float]] = {}
    for predicted, amounts in given.items():
        for actual, amount in amounts.items():
            is_number = isinstance(amount, numbers.Real) and not isinstance(amount, bool)
            if not is_number or math.isnan(amount) or abs(float(amount)) > LARGEST_PAYOFF:
                raise TreeguiError(f"The payoff of {predicted!r} for {actual!r} must be an amount, not {amount!r}.")
            named.setdefault(_text(predicted), {})[_text(actual)] = float(amount)
    return named if any(amount for amounts in named.values() for amount in amounts.values()) else None


def _text(label: Any) -> str:
    return label_text(plain_label(label))


def place_of_class(label: Any, target: Target) -> int:
    return target.class_names.index(find_name(_text(label), target.class_names, f"class of {target.name!r}"))


def payoff_matrix(named: NamedPayoffs | None, target: Target) -> Payoffs:
    if not named:
        return ()
    matrix = np.zeros((target.width, target.width))
    for predicted, amounts in named.items():
        for actual, amount in amounts.items():
            matrix[place_of_class(predicted, target), place_of_class(actual, target)] = amount
    return tuple(map(tuple, matrix.tolist()))


def named_payoffs(matrix: Payoffs, target: Target) -> NamedPayoffs | None:
    names, named = target.class_names, {}
    for predicted, amounts in enumerate(matrix):
        if any(amounts):
            named[names[predicted]] = {names[actual]: amount for actual, amount in enumerate(amounts) if amount}
    return named or None


@dataclass(frozen=True, kw_only=True)
class TwoClassPayoffs:
    """The matrix in the terms of a business."""

    label: int  # Rows that are predicted to be of this class are approved, mailed or called.
    earned: float = 0.0  # By one that really is.
    lost: float = 0.0  # By one that is not.
    cost: float = 0.0  # Of acting on a row, whichever it is.
    missed: float = 0.0  # Lost by one that really is, and is left alone.

    @property
    def payoffs(self) -> Payoffs:
        matrix, other = [[0.0, 0.0], [0.0, 0.0]], 1 - self.label
        matrix[self.label][self.label] += self.earned - self.cost
        matrix[self.label][other] -= self.lost + self.cost
        matrix[other][self.label] -= self.missed
        return tuple(map(tuple, matrix))


def two_class_payoffs(target: Target) -> TwoClassPayoffs | None:
    """None if the target's payoffs cannot be put in these terms. A cost is by now part of the other amounts."""
    rule = target.decision
    if not target.is_binary:
        return None
    label = rule.class_acted_on(target.outcome)
    if not rule.payoffs:
        return TwoClassPayoffs(label=label)
    for acted_on, other in ((label, 1 - label), (1 - label, label)):
        acting, not_acting = rule.payoffs[acted_on], rule.payoffs[other]
        if not not_acting[other]:
            return TwoClassPayoffs(
                label=acted_on, earned=acting[acted_on], lost=-acting[other], missed=-not_acting[acted_on]
            )
    return None


def break_even(target: Target) -> tuple[int, float] | None:
    """For two classes: the class acted on, and the chance of it above which that pays. None if there is none."""
    rule = target.decision
    if not target.is_binary or not rule.payoffs:
        return None
    label = rule.class_acted_on(target.outcome)
    gains = np.subtract(rule.payoffs[label], rule.payoffs[1 - label])
    if_right, if_wrong = gains[label], -gains[1 - label]
    return (label, float(if_wrong / (if_right + if_wrong))) if if_right > 0 and if_wrong > 0 else None


def cutoff_in_force(target: Target) -> float | None:
    """The chance of the outcome at which the prediction turns to it. None where no single chance decides."""
    rule = target.decision
    if rule.budget is not None or not target.can_decide:
        return None
    if rule.payoffs:
        if (found := break_even(target)) is None:
            return None
        label, chance = found
        return chance if label == target.outcome else 1 - chance
    if rule.cutoff is not None or not target.is_binary:
        return rule.cutoff
    weights = rule.class_weights or (1.0, 1.0)
    return weights[1 - target.outcome] / sum(weights)
