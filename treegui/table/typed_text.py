"""A value that the user types, in the form that `show_value` prints."""

import math

from treegui.table.cells import Cells
from treegui.table.inference.clock import clock_seconds
from treegui.table.inference.measures import read_measures
from treegui.table.inference.numbers import read_numbers
from treegui.table.units import CLOCK_UNITS


def read_value(text: str, unit: str | None) -> float:
    """NaN if it is no number. A bare number is itself in any unit: 0.12 is 12%, and 90 is 0:01:30.

    A point is always the decimal mark, so 1.234 is never a thousand; 1,5 is still one and a half.
    """
    if unit in CLOCK_UNITS and ":" in text:
        return clock_seconds(text)
    reading = read_measures(cell := Cells.of([text]), coerce=True, expected=unit)
    if reading is None or reading.unit != unit:
        reading = read_numbers(cell, coerce=True)
    return float(reading.values(reading.notation or ".")[0]) if reading else math.nan
