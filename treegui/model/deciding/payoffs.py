"""Payoffs in each of their forms: by the names of classes, as a matrix, and as amounts earned and lost."""

import math
import numbers
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError
from treegui.base.words import exact, find_name
from treegui.formula.syntax import Form, FormulaError, parse
from treegui.model.deciding.rule import DecisionRule, Payoffs
from treegui.table.categories import label_text, plain_label

if TYPE_CHECKING:
    from treegui.model.targets import Target

Amount = float | str  # A number, or a formula of columns.
NamedPayoffs = Mapping[str, Mapping[str, Amount]]
Cells = Mapping[tuple[int, int], Amount]  # By the places of the predicted and the actual class. None of them is 0.
LARGEST_PAYOFF = 1e100  # Totals of their squares, which intervals need, are still floats.


def checked_payoffs(given: Any) -> NamedPayoffs | None:
    """With the classes as text. None if every amount is 0."""
    if not isinstance(given, Mapping) or not all(isinstance(amounts, Mapping) for amounts in given.values()):
        raise TreeguiError(f"payoffs must be like {{'predicted': {{'actual': amount}}}}, not {given!r}.")
    named: dict[str, dict[str, Amount]] = {}
    for predicted, amounts in given.items():
        for actual, amount in amounts.items():
            try:
                named.setdefault(class_text(predicted), {})[class_text(actual)] = _checked_amount(amount)
            except TreeguiError as error:
                raise TreeguiError(
                    f"The payoff of {predicted!r} for {actual!r} must be an amount, or a formula such as "
                    f"'0.1 * [Amount]', not {amount!r}. {error}".strip()
                ) from None
    return named if any(amount for amounts in named.values() for amount in amounts.values()) else None


def _checked_amount(amount: Any) -> Amount:
    if isinstance(amount, str):
        with suppress(ValueError):
            amount = float(amount)
    if isinstance(amount, str):
        if not any(part.form is Form.COLUMN for part in parse(amount).walk()):
            raise TreeguiError("A formula must name a column, in square brackets.")
        return amount.strip().removeprefix("=").strip()
    is_number = isinstance(amount, numbers.Real) and not isinstance(amount, bool)
    if not is_number or math.isnan(amount) or abs(float(amount)) > LARGEST_PAYOFF:
        raise TreeguiError("")
    return float(amount)


def class_text(label: Any) -> str:
    return label_text(plain_label(label))


def place_of_class(label: Any, target: "Target") -> int:
    return target.class_names.index(find_name(class_text(label), target.class_names, f"class of {target.name!r}"))


def cells_of(named: NamedPayoffs | None, target: "Target") -> Cells:
    cells = {
        (place_of_class(predicted, target), place_of_class(actual, target)): amount
        for predicted, amounts in (named or {}).items()
        for actual, amount in amounts.items()
    }
    return {place: amount for place, amount in sorted(cells.items()) if amount}


def cells_in(rule: DecisionRule) -> Cells:
    cells: dict[tuple[int, int], Amount] = {
        (predicted, actual): amount for predicted, row in enumerate(rule.payoffs) for actual, amount in enumerate(row)
    }
    cells |= {(formula.predicted, formula.actual): formula.text for formula in rule.formulas}
    return {place: amount for place, amount in cells.items() if amount}


def named_payoffs(cells: Cells, target: "Target") -> NamedPayoffs | None:
    named: dict[str, dict[str, Amount]] = {}
    for (predicted, actual), amount in cells.items():
        named.setdefault(target.class_names[predicted], {})[target.class_names[actual]] = amount
    return named or None


def payoff_matrix(cells: Cells, width: int) -> Payoffs:
    """With 0 in the place of each formula."""
    matrix = np.zeros((width, width))
    for place, amount in cells.items():
        matrix[place] = 0 if isinstance(amount, str) else amount
    return tuple(map(tuple, matrix.tolist())) if cells else ()


def has_formulas(cells: Cells) -> bool:
    return any(isinstance(amount, str) for amount in cells.values())


