"""What can be chosen when a column's values are to be compared."""

from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.analysis.columns.column_choice import ColumnChoice, overview_of
from treegui.analysis.columns.likely_targets import likely_targets
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.learn.options import Options
from treegui.learn.prepare.columns import Column, columns_of
from treegui.learn.prepare.encoding import encode_target
from treegui.learn.prepare.outcome import with_outcome
from treegui.learn.prepare.sides import in_order, side_choices, usual_kind, usual_sides
from treegui.model.targets import Periods

_MOST_VALUES = 500  # More are amounts or names, and no list to choose from.
_MOST_CLASSES = 30  # More do not fit a list to pick the outcome from.


@dataclass(frozen=True)
class Measurable:
    """A column whose rate or average can be compared."""

    classes: list[str]  # Empty for an amount.
    outcome: str | None


@dataclass(frozen=True)
class Choices:
    """With those that stand now, or else the likeliest."""

    values: list[str]
    sides: tuple[str, str]
    compare_as: str
    targets: dict[str, Measurable]
    target: str
    inputs: list[str]  # The columns in use.


def choices_for(analysis: Analysis, name: str, progress: Progress) -> Choices:
    table, options = analysis.prepared, analysis.options
    columns = columns_of(table)
    values = side_choices(column := columns[name])
    if not 2 <= len(values) <= _MOST_VALUES or (column.kind == "date" and column.series.nunique() < 2):
        raise TreeguiError(
            f"{name} has {column.series.nunique():,} different values. "
            "Compare a column that says which group or period each row is in."
        )
    now = analysis.model.target.comparison if analysis.fit and options.compare == name else {}
    compare_as = now.get("compare_as") or (Periods.compare_as if column.style.names_source else usual_kind(column))
    everyone = np.ones(len(table.frame), bool)
    if now or compare_as == Periods.compare_as:
        sides = usual_sides(column, everyone, compare_as, now.get("baseline"), now.get("versus"))
    else:  # There may be several treated groups, among which the user is about to choose.
        sides = (ordered := in_order(column.series, compare_as))[0], ordered[1]
    found = overview_of(table, progress)
    others = [other for other in columns.values() if other.name != name and other.name not in found.unfit]
    targets = {other.name: measurable for other in others if (measurable := _measurable(other, analysis))}
    if not targets:
        raise TreeguiError("No other column has a rate or an average to compare.")
    likeliest = [*analysis.targets, *(likely.name for likely in likely_targets(table, progress)), *targets]
    choice = ColumnChoice(list(columns), (), found.unfit)
    return Choices(
        values=list(dict.fromkeys([*values, *sides])),
        sides=sides,
        compare_as=compare_as,
        targets=targets,
        target=next(target for target in likeliest if target in targets),
        inputs=[
            other for other in columns if other != name and not choice.why_unused(other, options.changed(compare=name))
        ],
    )


def _measurable(column: Column, analysis: Analysis) -> Measurable | None:
    n_values, options = column.series.nunique(), analysis.options
    is_target = analysis.targets[:1] == (column.name,)
    if column.kind == "number" and n_values > 2 and not (is_target and options.outcome):
        return Measurable([], None)
    if column.kind == "date" or not 2 <= n_values <= _MOST_CLASSES:
        return None
    target, truth = encode_target(column, np.ones(len(column.series), bool), "classification", None)
    target = with_outcome(target, truth, None, Options(outcome=options.outcome if is_target else None))
    return Measurable(target.class_names, target.class_names[target.outcome])
