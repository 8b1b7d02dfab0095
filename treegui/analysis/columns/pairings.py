"""The formulas that join two columns, each with the name that it goes by."""

from dataclasses import dataclass

from treegui.formula.syntax import bracketed


@dataclass(frozen=True)
class Pairing:
    """In both templates, `{0}` and `{1}` stand for the columns."""

    name_template: str
    formula_template: str
    is_natural: bool = True  # Ratios and differences mean something far more often than products and sums do.

    def name(self, first: str, second: str) -> str:
        return self.name_template.format(first, second)

    def formula(self, first: str, second: str) -> str:
        return self.formula_template.format(bracketed(first), bracketed(second))


RATIO = Pairing("{0} per {1}", "{0} / {1}")
DIFFERENCE = Pairing("{0} minus {1}", "{0} - {1}")
DAYS_BETWEEN = Pairing("Days from {1} to {0}", "DAYS({0}, {1})")
PRODUCT = Pairing("{0} times {1}", "{0} * {1}", is_natural=False)
SUM = Pairing("{0} plus {1}", "{0} + {1}", is_natural=False)
