"""The two sides of a comparison: which rows each has, and what the other columns tell of them."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from treegui.base.arrays import TINY, Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import count, find_name, fold, listing
from treegui.learn.comparing.cuts import binned
from treegui.learn.comparing.effects import effects_in
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column, Columns, columns_of
from treegui.learn.prepare.encoding import limits_of
from treegui.learn.prepare.inputs import LeftOut, tied_to_targets
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.targets import COMPARISONS, Experiment, Periods
from treegui.table.categories import categories_of, label_text
from treegui.table.filters import Filter
from treegui.table.read import Table

_YEARS = (1800, 2200)  # Whole numbers between these may be years.
_SPAN_OF_YEARS = 18  # Months. Dates that span fewer are compared month by month.
_PERIOD_FORMS = {"Y": r"\d{4}", "Q": r"\d{4}-Q[1-4]", "M": r"\d{4}-\d\d", "D": r"\d{4}-\d\d-\d\d"}
# The surest sign comes first, as an offer may itself be named "no fee" or "10% off".
_SIGNS_OF_BASELINE = (
    r"\b(control|ctrl|placebo|hold-? ?out|baseline|untreated)\b",
    r"\b(no|not|none|without)\b|^(false|off)$",
    r"\b(before|pre|old|last)\b|^\D+ off$",
)
_BLANK = "(blank)"
_MOST_LISTED = 6  # More values than this are counted in a message, not listed.
_MOST_DAYS = 62  # Two months. More days would make the list of choices too long.
_LEAST_OVERLAP = 0.1  # Of the two periods' rows, over a column's values. With less, most groups would be new or gone.


@dataclass(frozen=True, eq=False)
class Comparison:
    compare_as: str
    names: tuple[str, str]
    tests: tuple[Feature, ...]
    rows: tuple[Mask, ...]  # Of each side, among the table's.

    @property
    def is_of_periods(self) -> bool:
        return self.compare_as == Periods.compare_as

    def left_out(self, columns: Columns, targets: list[str]) -> dict[str, LeftOut]:
        """The compared column, and those that are made from it."""
        name = self.tests[0].inputs[0].name
        if name in targets:
            raise TreeguiError(f"{name!r} cannot be both the target and the column whose values are compared.")
        made = [other for other, why in tied_to_targets(columns, [name]).items() if why is LeftOut.FROM_TARGET]
        return dict.fromkeys([name, *(other for other in made if other not in targets)], LeftOut.COMPARED)

    def options_of_outcome(self, column: Column, wanted: Mask, options: Options) -> Options:
        """For reading the target's column. Three or more numbers are amounts, unless one is the outcome."""
        for name, is_on_side in zip(self.names, self.rows, strict=True):
            if not (is_on_side & wanted).any():
                raise TreeguiError(f"No row has {name} for {self.tests[0].inputs[0].name!r}.")
        given = [name for name in ("cost", "worth", "budget") if getattr(options, name) is not None]
        if given and self.is_of_periods:
            raise TreeguiError(f"{given[0]} is for an experiment. Between two periods there is nobody to treat.")
        is_amount = column.kind == "number" and options.outcome is None and column.series[wanted].nunique() > 2
        return replace(options, task=options.task or ("regression" if is_amount else None), budget=None)


def usual_kind(column: Column) -> str:
    """A date or a year tells periods apart, and any other column the sides of an experiment."""
    labels = [] if column.kind == "date" else categories_of(column.series).labels
    are_years = all(label_text(label).isdecimal() and _YEARS[0] <= int(label) <= _YEARS[1] for label in labels)
    return Periods.compare_as if are_years else Experiment.compare_as


def periods_in(dates: pd.Series, unit: str) -> list[str]:
    """The years, quarters, months or days that have rows, earliest first. The `unit` is their first letter."""
    periods = pd.DatetimeIndex(dates.dropna().unique()).tz_localize(None).to_period(unit).unique().sort_values()
    return [str(period).replace("Q", "-Q") for period in periods]


