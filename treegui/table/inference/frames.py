"""Words in a DataFrame are read as a file's cells would be."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from treegui.base.progress import Progress
from treegui.table.blanked import with_codes_blank
from treegui.table.categories import looks_like_text
from treegui.table.cells import Cells
from treegui.table.choices import Kind, Question, ReadChoices
from treegui.table.inference.columns import attempt_reading, type_columns
from treegui.table.kinds import kind_of
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, attach_styles, style_of, styles_of
from treegui.table.units import CLOCK_UNITS, is_measure
from treegui.table.zones import Stamps

_HEAD = 1000  # Cells that show whether a column is worth reading.
_FEW_CODES = 12  # So few distinct numbers, held as words, are meant as categories.


def as_kind(column: pd.Series, kind: Kind, notation: str | None, unit: str | None = None) -> pd.Series:
    """A column of any values read as numbers or dates, in `notation` where it shows none of its own."""
    return read_as(Cells.of_column(column), str(column.name), kind, ColumnStyle(notation, unit=unit))


def read_as(cells: Cells, name: str, kind: Kind, earlier: ColumnStyle | None = None) -> pd.Series:
    choices = ReadChoices(kinds={name: kind})
    return type_columns(Sheet.of({name: cells}), choices, Progress(), {name: earlier or ColumnStyle()})[name]


def words_as_numbers(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """The numbers that words spell, with notes on unread cells. All blank, if they are other words."""
    reading = attempt_reading(Cells.of(column.iloc[:_HEAD].dropna().tolist()), None)
    if reading and reading.kind == "number":
        with suppress(Question):
            numbers = as_kind(column, "number", None)
            return numbers.set_axis(column.index), list(style_of(numbers).notes)
    return pd.Series(np.nan, column.index), []


def as_if_read(
    frame: pd.DataFrame, but: Collection[str], keep_codes: Collection[str] | bool = ()
) -> tuple[pd.DataFrame, list[str]]:
    """A frame from Python as a file of it would be read, with notes. Words stay words in the columns of `but`."""
    frame, unread = with_words_typed(frame, but)
    frame = _with_categories(_on_own_clocks(frame), but)
    frame, blanked = with_codes_blank(frame, ReadChoices(keep_codes=keep_codes).keep_codes)
    return frame, unread + blanked


def _with_categories(frame: pd.DataFrame, but: Collection[str]) -> pd.DataFrame:
    """Words that repeat become categories, as in a file. Training would otherwise number them again at each step."""
    frame = frame.copy(deep=False)
    for name in (name for name, dtype in frame.dtypes.items() if dtype.kind == "O" and name not in but):
        head = frame[name].iloc[:_HEAD]
        if not looks_like_text(head.nunique(), head.count(), 0) and kind_of(frame[name]) == "text":
            frame[name] = pd.Categorical.from_codes(*pd.factorize(frame[name]))
    return frame


def _on_own_clocks(frame: pd.DataFrame) -> pd.DataFrame:
    zoned = {str(name): dtype for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.DatetimeTZDtype)}
    if not zoned:
        return frame
    frame, styles = frame.copy(deep=False), styles_of(frame)
    for name in zoned:
        stamps = Stamps.of(frame[name])
        frame[name], styles[name] = stamps.clock, stamps.style()
    attach_styles(frame, styles)
    return frame


def with_words_typed(frame: pd.DataFrame, but: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """pandas leaves dates as words, and numbers too if one cell is a question mark. Also notes on unread cells."""
    typed, notes = frame, list[str]()
    for name in (str(name) for name, dtype in frame.dtypes.items() if dtype.kind == "O" and name not in but):
        head = frame[name].iloc[:_HEAD].dropna()
        reading = attempt_reading(Cells.of(head.tolist()), None) if kind_of(head) == "text" else None
        if reading and (
            reading.kind == "date"
            or reading.unit in CLOCK_UNITS
            or is_measure(reading.unit)
            or len(set(map(str, head))) > _FEW_CODES
        ):
            with suppress(Question):  # What could be read in two ways stays words.
                column = as_kind(frame[name], reading.kind, None)
                typed = frame.copy(deep=False) if typed is frame else typed
                typed[name], notes = column.to_numpy(), [*notes, *style_of(column).notes]
                attach_styles(typed, styles_of(typed) | {name: style_of(column)})
    return typed, notes
