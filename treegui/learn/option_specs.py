"""What is declared of an option, and how a value that is given for it is checked."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any, Literal

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.learn.derived.choices import checked_formulas, checked_labels, checked_merges
from treegui.learn.first_splits import checked_first_splits
from treegui.learn.prepare.true_share import checked_shares
from treegui.model.deciding.actions import checked_actions, checked_ranges
from treegui.model.deciding.payoffs import checked_payoffs, class_text
from treegui.table.filters import TESTS, Filter, parse_filter

_NO_LIMIT = 2**30  # The grower holds counts in 32 bits.
_DIRECTIONS = {"up": 1, "down": -1, 1: 1, -1: -1}


class Affects(Flag):
    """What an option affects, and so when it is kept, reset or set aside."""

    METHOD = 0  # Only how one method learns.
    PROBLEM = auto()  # What is to be learnt, and from what. It holds for every method.
    TEST_ROWS = auto()  # Which rows are kept for testing.
    TARGET = auto()  # It was chosen for one target, and is set aside while another is predicted.
    CLASSES = auto()  # It names the target's classes or is about one of them, so it goes when they change.
    TASK = auto()  # Its meaning depends on the kind of target, so it goes when that changes.
    DECISION = auto()  # Only how probabilities become a class, so nothing is trained again.
    GROWTH = auto()  # It is the limit of the same name in the grower's `Rules`.


@dataclass(frozen=True)
class Spec:
    label: str
    type: Literal[
        "choice", "count", "number", "flag", "text", "column", "columns", "filters", "directions", "payoffs", "splits",
        "formulas", "merges", "labels", "shares", "scale", "value", "actions", "ranges",
    ]  # fmt: skip
    unset: str  # In words, what happens when the option is not given.
    help: str
    affects: Affects = Affects.METHOD
    # Its place among the window's settings. None for one that is set where it acts, such as in a column's menu.
    panel: Literal["main", "more"] | None = "more"
    choices: Mapping[str, str] = field(default_factory=dict)  # With their labels.
    low: float = 0
    high: float = _NO_LIMIT
    needs: str | None = None  # Another option, without which it has no meaning. It is reset when that changes.


def checked_value(name: str, spec: Spec, value: Any) -> Any:
    """The value in its one stored form."""
    if spec.type == "choice":
        if not isinstance(value, str) or value not in spec.choices:
            raise TreeguiError(f"{name} cannot be {value!r}. Choose from: {', '.join(spec.choices)}.")
        return value
    if spec.type in ("count", "number"):
        return _checked_number(name, spec, value)
    if spec.type == "flag":
        if not isinstance(value, bool | np.bool_ | int):
            raise TreeguiError(f"{name} must be True or False, not {value!r}.")
        return bool(value)
    if spec.type == "columns":
        return tuple(map(str, value if isinstance(value, Iterable) and not isinstance(value, str) else [value]))
    if spec.type == "directions":
        if not isinstance(value, Mapping) or not all(way in list(_DIRECTIONS) for way in value.values()):
            raise TreeguiError(f"{name} must give each column 1 (up) or -1 (down), not {value!r}.")
        return {str(column): _DIRECTIONS[way] for column, way in value.items()} or None
    return _CHECKS[spec.type](value) if spec.type in _CHECKS else class_text(value)


def _checked_number(name: str, spec: Spec, value: Any) -> float:
    is_count = spec.type == "count"
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_number and spec.low <= value <= spec.high and (not is_count or value == int(value))):
        limit = f"from {spec.low} to {spec.high:,}" if spec.high < _NO_LIMIT else f"of {spec.low} or more"
        limit = "that is finite" if spec.low == -math.inf else limit
        raise TreeguiError(f"{name} must be a {'whole number' if is_count else 'number'} {limit}, not {value!r}.")
    return int(value) if is_count else float(value)


def _checked_filters(value: Any) -> tuple[Filter, ...]:
    if isinstance(value, Mapping):
        value = [
            (name, "in" if isinstance(wanted, list | tuple | set) else "=", wanted) for name, wanted in value.items()
        ]
    single = not isinstance(value, list | tuple) or (len(value) > 1 and value[1] in (*TESTS, "=="))
    return tuple(map(parse_filter, [value] if single else value))


def _checked_scale(value: Any) -> tuple[float, float, float]:
    """From three numbers, or from text that holds them."""
    text = " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    try:
        total, odds, to_double = map(float, text.replace(",", " ").split())
    except ValueError:
        raise TreeguiError(f"points_scale must be three numbers, such as 600, 50, 20, and not {value!r}.") from None
    # Beyond these limits, whole points would be too coarse, or there would be too many totals to list.
    if not (abs(total) <= 5000 and 1e-3 <= odds <= 1e4 and 5 <= to_double <= 200):
        raise TreeguiError(
            "points_scale needs a total from −5,000 to 5,000, odds from 0.001 to 10,000, "
            "and from 5 to 200 points to double the odds."
        )
    return total, odds, to_double


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "filters": _checked_filters,
    "splits": checked_first_splits,
    "formulas": checked_formulas,
    "merges": checked_merges,
    "labels": checked_labels,
    "payoffs": checked_payoffs,
    "actions": checked_actions,
    "ranges": checked_ranges,
    "shares": checked_shares,
    "scale": _checked_scale,
}