def side_choices(column: Column) -> list[str]:
    """All that a side could be."""
    if column.kind != "date":
        return _with_blank(list(map(label_text, categories_of(column.series).labels)), column.series)
    days = periods_in(column.series, "D")
    return [name for unit in "YQM" for name in periods_in(column.series, unit)] + days * (len(days) <= _MOST_DAYS)


def _with_blank(values: list[str], series: pd.Series) -> list[str]:
    """Beside a single value, blanks are the baseline: a column may only mark the rows that were treated."""
    return [_BLANK, *values] if len(values) == 1 and series.isna().any() else values


def usual_sides(
    column: Column, wanted: Mask, compare_as: str, baseline: str | None, versus: str | None
) -> tuple[str, str]:
    """Those that are not given are found from the column. Of many periods, they are the last two."""
    series = column.series[wanted]
    if column.kind == "date":
        values = periods_in(series, _unit(series, baseline or versus))
    else:
        values = in_order(series, compare_as)
        baseline, versus = (
            name and find_name(name, values, f"value of {column.name!r}") for name in (baseline, versus)
        )
    if baseline is not None and versus is not None:
        return baseline, versus
    others = [value for value in values if value not in (baseline, versus)]
    if len(values) < 2:
        raise TreeguiError(f"{column.name!r} does not have two values to compare.")
    if len(values) > 2 and compare_as == Experiment.compare_as:
        raise TreeguiError(
            f"{column.name!r} has {len(values):,} values: {listing(values, most=_MOST_LISTED)}. "
            "Name the two to compare, as baseline and versus."
        )
    if baseline is not None:
        return baseline, others[-1]
    versus = versus or others.pop()
    earlier = values[: values.index(versus)] if versus in values else []
    return (earlier or others)[-1], versus


def _unit(dates: pd.Series, given: str | None) -> str:
    if given is not None:
        return next((unit for unit, form in _PERIOD_FORMS.items() if re.fullmatch(form, given.upper())), "D")
    if len(periods_in(dates, "D")) == 2 or len(months := periods_in(dates, "M")) < 2:
        return "D"
    return "Y" if np.diff(np.array([months[0], months[-1]], "datetime64[M]")).astype(int)[0] >= _SPAN_OF_YEARS else "M"


def in_order(series: pd.Series, compare_as: str) -> list[str]:
    """The baseline comes first. Periods that have no order of their own come as they do in the table."""
    found = categories_of(series)
    values = list(map(label_text, found.labels))
    if len(values) < 2:
        return _with_blank(values, series)
    if getattr(series.dtype, "ordered", False) or not all(isinstance(label, str) for label in found.labels):
        return values
    if compare_as == Periods.compare_as:
        values = _by_their_numbers([values[code] for code in pd.unique(found.codes[found.codes >= 0])])
    words = {value: fold(value).replace("_", " ") for value in values}
    return sorted(values, key=lambda value: [not re.search(sign, words[value]) for sign in _SIGNS_OF_BASELINE])


def _by_their_numbers(names: list[str]) -> list[str]:
    """Such as FY23 and FY24, or Q4 2024 and Q1 2025. Where the numbers leave the order in doubt, it stays."""
    numbers = {name: list(map(int, re.findall(r"\d+", name))) for name in names}
    years = {name: [number for number in numbers[name] if _YEARS[0] <= number <= _YEARS[1]] for name in names}
    have_one_form = len({re.sub(r"\d+", "0", name) for name in names}) == 1
    # In 01-02-2024, either number may be the month.
    are_clear = all(len(numbers[name]) - len(years[name]) < 2 or numbers[name][:1] == years[name] for name in names)
    if have_one_form and are_clear:
        names = sorted(names, key=numbers.__getitem__)
    return sorted(names, key=years.__getitem__) if all(years.values()) else names


