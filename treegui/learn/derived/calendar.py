"""The month and the weekday of each date that a model may use."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.words import fold
from treegui.learn.derived.formulas import timeless
from treegui.learn.prepare.columns import Column
from treegui.model.derived.calendar import MONTH, WEEKDAY, CalendarPart
from treegui.model.features import Feature
from treegui.table.units import SECONDS_IN_A_DAY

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
            feature = Feature(name, "category", levels=part.levels, derivation=part, inputs=(timeless(date),))
            yield feature, column.shared(part.name, partial(part.compute, [values]))


def _recurring(days: Floats) -> Iterator[CalendarPart]:
    """A part that the dates do not go right round would only stand for the date. Monthly dates have no weekday."""
    span = days[-1] - days[0]
    if span >= _JANUARY_TO_DECEMBER:
        yield MONTH
    if span >= _TWO_WEEKS and np.diff(days).min() < _FOUR_WEEKS:
        yield WEEKDAY
