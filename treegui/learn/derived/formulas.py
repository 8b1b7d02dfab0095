"""A formula, or a date's month or weekday, becomes a column, with the feature that computes it from a raw file."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from treegui.base.arrays import Floats, Integers
from treegui.base.errors import TreeguiError, not_found
from treegui.base.words import find_name, fold
from treegui.formula.checking import is_search, sought_by
from treegui.formula.operations import COMPARISONS
from treegui.formula.syntax import Form, Part, parse
from treegui.learn.prepare.columns import Column, Columns
from treegui.learn.prepare.encoding import encode_input
from treegui.model.derived.calendar import MONTH, WEEKDAY, CalendarPart
from treegui.model.derived.formula import Formula
from treegui.model.derived.search import Search, characters_in
from treegui.model.features import Feature
from treegui.model.kernels import UNSEEN
from treegui.model.profile import profile_of
from treegui.table.categories import categorical, label_text
from treegui.table.notation import ColumnStyle
from treegui.table.units import SECONDS_IN_A_DAY

_FEW_CATEGORIES = 12  # Of more, a formula keeps only those that it names: they may be names or free text.


def formula_column(name: str, text: str, columns: Columns) -> Column:
    """Raises `FormulaError`. A category that the table lacks is no error, as a later table may have it."""
    formula = parse(text)
    sought = [sought_by(part) for part in formula.walk() if is_search(part)]
    read = [part for part in formula.walk() if part.form is Form.COLUMN and part not in dict(sought)]
    named = dict.fromkeys(_column_of(part, columns) for part in read)
    compared = list(_compared_texts(formula, columns))
    encoded = [_operand(column, [part.text for other, part in compared if other is column]) for column in named]
    encoded += _searches(sought, columns)
    inputs, input_values = tuple(feature for feature, _ in encoded), [values for _, values in encoded]

    derivation = Formula.on(text, inputs, input_values)
    values = derivation.compute(input_values)
    feature, series = Feature(name, "number", derivation=derivation, inputs=inputs), pd.Series(values, copy=False)
    if levels := derivation.checked.levels:
        feature = replace(feature, kind="category", levels=levels, ordered=derivation.checked.is_ordered)
        series = categorical(np.nan_to_num(values, nan=-1).astype(int), levels, feature.ordered)
    return Column(series.set_axis(columns[inputs[0].name].series.index).rename(name), ColumnStyle(), formula=feature)


def require_categories(text: str, columns: Columns) -> None:
    """In a formula that the user has just written, a category that the table lacks is a mistake."""
    for column, part in _compared_texts(parse(text), columns):
        whole = _with_all_categories(column)
        if whole.code_of(part.text) == UNSEEN:
            raise part.error(str(not_found(f"category of {column.name!r}", part.text, map(label_text, whole.levels))))


def _column_of(part: Part, columns: Columns) -> Column:
    try:
        return columns[find_name(part.text, columns)]
    except TreeguiError as error:
        raise part.error(str(error)) from None


def _compared_texts(formula: Part, columns: Columns) -> Iterator[tuple[Column, Part]]:
    """Each column of the table's own words that is compared with text, and that text."""
    for part in formula.walk():
        sides = {side.form: side for side in part.parts}
        is_comparison = part.form is Form.OPERATOR and part.text in COMPARISONS
        if is_comparison and set(sides) == {Form.COLUMN, Form.TEXT} and fold(sides[Form.TEXT].text):
            column = _column_of(sides[Form.COLUMN], columns)
            if column.kind in ("category", "text") and column.formula is None:
                yield column, sides[Form.TEXT]


def _searches(sought: Sequence[tuple[Part, str]], columns: Columns) -> Iterator[tuple[Feature, Floats]]:
    """An input for each text that CONTAINS looks for in each column."""
    terms: dict[Column, dict[str, None]] = {}
    for part, term in sought:
        column = _column_of(part, columns)
        if column.kind not in ("category", "text"):
            raise part.error("A column of text is needed here.")
        if column.formula is not None or column.is_merged:
            raise part.error('CONTAINS reads only the text of the file. Compare this column like [Region] = "North".')
        terms.setdefault(column, {})[term] = None
    for column, of_column in terms.items():
        search = Search.for_parts(of_column, characters_in(column.series))
        tidied = search.tidied(column.series)
        for term in of_column:
            yield Feature.searching(column.name, search, (term,), column.style.from_table), tidied.encoded((term,))


def _operand(column: Column, texts: Collection[str]) -> tuple[Feature, Floats]:
    if column.formula is not None:
        return column.formula, column.formula_values
    if column.kind in ("number", "date"):
        values = column.numbers
        feature, _ = encode_input(column, np.flatnonzero(np.isfinite(values)), is_code=False)
        profile = profile_of(feature.kind, values[~np.isinf(values)])
        return _without_bounds(replace(feature, profile=profile)), values

    feature = _with_all_categories(column)
    absent = {fold(text): text.strip() for text in texts if feature.code_of(text) == UNSEEN}
    if len(feature.levels) > _FEW_CATEGORIES:
        levels = tuple(feature.levels[int(code)] for code in sorted(set(map(feature.code_of, texts)) - {UNSEEN}))
        kept = {"", *map(label_text, levels)}
        spellings = {text: others for text, others in feature.spellings.items() if text in kept}
        feature = replace(feature, levels=levels, spellings=spellings, profile=None)
    feature = replace(feature, levels=(*feature.levels, *absent.values()))
    return feature, feature.encode_column(column.series)


def _with_all_categories(column: Column) -> Feature:
    return encode_input(column, np.arange(len(column.series)), is_code=False)[0]


def _without_bounds(feature: Feature) -> Feature:
    """What is computed from a date is meant for later dates too, so those are not flagged."""
    if feature.kind != "date" or feature.profile is None:
        return feature
    return replace(feature, profile=replace(feature.profile, bounds=None))


_JANUARY_TO_DECEMBER, _TWO_WEEKS, _FOUR_WEEKS = 334, 14, 28  # In days.


def calendar_parts(
    date: Feature, column: Column, rows: Integers, taken: Collection[str]
) -> Iterator[tuple[Feature, Floats]]:
    """`taken` holds the folded names that are in use. Only `rows` decide which parts there are."""
    values = column.numbers
    days = np.unique(np.floor(values[rows] / SECONDS_IN_A_DAY))
    days = days[~np.isnan(days)]
    for part in _recurring(days) if len(days) > 1 else ():
        name = f"{part.name.capitalize()} of {date.name}"
        if fold(name) not in taken and np.ptp(part.compute([days * SECONDS_IN_A_DAY])):
            feature = Feature(name, "category", levels=part.levels, derivation=part, inputs=(_without_bounds(date),))
            yield feature, column.shared(part.name, partial(part.compute, [values]))


def _recurring(days: Floats) -> Iterator[CalendarPart]:
    """The dates must span a part's whole cycle, or it would only repeat the date. Monthly dates have no weekday."""
    span = days[-1] - days[0]
    if span >= _JANUARY_TO_DECEMBER:
        yield MONTH
    if span >= _TWO_WEEKS and np.diff(days).min() < _FOUR_WEEKS:
        yield WEEKDAY
