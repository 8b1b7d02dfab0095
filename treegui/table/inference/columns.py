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
from treegui.table.blanked import labels_of
from treegui.table.categories import in_order, read_words
from treegui.table.cells import LARGEST_PLAIN_WHOLE, Cells
from treegui.table.choices import Kind, ReadChoices
from treegui.table.inference.ambiguity import question_about, settle_notations
from treegui.table.inference.clock import read_clock
from treegui.table.inference.codes import are_multiple_choices
from treegui.table.inference.dates import read_dates, read_dates_among_day_numbers
from treegui.table.inference.measures import read_measures
from treegui.table.inference.numbers import read_numbers
from treegui.table.inference.reading import USUAL_NOTATIONS, Reading
from treegui.table.kinds import widened
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, attach_styles
from treegui.table.stored_numbers import stored_numbers
from treegui.table.units import CLOCK_UNITS, DURATION
from treegui.table.zones import MOMENT, UTC, Stamps

_EXAMPLES = 5  # Unread cells that a note quotes.


@dataclass(frozen=True)
class _TypedColumn:
    values: pd.Series
    style: ColumnStyle = field(default_factory=ColumnStyle)


def type_columns(
    sheet: Sheet,
    choices: ReadChoices,
    progress: Progress,
    earlier: Mapping[str, ColumnStyle] | None = None,
    *,
    may_ask: bool = True,
) -> pd.DataFrame:
    """The typed table. Its columns' styles have notes on cells that could not be read.

    `earlier` has the notations and units that columns had before, as in a model, for use where the file shows none.
    A column that could be read in two ways raises a `Question`, or stays text unless `may_ask`.
    """
    earlier = earlier or {}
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
        described = sheet.described.get(name, ColumnStyle())
        is_converted = pa.types.is_timestamp(cells.type) or pa.types.is_dictionary(cells.type)
        if kind == "number" and is_converted and (described.counted or described.value_labels):
            return Reading("number", lambda mark: stored_numbers(cells.values.to_pandas(), described))
        if reading := attempt_reading(cells, kind, name, earlier.get(name, ColumnStyle()).unit):
            return reading
        if order := orders.get(name):  # It need not name the codes for missing.
            order = list(dict.fromkeys([*order, *labels_of(described.codes, described)]))
        return _words(cells, kinds.get(name), order)

    attempts = dict(zip(names, parallel(attempt, range(len(names))), strict=True))
    readings = {name: found for name, found in attempts.items() if isinstance(found, Reading)}
    expected = {name: style.notation for name, style in earlier.items()}
    notations = settle_notations(readings, replace(choices, separator=sheet.separator), expected)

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
    styles = {name: column.style for name, column in columns.items()}
    for name in styles.keys() & sheet.described.keys():
        styles[name] = replace(styles[name], **sheet.described[name].stated())
    attach_styles(frame, styles)
    return frame


def _words(cells: Cells, kind: Kind | None, order: Sequence[str] | None) -> _TypedColumn:
    """Categories that the file itself lists stay in its order."""
    has_own_order = pa.types.is_dictionary(cells.type) and not order and kind != "text"
    listed = cells.values.combine_chunks().dictionary.cast(pa.string()).to_pylist() if has_own_order else None
    is_ordered = bool(order or (listed and cells.type.ordered))
    values, spellings = read_words(cells, kind, order or (listed if is_ordered else None))
    if listed and not is_ordered and isinstance(values.dtype, pd.CategoricalDtype):
        values = values.cat.reorder_categories(in_order(values.cat.categories.tolist(), listed))
    return _TypedColumn(values, ColumnStyle(spellings=spellings))


def _numbers_or_dates(sheet: Sheet, name: str, reading: Reading, notation: str | None) -> _TypedColumn:
    values = reading.values(notation or USUAL_NOTATIONS[reading.kind])
    notes = [reading.note] if reading.note else []
    if reading.filled is not None and (is_unread := reading.filled & pd.isna(values)).any():
        notes.append(unread_note(sheet, name, reading.kind, is_unread))
    style = ColumnStyle(notation, unit=reading.unit, blank_words=reading.blank_words, are_months=reading.are_months)
    if reading.offsets is not None:
        style = Stamps(values, reading.offsets, reading.place).style(notation)
        if style.offsets and style.zone != UTC:
            notes.append(f"In {name!r}, days and hours are those of the place, and not of UTC.")
    return _TypedColumn(pd.Series(values, copy=False), replace(style, notes=tuple(notes)))


def attempt_reading(cells: Cells, kind: Kind | None, name: str = "", unit: str | None = None) -> Reading | None:
    """The column as numbers or dates, or None if it is words. Given a `kind`, what cannot be read so is blank.

    Cells may bear `unit`, however few do.
    """
    if kind in ("category", "text") or (kind is None and cells.are_padded_codes):
        return None
    reading = _reading(cells, kind, name, unit)
    if reading and reading.kind == "number" and not reading.unit and cells.unit not in (None, *CLOCK_UNITS):
        return replace(reading, unit=cells.unit)
    return reading


def _reading(cells: Cells, kind: Kind | None, name: str, unit: str | None) -> Reading | None:
    if not cells.is_text:
        if (typed := _already_typed(cells.values)) and kind in (None, typed.kind):
            return typed
        if kind is None and pa.types.is_dictionary(cells.type):
            return None
        cells = Cells(cells.text, None if pa.types.is_integer(cells.type) else np.ones(len(cells), bool))
    if kind == "date":
        return read_dates(cells, coerce=True, name=name)
    if kind == "number":
        return (
            read_clock(cells, coerce=True)
            or read_measures(cells, coerce=True, expected=unit)
            or read_numbers(cells, coerce=True)
        )
    numbers = read_numbers(cells)
    if numbers and numbers.filled is None:  # Every cell was read.
        return numbers
    usual = read_dates_among_day_numbers(cells, name) or numbers or read_clock(cells) or read_dates(cells, name=name)
    return usual or read_measures(cells)


def _already_typed(values: pa.ChunkedArray) -> Reading | None:
    if pa.types.is_duration(values.type):
        return Reading("number", lambda mark: values.to_numpy().astype("timedelta64[us]"), unit=DURATION)
    if pa.types.is_timestamp(values.type) and values.type.tz:
        stamps = Stamps.of(values.to_pandas())
        return Reading("date", lambda order: stamps.clock, offsets=stamps.offsets, place=stamps.place)
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        return Reading("date", lambda order: values.to_numpy().astype(MOMENT))
    if pa.types.is_floating(values.type):
        return Reading("number", lambda mark: widened(values.to_numpy()))
    if pa.types.is_integer(values.type):
        largest = pc.max(pc.abs(values.cast(pa.float64(), safe=False))).as_py() or 0
        if largest < LARGEST_PLAIN_WHOLE:
            return Reading("number", lambda mark: values.cast(pa.int64()).to_numpy())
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
