"""A principal component of numeric columns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import exact
from treegui.formula.values import Operand
from treegui.formula.writing import Step
from treegui.model.derived.derivation import Derivation, LinearTerm, SqlSyntax
from treegui.model.stored.values import finite, require


@dataclass(frozen=True)
class Component(Derivation):
    """The sum of its terms. Every language adds them in this order, and so gives the very same number.

    It has no `expression`, since one with hundreds of terms would be slow to compute and too long for a cell.
    """

    method = "component"
    can_be_blank = False
    is_fitted = True
    is_column = False

    terms: tuple[LinearTerm, ...]

    def compute(self, inputs: Sequence[Floats]) -> Floats:
        total = np.zeros(len(inputs[0]))
        for term, values in zip(self.terms, inputs, strict=True):
            total += np.where(np.isnan(values), 0.0, (values - term.centre) * term.weight)
        return total

    def describe(self, names: Sequence[str], most: int | None) -> str:
        largest_first = sorted(zip(self.terms, names, strict=True), key=lambda pair: -abs(pair[0].loading))
        parts = []
        for term, name in largest_first[:most]:
            sign = "−" if term.loading < 0 else "+"
            parts.append(f"{sign} {abs(term.loading):.2f} {name}")
        if len(parts) < len(self.terms):
            parts.append("+ …")
        text = " ".join(parts).removeprefix("+ ")
        return f"{text}, each standardised" if most is None else text

    def to_document(self) -> dict[str, Any]:
        return {"terms": list(map(asdict, self.terms))}

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        terms = tuple(
            LinearTerm(finite(term["centre"]), finite(term["weight"]), finite(term["loading"]))
            for term in document["terms"]
        )
        require(len(terms) == len(inputs) > 0, "a component's terms do not match its inputs")
        return cls(terms)

    def to_python(self) -> list[str]:
        terms = [(term.centre, term.weight) for term in self.terms]
        return [
            "total = 0.0",
            f"for value, (centre, weight) in zip(inputs, {terms!r}):",
            "    total += 0.0 if value is None else (value - centre) * weight",
            "return total",
        ]

    def to_javascript(self) -> list[str]:
        parts = [
            f"(Number.isNaN(inputs[{place}]) ? 0 : (inputs[{place}] - {exact(term.centre)}) * {exact(term.weight)})"
            for place, term in enumerate(self.terms)
        ]
        return [f"return {' + '.join(parts)};"]

    def to_sql(self, inputs: Sequence[str], syntax: SqlSyntax) -> str:
        parts = []
        for term, value in zip(self.terms, inputs, strict=True):
            parts.append(f"COALESCE(({value} - {syntax.literal(term.centre)}) * {syntax.literal(term.weight)}, 0)")
        return " + ".join(parts)

    def to_excel(self, inputs: Sequence[str], step: Step) -> str:
        return "+".join(
            f'IF({cell}="",0,({cell}-({exact(term.centre)}))*({exact(term.weight)}))'
            for term, cell in zip(self.terms, inputs, strict=True)
        )

    def linear_terms(self) -> Sequence[LinearTerm]:
        return self.terms
