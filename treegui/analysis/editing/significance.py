"""How often chance alone would give as good a split, allowing for every column and cut that might have been chosen."""

import math
from dataclasses import dataclass
from decimal import MIN_EMIN, Context, Decimal

from treegui.learn.significance import USUAL_LEVEL, AdjustedTest

_SMALLEST_SHOWN = 0.001  # A p-value is shown with three decimals.


@dataclass(frozen=True)
class Significance:
    why_untested: str = ""
    log_p: float = math.nan  # Allowing for the whole search.
    log_unadjusted: float = math.nan  # Had there been no search.
    method_test: AdjustedTest | None = None  # The learner's, if it has one and could have made this split.
    level: float = USUAL_LEVEL
    is_best_of_search: bool = False  # Whether it is the very split that the method offers for its column.

    @property
    def p(self) -> float:
        return math.exp(self.log_p)

    @property
    def brief(self) -> str:
        """For a table's cell."""
        if self.why_untested:
            return "–"
        return f"< {_SMALLEST_SHOWN}" if self.p < _SMALLEST_SHOWN else f"{self.p:.3f}"

    def text(self, method: str, by_hand: bool = False) -> str:
        """`method` is the learner's label. Bands that were typed `by_hand` lead with their plain p-value."""
        if self.why_untested:
            return self.why_untested
        found = _verdict_text(self.p, self.level)
        if by_hand and not self.is_best_of_search:
            found = _verdict_text(unadjusted := math.exp(self.log_unadjusted), self.level)
            if unadjusted <= self.level < self.p:
                found += " If you chose it by trying many, it could be chance."
        if self.method_test is None:
            return found
        return f"{found} For this column alone, {method} gives p = {p_text(self.method_test.log_adjusted)}."


def _verdict_text(p: float, level: float) -> str:
    if p > level:
        return "Could be chance." if p > 0.5 else f"Could be chance (p = {p:.2g})."
    if p < _SMALLEST_SHOWN:
        return f"Very unlikely to be chance (p < {_SMALLEST_SHOWN})."
    return f"Unlikely to be chance (p = {p:.2g})."


def p_text(log_p: float) -> str:
    """To three digits, however small."""
    if log_p >= math.log(_SMALLEST_SHOWN):
        return f"{math.exp(log_p):.3g}"
    return f"{Context(Emin=MIN_EMIN).exp(Decimal(log_p)):.2e}"
