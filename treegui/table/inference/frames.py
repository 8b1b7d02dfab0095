"""Words in a DataFrame are read as a file's cells would be."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from treegui.base.progress import Progress
from treegui.table.blanked import with_codes_blank
from treegui.table.cells import Cells
from treegui.table.choices import Kind, Question, ReadChoices
from treegui.table.inference.columns import attempt_reading, type_columns
from treegui.table.kinds import kind_of
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, attach_styles, styles_of
from treegui.table.units import CLOCK_UNITS, is_measure
from treegui.table.zones import Stamps

_HEAD = 1000
_FEW_CODES = 12  # So few distinct numbers, held as words, are meant as categories.


def as_kind(column: pd.Series, kind: Kind, notation: str | None, unit: str | None = None) -> pd.Series:
    """A column of any values read as numbers or dates, in `notation` where it shows none of its own."""
    return read_as(cells_of(column), str(column.name), kind, notation, unit)[0]


def cells_of(column: pd.Series) -> Cells:
    return Cells.of(column.astype(object).where(column.notna(), "").tolist())


def read_as(
    cells: Cells, name: str, kind: Kind, notation: str | None, unit: str | None = None
) -> tuple[pd.Series, ColumnStyle]:
    frame, _ = _read(cells, name, kind, notation, unit)
    return frame[name], styles_of(frame).get(name, ColumnStyle())


def _read(
    cells: Cells, name: str, kind: Kind, notation: str | None, unit: str | None = None
) -> tuple[pd.DataFrame, list[str]]:
    sheet = Sheet({name: cells}, lines=np.arange(len(cells)) + 1, header_row=None, notes=[])
    return type_columns(
        sheet, ReadChoices(kinds={name: kind}), Progress(), expected={name: notation}, units={name: unit}
    )


def words_as_numbers(column: pd.Series) -> tuple[pd.Series, list[str]]:
    """The numbers that words spell, with notes on unread cells. All blank, if they are other words."""
    reading = attempt_reading(Cells.of(column.iloc[:_HEAD].dropna().tolist()), None)
    if reading and reading.kind == "number":
        with suppress(Question):
            alone, unread = _read(cells_of(column), str(column.name), "number", None)
            return alone.iloc[:, 0].set_axis(column.index), unread
    return pd.Series(np.nan, column.index), []


def as_if_read(
    frame: pd.DataFrame, but: Collection[str], keep_codes: Collection[str] | bool = ()
) -> tuple[pd.DataFrame, list[str]]:
    """A frame from Python as a file of it would be read, with notes. Words stay words in the columns of `but`."""
    frame, unread = with_words_typed(frame, but)
    frame, blanked = with_codes_blank(_on_own_clocks(frame), ReadChoices(keep_codes=keep_codes).keep_codes)
    return frame, unread + blanked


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
                alone, unread = _read(cells_of(frame[name]), name, reading.kind, None)
                typed = frame.copy(deep=False) if typed is frame else typed
                typed[name], notes = alone[name].to_numpy(), notes + unread
                attach_styles(typed, styles_of(typed) | styles_of(alone))
    return typed, notes
