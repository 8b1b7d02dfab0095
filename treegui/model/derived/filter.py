"""Whether a row meets a filter, as 1 or 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from treegui.formula import compounds
from treegui.formula import operations as op
from treegui.formula.operations import COMPARISONS, Constant, Expression, Input, apply, folded
from treegui.formula.values import Operand
from treegui.model.derived.formula import Calculation
from treegui.model.stored.values import finite, require
from treegui.table.filters import TESTS, Filter

Comparison = tuple[str, float]  # A sign, and the encoded value to compare with.


@dataclass(frozen=True)
class MeetsFilter(Calculation):
    """The input matches if it passes all the comparisons of any of the `ways`. With `blank`, so does a blank."""

    method = "filter"
    can_be_blank = False

    filter: Filter
    ways: tuple[tuple[Comparison, ...], ...]
    blank: bool
    is_negated: bool
    is_date: bool

    @cached_property
    def expression(self) -> Expression:
        column = Input(0, is_date=self.is_date)
        value = compounds.whole_seconds(column) if self.is_date else column
        ways = [folded(op.AND, [apply(COMPARISONS[sign], value, edge) for sign, edge in way]) for way in self.ways]
        matches = apply(op.IF, apply(op.IS_BLANK, column), self.blank, folded(op.OR, ways) if ways else Constant(0.0))
        return apply(op.SUBTRACT, 1, matches) if self.is_negated else matches

    def describe(self, names: Sequence[str], most: int | None) -> str:
        return ""

    def to_document(self) -> dict[str, Any]:
        return {
            "test": self.filter.test,
            "values": list(self.filter.values),
            "ways": [[list(comparison) for comparison in way] for way in self.ways],
            "blank": self.blank,
            "negated": self.is_negated,
        }

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        ways = tuple(tuple((sign, finite(edge)) for sign, edge in way) for way in document["ways"])
        are_known = all(way and all(sign in COMPARISONS for sign, _ in way) for way in ways)
        require(are_known and len(inputs) == 1 and document["test"] in TESTS, "a filter is unsound")
        written = Filter(inputs[0].name, document["test"], tuple(map(str, document["values"])))
        return cls(written, ways, bool(document["blank"]), bool(document["negated"]), inputs[0].kind == "date")
