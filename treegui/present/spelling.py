"""How figures, scores and lists of groups are written, in sentences and in tables."""

import math
from collections.abc import Callable, Sequence

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers
from treegui.base.words import amount, count, listing, percent
from treegui.metrics.change import Metric
from treegui.metrics.scores import Estimate
from treegui.model.targets import Target

NO_FIGURE = "–"  # In place of one that is unknown or withheld.
MOST_LISTED = 6  # A longer list would bury its sentence, so the rest of it is counted.

METRIC_HEADINGS = {
    Metric.PAYOFF: "Payoff",
    Metric.RECALL: "Recall",
    Metric.ACCURACY: "Accuracy",
    Metric.SKILL: "Quality of chances",
    Metric.R2: "R²",
    Metric.MAE: "Average error",
    Metric.QINI: "Qini area",
}


def joined(*sentences: str | None) -> str:
    """One paragraph, without the sentences that are empty."""
    return " ".join(filter(None, sentences))


def share_text(value: float) -> str:
    return percent(value, 1)


def decimal_text(value: float) -> str:
    return NO_FIGURE if math.isnan(value) else f"{value:z.3f}"


def lift_text(lift: float) -> str:
    return NO_FIGURE if math.isnan(lift) else f"{lift:.2f}×"


def metric_spelling(metric: Metric, target: Target) -> Callable[[float], str]:
    spellings: dict[Metric, Callable[[float], str]] = {
        Metric.PAYOFF: amount,
        Metric.RECALL: share_text,
        Metric.ACCURACY: share_text,
        Metric.SKILL: decimal_text,
        Metric.R2: decimal_text,
    }
    return spellings.get(metric, target.error_text)


def with_interval(estimate: Estimate, spell: Callable[[float], str] = share_text) -> str:
    if math.isnan(estimate.low):
        return spell(estimate.value)
    return f"{spell(estimate.value)} ({spell(estimate.low)} to {spell(estimate.high)})"


def rows_text(analysis: Analysis, n_rows: int, *, is_test: bool) -> str:
    """Such as "12 training rows", "12 test rows" or "12 rows of this table"."""
    return count(n_rows, *analysis.rows.nouns) if is_test else count(n_rows, "training row")


def rows_and_share(rows: int, n_rows: int) -> str:
    return f"{count(rows, 'row')} · {percent(rows / n_rows)}"


def earnings(payoff: float) -> str:
    """As a label. A sentence is written whole, once for a gain and once for a loss."""
    return f"loses {amount(-payoff)}" if payoff < 0 else f"earns {amount(payoff)}"


def group_name(number: int, name: str) -> str:
    """`name` is the user's, and may be empty."""
    return f"Group {number:,} (“{name}”)" if name else f"Group {number:,}"


def listed_numbers(numbers: Sequence[int] | Integers) -> str:
    return listing([str(number) for number in numbers], most=MOST_LISTED)


def listed_groups(numbers: Sequence[int] | Integers) -> str:
    """Such as "group 3", or "groups 1, 2 and 5"."""
    return f"group {numbers[0]}" if len(numbers) == 1 else f"groups {listed_numbers(numbers)}"