def _filter(column: Column, name: str) -> Filter:
    """A period may also be a quarter, as in 2024-Q1, or a run of months, as in 2024-01 to 2024-06."""
    if name == _BLANK:
        return Filter(column.name, "is blank")
    month, quarter = _PERIOD_FORMS["M"], _PERIOD_FORMS["Q"]
    if column.kind != "date" or not re.fullmatch(f"{quarter}|{month} TO {month}", name.upper()):
        return Filter(column.name, "=", (name,))
    ends = name.upper().split(" TO ")
    try:
        months = pd.period_range(pd.Period(ends[0]).asfreq("M", "start"), pd.Period(ends[-1]).asfreq("M", "end"))
    except ValueError:
        raise TreeguiError(
            f"{name!r} is no period. Write it like 2024, 2024-Q1, 2024-03 or 2024-01 to 2024-06."
        ) from None
    return Filter(column.name, "in", tuple(map(str, months)))


def comparison_in(table: Table, wanted: Mask, options: Options) -> Comparison:
    columns = columns_of(table)
    if fold(str(options.compare)) not in map(fold, columns):  # A wrong spelling has been caught before now.
        raise TreeguiError(f"That would leave no column {options.compare!r} to compare. Stop comparing it first.")
    column = columns[find_name(options.compare, columns)]
    compare_as = options.compare_as or usual_kind(column)
    names = usual_sides(column, wanted, compare_as, options.baseline, options.versus)
    tests = tuple(limit.test for limit in limits_of([_filter(column, name) for name in names], columns))
    rows = tuple(test.encode(table.frame) == 1 for test in tests)
    if (rows[0] & rows[1]).any():
        raise TreeguiError(f"{names[0]} and {names[1]} have rows in common, so they cannot be compared.")
    return Comparison(compare_as, names, tests, rows)


def compared(problem: Problem, comparison: Comparison, options: Options) -> Problem:
    """A problem of predicting one column becomes that of the difference in it."""
    plain, is_versus = problem.targets[0], comparison.rows[1]
    for name, is_on_side in zip(comparison.names, comparison.rows, strict=True):
        if not (rows := round(float(problem.sizes @ is_on_side[problem.rows]))):
            raise TreeguiError(f"No row of {name} has a value of {plain.name!r}, so there is nothing to compare.")
        if rows < problem.smallest_private_leaf:
            raise TreeguiError(
                f"{name} has only {count(rows, 'row')} to learn from, so its average {plain.name!r} would give "
                "away single values. Compare groups or periods that have more rows."
            )
    target = COMPARISONS[comparison.compare_as].of(plain, comparison.names, comparison.tests)
    target = target.shown_as_finely_as(problem.truth[0][problem.rows])
    truth = np.column_stack([plain.row_figures(problem.truth[0]), is_versus]).astype(float)
    truth[np.isnan(problem.truth[0]) | ~(comparison.rows[0] | is_versus)] = np.nan
    return replace(problem, targets=(target.with_rule(options.given()),), truth=(truth,))


def with_effects_noted(whole: Problem, training: Problem, progress: Progress) -> Problem:
    """An experiment's target notes whether its sides were alike, and whether its effect is the same for all.

    A column that predicts who was treated stays, since only the user knows whether it was measured afterwards.
    """
    target = whole.targets[0]
    assert isinstance(target, Experiment)
    effects = effects_in(training, progress)
    unlike = tuple(training.features[place].name for place in effects.unlike)
    return replace(whole, targets=(replace(target, unlike=unlike, is_uneven=effects.are_uneven),))


def marks_of_period(problem: Problem) -> set[str]:
    """The columns that only say which period a row is in, as a second date does. Every group would be new or gone."""
    side, names = problem.truth[0][problem.rows, 1].astype(int), set()
    for column in binned(problem):
        weight = column.totals_by_side(side, [problem.sample.weights])[..., 0]
        if (weight / np.maximum(weight.sum(axis=0), TINY)).min(axis=1).sum() < _LEAST_OVERLAP:
            names.add(column.feature.name)
    return names
