"""The month or the weekday of a date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from treegui.formula import operations
from treegui.formula.operations import Expression, Input, Operation, apply
from treegui.formula.values import Operand
from treegui.model.derived.derivation import Derivation
from treegui.model.stored.values import require


@dataclass(frozen=True)
class CalendarPart(Derivation):
    method, is_date_part = "calendar", True

    name: str
    levels: tuple[str, ...]
    operation: Operation  # Counts from 1.
    preposition: str

    @property
    def expression(self) -> Expression:
        return apply(operations.SUBTRACT, apply(self.operation, Input(0, is_date=True)), 1)

    def to_document(self) -> dict[str, Any]:
        return {"part": self.name}

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        require([operand.kind for operand in inputs] == ["date"], "a part of the calendar is not taken from one date")
        return {part.name: part for part in (MONTH, WEEKDAY)}[document["part"]]  # type: ignore[return-value]


_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH = CalendarPart("month", _MONTHS, operations.MONTH, "in")
WEEKDAY = CalendarPart(
    "weekday", ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), operations.WEEKDAY_FROM_MONDAY, "on"
)
