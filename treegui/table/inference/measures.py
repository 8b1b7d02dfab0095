"""Amounts that bear one unit, as in 1248 CC or 39.1 mm."""

import math
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Mask
from treegui.table.blanked import WORDS_FROM, tagged_blanks
from treegui.table.cells import Cells, any_match, matching
from treegui.table.inference.clock import clock_seconds
from treegui.table.inference.dates import MONTH_NAMES
from treegui.table.inference.numbers import read_numbers
from treegui.table.inference.reading import Distinct, Reading, could_be
from treegui.table.units import CLOCK_UNITS, is_measure, unit_key

_AMOUNT = (
    r"^(?P<number>[-+−]?(?:\d[\d.,]*|\.\d+)(?: \d{3}[\d.,]*)*)(?P<space>[\s\pZ]*)"
    r"(?P<unit>(?:[\pL°℃℉‰]|\p{Sc}/)[\pL°²³/·.]{0,11}(?:(?: |/(?:100+ ?)?)\pL[\pL.²³]{0,7})?(?:\^?[23])?)$"
)
_MEASURED_LOOK = r"^[-+−.]?\d[\d., ]*\s?([\pL°℃℉‰]|\p{Sc}/)"
_PLACES_IN_A_SERIES = {"st", "nd", "rd", "th", "am", "pm", "月", "월", *" ".join(MONTH_NAMES).split()}  # 4th, 5 Jan.
_SYMBOLS = "gmlhkKMLVW°℃℉"  # Any other letter just after a whole number makes a code, such as the seat 12A.
_MANY_AMOUNTS = 20  # Distinct ones. Among fewer, a cell in another form is likely a step of a scale.
_SHARE_OF_OTHER_UNITS = 0.02  # They become blank. With more, the column mixes units and stays text.
_MOST_WORDS = 20  # That a column's style remembers, so that the style stays small.


def read_measures(cells: Cells, coerce: bool = False, expected: str | None = None) -> Reading | None:
    """The column as numbers in the unit that most of its cells bear, or else in the `expected` one."""
    expected = expected if is_measure(expected) else None
    if not (expected or could_be(cells, _MEASURED_LOOK)):
        return None
    distinct = Distinct.of(cells)
    parts = pc.extract_regex(distinct.text, _AMOUNT)
    spellings, spelling_of = Cells(pc.struct_field(parts, "unit")).distinct
    rows = Counter(dict(zip(spellings.to_pylist(), np.bincount(spelling_of, distinct.counts), strict=True)))
    unit = _commonest_unit(rows, int(distinct.counts[distinct.filled].sum())) or expected
    if unit is None:
        return None
    unit = expected if expected and unit_key(expected) == unit_key(unit) else unit
    bears_it = np.array([unit_key(spelling) == unit_key(unit) for spelling in spellings.to_pylist()], bool)[spelling_of]
    if not (coerce or _are_amounts(distinct, parts.filter(bears_it), bears_it, unit)):
        return None
    bare = pc.if_else(bears_it, pc.struct_field(parts, "number"), distinct.text)
    numbers = read_numbers(Cells(bare.take(distinct.codes), cells.native), coerce)
    return numbers and _remembering_words(replace(numbers, unit=unit), distinct, bears_it)


def _commonest_unit(rows: Counter[str], n_filled: int) -> str | None:
    """The unit that most of the filled cells bear, in its commonest spelling."""
    for unit, _ in rows.most_common(3):
        n_rows = sum(own_rows for spelling, own_rows in rows.items() if unit_key(spelling) == unit_key(unit))
        if unit and is_measure(unit) and 2 * n_rows > n_filled:
            return unit
    return None


def _are_amounts(distinct: Distinct, parts: pa.StructArray, bears_it: Mask, unit: str) -> bool:
    """Whether the cells are amounts, and not codes or the steps of a scale with bands such as "10+ years"."""
    if len(parts) < 2 or unit.lower().rstrip(".") in _PLACES_IN_A_SERIES:
        return False
    has_no_space = not pc.any(pc.not_equal(parts.field("space"), "")).as_py()
    is_whole = not any_match(parts.field("number"), "[.,]")
    if has_no_space and is_whole and unit.isascii() and len(unit) == 1 and unit not in _SYMBOLS:
        return False
    is_other = ~bears_it & distinct.matching(r"\d") & distinct.matching(r"[^\d.,\s−-]|\d\s*-")
    share = _SHARE_OF_OTHER_UNITS if len(parts) > _MANY_AMOUNTS else 0
    return bool(distinct.counts[is_other].sum() <= share * distinct.counts.sum())


def _remembering_words(reading: Reading, distinct: Distinct, bears_it: Mask) -> Reading:
    """A model may hold the column as categories, of which a cell such as "NA" was one."""
    is_word = ~bears_it & matching(distinct.text, r"[^\d.,]|^\D+$")
    places = np.flatnonzero(is_word)[:_MOST_WORDS]
    if not len(places):
        return reading
    tags = np.zeros(len(is_word), int)
    tags[places] = WORDS_FROM + np.arange(len(places))

    def values(mark: str) -> Array:
        numbers, own_tags = reading.values(mark).astype(float), tags[distinct.codes]
        return np.where(np.isnan(numbers), tagged_blanks(own_tags), numbers)

    return replace(reading, values=values, blank_words=tuple(distinct.text.take(places).to_pylist()))


def read_value(text: str, unit: str | None) -> float:
    """NaN if it is no number. A bare number is itself in any unit: 0.12 is 12%, and 90 is 0:01:30.

    A point is always the decimal mark, so 1.234 is never a thousand; 1,5 is still one and a half.
    """
    if unit in CLOCK_UNITS and ":" in text:
        return clock_seconds(text)
    reading = read_measures(cell := Cells.of([text]), coerce=True, expected=unit)
    if reading is None or reading.unit != unit:
        reading = read_numbers(cell, coerce=True)
    return float(reading.likeliest_values()[0]) if reading else math.nan