@dataclass(frozen=True, kw_only=True)
class TwoClassPayoffs:
    """The matrix in the terms of a business."""

    label: int  # Rows that are predicted to be of this class are approved, mailed or called.
    earned: Amount = 0.0  # By one that really is.
    lost: Amount = 0.0  # By one that is not.
    cost: Amount = 0.0  # Of acting on a row, whichever it is.
    missed: Amount = 0.0  # Lost by one that really is, and is left alone.

    @property
    def cells(self) -> Cells:
        label, other = self.label, 1 - self.label
        cells = {
            (label, label): _less(self.earned, self.cost),
            (label, other): _less(_negated(self.lost), self.cost),
            (other, label): _negated(self.missed),
        }
        return {place: amount for place, amount in sorted(cells.items()) if amount}


def two_class_payoffs(cells: Cells, label: int) -> TwoClassPayoffs | None:
    """With `label` acted on. None if they cannot be put in these terms. A cost is by now part of the other amounts."""
    other = 1 - label
    earned, lost, missed = (cells.get(place, 0.0) for place in ((label, label), (label, other), (other, label)))
    if (other, other) in cells or any(not isinstance(loss, str) and loss > 0 for loss in (lost, missed)):
        return None
    return TwoClassPayoffs(label=label, earned=earned, lost=_negated(lost), missed=_negated(missed))


def _less(amount: Amount, taken: Amount) -> Amount:
    if not isinstance(amount, str) and not isinstance(taken, str):
        return amount - taken
    if not amount or not taken:
        return amount or _negated(taken)
    return f"{_term(amount)} - {_term(taken)}"


def _negated(amount: Amount) -> Amount:
    if not isinstance(amount, str):
        return 0.0 - amount
    if (formula := parse(amount)).form is not Form.SIGN or formula.text != "-":
        return f"-{_term(amount)}"
    rest = amount.strip()[1:].strip()
    with suppress(FormulaError):
        if rest.startswith("(") and parse(rest[1:-1]):
            return rest[1:-1]
    return rest


def _term(amount: Amount) -> str:
    """As text that keeps its meaning beside a minus sign."""
    if not isinstance(amount, str):
        return exact(amount)
    return f"({amount})" if parse(amount).form is Form.OPERATOR else amount


def break_even(target: "Target") -> tuple[int, float] | None:
    """For two classes: the class acted on, and the chance of it above which that pays. None if there is none.

    Formulas count as their averages.
    """
    rule, label = target.decision, target.acted_on
    if not target.is_binary or not rule.payoffs:
        return None
    gains = np.subtract(rule.payoffs[label], rule.payoffs[1 - label])
    if_right, if_wrong = gains[label], -gains[1 - label]
    return (label, float(if_wrong / (if_right + if_wrong))) if if_right > 0 and if_wrong > 0 else None


def cutoff_in_force(target: "Target") -> float | None:
    """The chance of the outcome at which the prediction turns to it. None where no single chance decides."""
    rule = target.decision
    if rule.budget is not None or rule.formulas or not target.can_decide:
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


def action_steps(target: "Target") -> tuple[Floats, Integers]:
    """The chances of the outcome at which the choice changes, and the choice below the first of those and from each.

    There must be two classes, and any budget must have a cut. Formulas count as their averages.
    """
    rule = target.decision
    cuts = [cutoff_in_force(target.with_decision(budget=None, formulas=()))]
    cuts += [end for span in rule.ranges for end in (span.low, span.high)]
    if rule.budget is not None and rule.budget_cut is not None:
        cuts.append(rule.budget_cut if target.acted_on == target.outcome else 1 - rule.budget_cut)
    ends = np.unique([0, 1, *(cut for cut in cuts if cut is not None and 0 < cut < 1)])
    middles = (ends[:-1] + ends[1:]) / 2
    chances = np.where(np.arange(2) == target.outcome, middles[:, None], 1 - middles[:, None])
    choices = rule.overruled(target.decide(chances), middles)
    changes = 1 + np.flatnonzero(np.diff(choices))
    return ends[changes], choices[[0, *changes]]
