"""What a part of a formula can hold, and which kinds go together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Protocol

from treegui.formula import operations as op
from treegui.formula.operations import Constant, Expression
from treegui.formula.syntax import Form, Part
from treegui.table.categories import Label


class Operand(Protocol):
    """A column, as a formula needs to know it."""

    @property
    def name(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def levels(self) -> tuple[Label, ...]: ...
    @property
    def is_searched(self) -> bool:
        """Whether it only tells which cells hold its one level."""

    def code_of(self, label: Label) -> float: ...


class Holds(StrEnum):
    NUMBER = "a number"
    TEST = "true or false"
    DATE = "a date"  # As days since 1970.
    TEXT = "text"  # As its place among the formula's own texts.
    CATEGORY = "categories"  # As a column's own codes.
    BLANK = "a blank"


@dataclass(frozen=True)
class Value:
    expression: Expression
    holds: Holds
    is_exact: bool = True  # Otherwise its last digits are the error of binary arithmetic.


def as_number(value: Value, part: Part) -> Value:
    """True and false count as 1 and 0."""
    if value.holds not in (Holds.NUMBER, Holds.TEST):
        raise part.error(f"A number is needed here, and this holds {value.holds}.")
    return replace(value, holds=Holds.NUMBER)


def shared_kind(values: Sequence[Value], part: Part) -> Holds:
    """The one kind of thing that all the values hold."""
    kinds = list(dict.fromkeys(value.holds for value in values if value.holds is not Holds.BLANK))
    if Holds.CATEGORY in kinds:
        raise part.error("A formula cannot pass a column's categories on. To change them, merge and rename them.")
    if set(kinds) == {Holds.NUMBER, Holds.TEST}:
        return Holds.NUMBER
    if len(kinds) > 1:
        raise part.error(f"This mixes {kinds[0]} with {kinds[1]}.")
    return kinds[0] if kinds else Holds.BLANK


def fixed_number(part: Part) -> float:
    if part.form is Form.SIGN:
        return fixed_number(part.parts[0]) * (-1 if part.text == "-" else 1)
    if part.form is not Form.NUMBER:
        raise part.error("A plain number is needed here.")
    digits, _, power = part.text.lower().removesuffix("%").partition("e")
    number = float(f"{digits}e{int(power or 0) - (2 if part.text.endswith('%') else 0)}")
    if math.isinf(number):
        raise part.error("This number is too large.")
    return number


def fixed_date(part: Part) -> Value:
    year, month, day = (int(fixed_number(operand)) for operand in part.parts)
    try:
        return _date_value(datetime(year, month, day))
    except (ValueError, OverflowError):
        raise part.error("There is no such date. Give the year, the month and the day.") from None


def typed_date(part: Part) -> Value:
    try:
        return _date_value(datetime.fromisoformat(part.text.strip()))
    except ValueError:
        raise part.error('Write a date like "2025-04-03" or DATE(2025, 4, 3).') from None


def _date_value(moment: datetime) -> Value:
    days, seconds = divmod(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), op.SECONDS_IN_A_DAY)
    return Value(Constant(days + seconds / op.SECONDS_IN_A_DAY), Holds.DATE)
