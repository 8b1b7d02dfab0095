"""A column that the user made with a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import shortened
from treegui.formula.checking import Checked, check
from treegui.formula.operations import Expression, evaluate
from treegui.formula.syntax import FormulaError, parse
from treegui.formula.values import Operand
from treegui.model.derived.derivation import Derivation
from treegui.model.profile import sizes_of
from treegui.model.stored.values import require

_DIGITS = 10  # Kept of a typical value: more than any measurement has, and fewer than arithmetic blurs.
_FEWEST_DECIMALS, _MOST_DECIMALS = 2, 200  # Cents are always kept, and 10 to this power is far from overflow.
_CHARACTERS_IN_A_PART = 30  # About one term of a component's description.


@dataclass(frozen=True)
class Formula(Derivation):
    """It is stored as its text, which is parsed and checked again when it is read."""

    method = "formula"

    text: str
    decimals: tuple[int, ...]  # For each place at which `check` rounds away the error of arithmetic.
    checked: Checked

    @classmethod
    def on(cls, text: str, inputs: Sequence[Operand], values: Sequence[Floats]) -> Self:
        """With decimals that suit the sizes that it gives on these values of its inputs."""
        decimals: list[int] = []

        def decimals_for(expression: Expression) -> int:
            sizes = sizes_of(evaluate(expression, values))
            whole_digits = int(np.floor(np.log10(np.median(sizes)))) + 1 if len(sizes) else 1
            decimals.append(min(max(_DIGITS - whole_digits, _FEWEST_DECIMALS), _MOST_DECIMALS))
            return decimals[-1]

        checked = check(parse(text), inputs, decimals_for)
        return cls(text, tuple(decimals), checked)

    @property
    def expression(self) -> Expression:
        return self.checked.expression

    def describe(self, names: Sequence[str], most: int | None) -> str:
        text = self.text.strip().removeprefix("=").strip()
        return text if most is None else shortened(text, most * _CHARACTERS_IN_A_PART)

    def to_document(self) -> dict[str, Any]:
        return {"text": self.text, "decimals": list(self.decimals)}

    @classmethod
    def from_document(cls, document: Mapping[str, Any], inputs: Sequence[Operand]) -> Self:
        text, decimals = str(document["text"]), tuple(map(int, document["decimals"]))
        require(all(0 <= places <= _MOST_DECIMALS for places in decimals), "a formula's decimals are out of range")
        unused = list(decimals)
        try:
            return cls(text, decimals, check(parse(text), inputs, lambda _: unused.pop(0)))
        except FormulaError:
            raise ValueError(f"the formula {shortened(text, 60)!r} is unsound") from None
