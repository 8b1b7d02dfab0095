"""How figures, scores and lists of groups are written, in sentences and in tables."""

import math
import re
from collections.abc import Callable, Sequence

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Integers
from treegui.base.words import count, listing, percent, set_apart
from treegui.metrics.change import Metric
from treegui.metrics.scores import Estimate
from treegui.model.targets import Target

NO_FIGURE = "–"  # In place of one that is unknown or withheld.
MOST_LISTED = 6  # A longer list would bury its sentence, so the rest of it is counted.
_LONGEST_IN_TITLE = 48  # Characters of a column's name. Two such names fill two lines of a slide's title.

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


def title_names(*names: str) -> list[str]:
    """The names of columns, for use within one title. They stay whole if shortening would make two the same."""
    short = list(map(_title_name, names))
    return short if len(set(short)) == len(set(names)) else list(map(set_apart, names))


def _title_name(name: str) -> str:
    """A long one loses any remark in brackets, and then its middle: questions differ by their numbers or their ends."""
    if len(name) <= _LONGEST_IN_TITLE:
        return set_apart(name)
    name, half = re.sub(r" \([^()]*\)", "", name), _LONGEST_IN_TITLE // 2
    if len(name) > _LONGEST_IN_TITLE:
        name = f"{name[:half].rsplit(' ', 1)[0]} … {name[-half:].split(' ', 1)[-1]}"
    return f"“{name}”"


def share_text(value: float) -> str:
    return percent(value, 1)


def decimal_text(value: float) -> str:
    return NO_FIGURE if math.isnan(value) else f"{value:z.3f}"


def lift_text(lift: float) -> str:
    return NO_FIGURE if math.isnan(lift) else f"{lift:.2f}×"


def metric_spelling(metric: Metric, target: Target) -> Callable[[float], str]:
    spellings: dict[Metric, Callable[[float], str]] = {
        Metric.PAYOFF: target.money_text,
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


def earnings(payoff: float, target: Target) -> str:
    """As a label. A sentence is written whole, once for a gain and once for a loss."""
    return f"loses {target.money_text(-payoff)}" if payoff < 0 else f"earns {target.money_text(payoff)}"


def group_name(number: int, name: str) -> str:
    """`name` is the user's, and may be empty."""
    return f"Group {number:,} (“{name}”)" if name else f"Group {number:,}"


def listed_numbers(numbers: Sequence[int] | Integers) -> str:
    return listing([str(number) for number in numbers], most=MOST_LISTED)


def listed_groups(numbers: Sequence[int] | Integers) -> str:
    """Such as "group 3", or "groups 1, 2 and 5"."""
    return f"group {numbers[0]}" if len(numbers) == 1 else f"groups {listed_numbers(numbers)}"
