"""The option `payoffs`, which names classes, and the matrix that a model keeps."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.base.words import find_name
from treegui.model.decision_rule import Payoffs
from treegui.model.targets import Target
from treegui.table.categories import label_text, plain_label

NamedPayoffs = Mapping[str, Mapping[str, float]]
LARGEST_PAYOFF = 1e100  # Totals of their squares, which intervals need, are still floats.


def checked_payoffs(given: Any) -> NamedPayoffs | None:
    """With the classes as text. None if nothing is at stake."""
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
