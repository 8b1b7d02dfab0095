"""Adding, changing and removing formulas, merges and readable names, with the options that name them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from treegui.analysis.analysis import Analysis
from treegui.analysis.training import retargeted, retrained
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold, listing
from treegui.learn.derived.choices import Merge, becomes
from treegui.learn.derived.table import prepared, require_formula
from treegui.learn.options import Options
from treegui.learn.prepare.columns import columns_of
from treegui.table.categories import categories_of, label_text
from treegui.table.filters import Filter

_NAMING_TESTS = ("=", "!=", "in", "not in")


def options_with_formulas(options: Options, formulas: Mapping[str, str]) -> Options:
    """A new column is ticked."""
    old = options.derive or {}
    added = [name for name in formulas if name not in old]
    columns = None if options.columns is None else (*options.columns, *added)
    return replace(options, derive={**old, **formulas}, columns=columns)


def with_formulas(analysis: Analysis, formulas: Mapping[str, str], progress: Progress) -> Analysis:
    """Each is added, or takes the place of the formula of its name."""
    options = options_with_formulas(analysis.options, formulas)
    for name in formulas:
        require_formula(analysis.opened, options, name)
    _require_other_formulas(analysis, options)
    old, new = analysis.prepared.frame, prepared(analysis.opened, options).frame
    if all(new[name].equals(old[name]) for name in analysis.targets):
        return retrained(analysis, options, progress)
    return retargeted(analysis, analysis.targets, options, progress)


def without_formula(analysis: Analysis, name: str, progress: Progress) -> Analysis:
    if name in analysis.targets:
        raise TreeguiError(f"{name!r} is the target. Choose another column to predict first.")
    if readers := [repr(other) for other in _formulas_reading(analysis, name)]:
        raise TreeguiError(f"{name!r} is needed by the formula for {listing(readers)}.")
    options = analysis.options.without(name)
    options = replace(
        options,
        derive=_without(options.derive, name),
        labels=_without(options.labels, name),
        ignore=tuple(other for other in options.ignore if other != name),
        columns=None if options.columns is None else tuple(other for other in options.columns if other != name),
        where=tuple(condition for condition in options.where if condition.column != name),
        holdout_by=None if options.holdout_by == name else options.holdout_by,
    )
    if options.weights == name:
        options = options.changed(weights=None)
    totals = tuple(total for total in analysis.totals if total.column != name)
    by = tuple(other for other in analysis.by if other != name)
    return retrained(replace(analysis, totals=totals, by=by), options, progress)


def merge_of(options: Options, column: str) -> Merge:
    return next((merge for name, merge in (options.merge or {}).items() if fold(name) == fold(column)), {})


def with_merge(analysis: Analysis, column: str, merge: Merge, progress: Progress) -> Analysis:
    """In place of the column's earlier one. Filters, the outcome and payoffs follow the categories' new names."""
    options = replace(analysis.options, merge={**_without(analysis.options.merge, column), column: merge})
    _require_other_formulas(analysis, options)
    now_called = _new_names(analysis, column, merge)

    def renamed(condition: Filter) -> Filter:
        if fold(condition.column) != fold(column) or condition.test not in _NAMING_TESTS:
            return condition
        values = dict.fromkeys(new for old in condition.values for new in now_called.get(fold(old), [old]))
        return Filter(condition.column, "in" if condition.test in ("=", "in") else "not in", tuple(values))

    options = replace(options, where=tuple(map(renamed, options.where)))
    if column in analysis.targets[:1]:
        options = _with_classes_renamed(options, now_called)
    totals = tuple(total for total in analysis.totals if total.column != column or not merge)
    return retrained(replace(analysis, totals=totals), options, progress)


def label_of(options: Options, column: str) -> str:
    return next((label for name, label in (options.labels or {}).items() if fold(name) == fold(column)), column)


def with_label(analysis: Analysis, column: str, label: str) -> Analysis:
    """An empty one gives the column its own name back. Nothing is trained again."""
    labels = _without(analysis.options.labels, column)
    if label.strip() != column:
        labels[column] = label
    return replace(analysis, options=replace(analysis.options, labels=labels))


def _without(by_column: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
    return {other: value for other, value in (by_column or {}).items() if fold(other) != fold(name)}


def _formulas_reading(analysis: Analysis, name: str) -> list[str]:
    formulas = [column.formula for column in columns_of(analysis.prepared).values() if column.formula]
    return [formula.name for formula in formulas if any(operand.name == name for operand in formula.inputs)]


def _require_other_formulas(analysis: Analysis, options: Options) -> None:
    """A change must not break a formula that is sound."""
    for name in analysis.options.derive or {}:
        error = _error_in_formula(analysis, options, name)
        if error and not _error_in_formula(analysis, analysis.options, name):
            raise TreeguiError(f"That would break the formula for {name!r}. {error}")


def _error_in_formula(analysis: Analysis, options: Options, name: str) -> str:
    try:
        require_formula(analysis.opened, options, name)
    except TreeguiError as error:
        return str(error)
    return ""


def _new_names(analysis: Analysis, column: str, merge: Merge) -> dict[str, list[str]]:
    """What the rows of each category that is now on show will be called."""
    before, after = becomes(merge_of(analysis.options, column)), becomes(merge)
    found = defaultdict[str, list[str]](list)
    for text in map(label_text, categories_of(analysis.frame[column]).labels):
        found[fold(before.get(fold(text), text))].append(after.get(fold(text), text))
    return dict(found)


def _with_classes_renamed(options: Options, now_called: Mapping[str, list[str]]) -> Options:
    """Payoffs, actions and true shares are kept only if the classes were renamed, and none was merged or divided."""
    names = {old: new[0] for old, new in now_called.items()}
    are_renamed_only = (
        len({name for new in now_called.values() for name in new}) == len(set(names.values())) == len(names)
    )

    def renamed(name: str) -> str:
        return names.get(fold(name), name)

    def by_new_name(by_class: Mapping[str, Any] | None) -> dict[str, Any]:
        return {renamed(name): value for name, value in (by_class or {}).items()}

    outcome, act_on = (name and renamed(name) for name in (options.outcome, options.act_on))
    options = replace(options, outcome=outcome, act_on=act_on, task=None)
    if not are_renamed_only:
        return replace(options, payoffs=None, true_share=None, actions=None, action_ranges=())
    return replace(
        options,
        payoffs={predicted: by_new_name(amounts) for predicted, amounts in by_new_name(options.payoffs).items()},
        true_share=by_new_name(options.true_share),
        actions=by_new_name(options.actions),
        action_ranges=tuple((low, high, renamed(name)) for low, high, name in options.action_ranges),
    )
