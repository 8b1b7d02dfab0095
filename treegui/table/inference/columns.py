"""The one step that turns cells into typed columns, whatever the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Mask
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.base.words import count, find_name, listing
from treegui.table.categories import read_words
from treegui.table.cells import LARGEST_PLAIN_WHOLE, Cells
from treegui.table.choices import Kind, ReadChoices
from treegui.table.inference.ambiguity import question_about, settle_notations
from treegui.table.inference.clock import read_clock
from treegui.table.inference.codes import are_multiple_choices
from treegui.table.inference.dates import MOMENT, read_dates, read_dates_among_day_numbers
from treegui.table.inference.numbers import read_numbers
from treegui.table.inference.reading import Reading
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, attach_styles
from treegui.table.units import CLOCK_UNITS, DURATION

_USUAL = {"number": ".", "date": "day-first"}
_EXAMPLES = 5


@dataclass(frozen=True)
class _TypedColumn:
    values: pd.Series
    style: ColumnStyle = field(default_factory=ColumnStyle)


def type_columns(
    sheet: Sheet,
    choices: ReadChoices,
    progress: Progress,
    separator: str | None = None,
    expected: Mapping[str, str | None] | None = None,
    *,
    may_ask: bool = True,
) -> tuple[pd.DataFrame, list[str]]:
    """The typed table, and notes on cells that could not be read.

    `expected` gives columns the notation that a model stored, for use where the file shows none. A column
    that could be read in two ways raises a `Question`, or stays text unless `may_ask`.
    """
    kinds = {find_name(name, sheet.columns): kind for name, kind in choices.kinds.items()}
    orders = {find_name(name, sheet.columns): order for name, order in choices.orders.items()}
    names = list(sheet.columns)

    def attempt(place: int) -> Reading | _TypedColumn:
        """Words are done at once. Numbers and dates may depend on what the other columns show."""
        progress.report("Finding each column's kind", place / len(names))
        name = names[place]
        cells = sheet.columns[name]
        kind = "category" if name in orders else kinds.get(name)
        if kind is None and are_multiple_choices(cells):
            note = f"In {name!r}, cells such as 1,3 were read as lists of choices. For decimals, read it as numbers."
            words = _words(cells, "category", None)
            return replace(words, style=replace(words.style, notes=(note,)))
        if reading := attempt_reading(cells, kind, name):
            return reading
        return _words(cells, kinds.get(name), orders.get(name) or _own_order(cells))

    attempts = dict(zip(names, parallel(attempt, range(len(names))), strict=True))
    readings = {name: found for name, found in attempts.items() if isinstance(found, Reading)}
    notations = settle_notations(readings, choices, separator, expected or {})

    def finish(name: str) -> _TypedColumn:
        progress.check()
        found = attempts[name]
        if isinstance(found, _TypedColumn):
            return found
        if notations[name] or not found.ambiguous_cell:
            return _numbers_or_dates(sheet, name, found, notations[name])
        if may_ask:
            raise question_about(name, found)
        return _words(sheet.columns[name], "text", None)

    columns = dict(zip(names, parallel(finish, names), strict=True))
    frame = pd.DataFrame({name: column.values for name, column in columns.items()}, copy=False)
    attach_styles(
        frame, {name: _as_described(column.style, sheet.described.get(name)) for name, column in columns.items()}
    )
    return frame, [note for column in columns.values() for note in column.style.notes]


def _as_described(style: ColumnStyle, described: ColumnStyle | None) -> ColumnStyle:
    """With all that the file says of the column."""
    return replace(style, **described.stated()) if described else style


def _words(cells: Cells, kind: Kind | None, order: Sequence[str] | None) -> _TypedColumn:
    values, spellings = read_words(cells, kind, order)
    return _TypedColumn(values, ColumnStyle(spellings=spellings))


def _numbers_or_dates(sheet: Sheet, name: str, reading: Reading, notation: str | None) -> _TypedColumn:
    values = reading.values(notation or _USUAL[reading.kind])
    notes = [f"In {name!r}, {reading.note}"] if reading.note else []
    if reading.filled is not None and (is_unread := reading.filled & pd.isna(values)).any():
        notes.append(unread_note(sheet, name, reading.kind, is_unread))
    return _TypedColumn(pd.Series(values, copy=False), ColumnStyle(notation, unit=reading.unit, notes=tuple(notes)))


def attempt_reading(cells: Cells, kind: Kind | None, name: str = "") -> Reading | None:
    """The column as numbers or dates, or None if it is words. Given a `kind`, what cannot be read so is blank."""
    if kind in ("category", "text") or (kind is None and cells.are_padded_codes):
        return None
    reading = _reading(cells, kind, name)
    if reading and reading.kind == "number" and not reading.unit and cells.unit not in (None, *CLOCK_UNITS):
        return replace(reading, unit=cells.unit)
    return reading


def _reading(cells: Cells, kind: Kind | None, name: str) -> Reading | None:
    if not cells.is_text:
        if (typed := _already_typed(cells.values)) and kind in (None, typed.kind):
            return typed
        if kind is None and pa.types.is_dictionary(cells.type):
            return None
        cells = Cells(cells.text, None if pa.types.is_integer(cells.type) else np.ones(len(cells), bool))
    if kind == "date":
        return read_dates(cells, coerce=True, name=name)
    if kind == "number":
        return read_clock(cells, coerce=True) or read_numbers(cells, coerce=True)
    numbers = read_numbers(cells)
    if numbers and numbers.filled is None:  # Every cell was read.
        return numbers
    return read_dates_among_day_numbers(cells, name) or numbers or read_clock(cells) or read_dates(cells, name=name)


def _already_typed(values: pa.ChunkedArray) -> Reading | None:
    if pa.types.is_duration(values.type):
        return Reading("number", lambda mark: values.to_numpy().astype("timedelta64[us]"), unit=DURATION)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return Reading("date", lambda order: values.to_numpy().astype(MOMENT))
    if pa.types.is_floating(values.type):
        return Reading("number", lambda mark: values.to_numpy().astype(float, copy=False))
    if pa.types.is_integer(values.type):
        largest = pc.max(pc.abs(values.cast(pa.float64(), safe=False))).as_py() or 0
        if largest < LARGEST_PLAIN_WHOLE:
            return Reading("number", lambda mark: values.cast(pa.int64()).to_numpy())
    return None


def _own_order(cells: Cells) -> list[str] | None:
    if pa.types.is_dictionary(cells.type) and cells.type.ordered:
        return list(cells.values.combine_chunks().dictionary.cast(pa.string()).to_pylist())
    return None


def unread_note(sheet: Sheet, name: str, kind: Kind, is_unread: Mask) -> str:
    rows = np.flatnonzero(is_unread)
    cells = sheet.columns[name].text_at(rows[:_EXAMPLES]).to_pylist()
    examples = [f"{cell[:30]!r} (row {sheet.lines[row]:,})" for cell, row in zip(cells, rows, strict=False)]
    if len(rows) > _EXAMPLES:
        examples.append(f"{len(rows) - _EXAMPLES:,} more")
    return (
        f"In {name!r}, {count(len(rows), 'cell')} could not be read as a {kind} and became blank: {listing(examples)}."
    )
