"""A scored file goes back as it came, as nearly as the format allows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Mask
from treegui.base.files import PathLike
from treegui.base.progress import Progress
from treegui.scoring.new_rows import NewRows
from treegui.scoring.scored.scoring import Scored
from treegui.scoring.scored.sheet import mixed_cells
from treegui.scoring.scored.tables import as_clock, check_ending, days_if_possible, in_unit, write_table
from treegui.table.cells import Cells, any_match
from treegui.table.choices import ReadChoices
from treegui.table.inference.columns import type_columns
from treegui.table.inference.dates import ZONE
from treegui.table.inference.frames import read_as
from treegui.table.inference.numbers import read_numbers
from treegui.table.inference.reading import unread_among
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import styles_of, unit_of
from treegui.table.units import CLOCK_UNITS, SECONDS_IN_A_DAY, format_of_unit, is_measure

# What a typed value would lose. Of a number: a leading zero or plus, or the E of a code such as 4E1.
# Of a date: its time zone, or that it names only a month.
_LOSSY = {
    "number": r"^\s*(0\d|\+\d+\s*$|\d+E\d+\s*$)",
    "date": rf":\d\d(\.\d+)?( ?[AaPp][Mm])? ?({ZONE})( \(.*\))?\s*$|^\s*\w+\W+\w+\s*$",
}
_MOST_DECIMALS = 6  # That a format shows. The cell itself keeps them all.


def write_scored(scored: Scored, path: PathLike, progress: Progress) -> None:
    """A file that came with semicolons goes back with them, since that is what its owner's Excel opens."""
    ending = check_ending(path)
    if ending == ".xlsx":
        formatted = {name: in_unit(scored.results[name], unit) for name, unit in scored.units.items()}
        scored = replace(scored, results=scored.results | formatted)
    if ending != ".csv":
        inputs = _typed_inputs(scored.rows, scored.choices, progress, for_sheet=ending == ".xlsx")
        write_table(scored.beside_results(inputs), path, progress)
        return
    separator = ";" if scored.rows.sheet.separator == ";" else ","
    if separator == ";" and not any(map(_shows_decimal_point, scored.rows.sheet.columns.values())):
        scored = replace(scored, results=_with_commas(scored))
    write_table(as_it_came(scored), path, progress, separator)


def as_it_came(scored: Scored) -> pa.Table:
    times = {name: as_clock(scored.results[name], unit) for name, unit in scored.units.items() if unit in CLOCK_UNITS}
    scored = replace(scored, results=scored.results | times)
    return scored.beside_results({name: cells.values for name, cells in scored.rows.sheet.columns.items()})


def _shows_decimal_point(cells: Cells) -> bool:
    reading = read_numbers(Cells(cells.sample))
    return reading is not None and reading.notation == "."


def _with_commas(scored: Scored) -> dict[str, pa.Array]:
    results = dict(scored.results)
    for name, values in results.items():
        if pa.types.is_floating(values.type) and scored.units.get(name) not in CLOCK_UNITS:
            results[name] = pc.replace_substring(values.cast(pa.string()), ".", ",")
    return results


def _typed_inputs(
    rows: NewRows, choices: ReadChoices, progress: Progress, *, for_sheet: bool
) -> dict[str, pa.ChunkedArray]:
    """A sheet has a type for each cell. Elsewhere, a column stays text unless typing it loses nothing."""
    typed = _read_all(rows, choices, progress)
    convert = _for_sheet if for_sheet else _for_column
    return {
        name: convert(cells, typed[name]) if cells.is_text else cells.values
        for name, cells in rows.sheet.columns.items()
    }


def _read_all(rows: NewRows, choices: ReadChoices, progress: Progress) -> dict[str, pd.Series]:
    """The numbers and dates that were scored, and the other columns as the reader sees them."""
    typed = {name: rows.as_read[name] for name in rows.as_read.columns if kind_of(rows.as_read[name]) in _LOSSY}
    others = [name for name, cells in rows.sheet.columns.items() if cells.is_text and name not in typed]
    if others:
        has_decimal_comma = any(style.notation == "," for style in styles_of(rows.as_read).values())
        decimal = choices.decimal or ("," if has_decimal_comma else None)
        kinds = {name: kind for name, kind in choices.kinds.items() if name in others}
        choices = ReadChoices(decimal=decimal, date_order=choices.date_order, kinds=kinds)
        frame = type_columns(rows.sheet.only(others), choices, progress, may_ask=False)
        typed |= {name: frame[name] for name in others}
    return typed


def _for_column(cells: Cells, column: pd.Series) -> pa.ChunkedArray:
    is_blank, unit = column.isna().to_numpy(), unit_of(column)
    is_spelt_with_unit = unit and (unit in CLOCK_UNITS or not cells.number_format)
    if is_spelt_with_unit or not _is_typed(cells, column) or unread_among(cells, is_blank).any():
        return pc.if_else(pc.equal(cells.text, ""), None, cells.text)
    return days_if_possible(pa.chunked_array([pa.array(column)]))


def _for_sheet(cells: Cells, column: pd.Series) -> pa.ChunkedArray:
    text, unit = cells.text.combine_chunks(), unit_of(column)
    if unit in CLOCK_UNITS:
        days = pa.array(as_floats(column) / SECONDS_IN_A_DAY, from_pandas=True)
        return mixed_cells(text, [days], cells.number_format or format_of_unit(unit))
    number_format = None
    if cells.native is not None and (cells.are_padded_codes or (cells.unit and cells.unit not in CLOCK_UNITS)):
        number_format = cells.number_format
    if not _is_typed(cells, column):
        return mixed_cells(text, _native_values(cells), number_format)
    if unit and not number_format:
        number_format = _number_format(column, unit)
    return mixed_cells(text, [pa.array(column), *_native_values(cells, column.isna().to_numpy())], number_format)


def _is_typed(cells: Cells, column: pd.Series) -> bool:
    """Whether the column was read as something other than words, and loses nothing by it."""
    if pd.api.types.is_bool_dtype(column):
        return True
    lossy = _LOSSY.get(kind_of(column))
    return lossy is not None and not any_match(cells.text, lossy)


def _native_values(cells: Cells, among: Mask | None = None) -> list[pa.Array]:
    """The numbers and dates that a workbook held as such, in a column of something else."""
    if cells.native is None:
        return []
    is_native = cells.native if among is None else cells.native & among
    if not is_native.any():
        return []
    native = Cells(pc.if_else(is_native, cells.text.combine_chunks(), ""), np.ones_like(is_native))
    typed = [read_as(native, "cells", kind) for kind in ("number", "date")]
    return [pa.array(values) for values in typed if values.dtype.kind != "m"]


def _number_format(column: pd.Series, unit: str) -> str:
    """Excel's format for numbers that bore this unit, with as many decimals as they need."""
    if is_measure(unit):
        return format_of_unit(unit)
    shown = column.dropna().to_numpy(float) * (100 if unit == "%" else 1)
    enough = (places for places in range(_MOST_DECIMALS) if np.allclose(shown.round(places), shown, rtol=1e-12))
    decimals = next(enough, _MOST_DECIMALS)
    if unit == "%":
        return f"{0:.{decimals}f}%"
    return f'"{unit}"#,##{0:.{max(decimals, 2) if decimals else 0}f}'
