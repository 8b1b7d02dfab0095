"""A table as a workbook of one sheet. Text stays text."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import Format, write_worksheet

from treegui.base.arrays import Array
from treegui.scoring.cells import EXCEL_DIGITS, check_cell_length
from treegui.table.units import EXCEL_DAY_OF_1970, SECONDS_IN_A_DAY

_DAY_OF_1901, _DAY_OF_10000 = 367, 2_958_466  # As Excel counts. Its year 1900 has a day too many.
_NARROWEST, _WIDEST = 12, 40  # Characters. The narrowest shows a date.


def mixed_cells(text: pa.Array, values: list[pa.Array], number_format: str | None = None) -> pa.ChunkedArray:
    """A column for a sheet. Each cell is the first of `values` that is not null in its row, or else its text.

    A number format would show a date as a number, so in a column that has one, a stray date stays text.
    """
    values = [choice for choice in values if choice.null_count < len(choice)]
    if number_format:
        values = [choice for choice in values if not _holds_dates(choice)]
    elif values and all(map(_holds_dates, values)):
        number_format = _number_format(values[0])
    choices, about = [*values, text], {"format": number_format or ""}
    fields = [pa.field(str(place), choice.type, metadata=about) for place, choice in enumerate(choices)]
    return pa.chunked_array([pa.StructArray.from_arrays(choices, fields=fields)])


def write_sheet(path: Path, table: pa.Table, batches: Iterable[pa.Table]) -> None:
    """`batches` are the table's rows. They are asked for as they are written, so they can report progress and stop."""
    names = table.column_names
    formats = {name: _number_format(table[name]) for name in names}

    def records() -> Iterator[dict[str, object]]:
        for batch in batches:
            for row in zip(*(_cells(column.combine_chunks()).tolist() for column in batch.columns), strict=True):
                yield dict(zip(names, row, strict=True))

    write_worksheet(
        records() if len(table) else [dict.fromkeys(names)],  # The headings come from the first record.
        str(path),
        sheet_name="Data",
        float_format="General",  # Or a number below a date in its column would take the date's format.
        datetime_format="yyyy-mm-dd",
        freeze_row=1,
        bold_headers=True,
        column_widths={name: min(max(len(name) + 3, len(formats[name]), _NARROWEST), _WIDEST) for name in names},
        column_formats={name: Format().set_num_format(text) for name, text in formats.items() if text},
    )


def _holds_dates(column: pa.Array) -> bool:
    return bool(pa.types.is_date(column.type) or pa.types.is_timestamp(column.type))


def _number_format(column: pa.Array) -> str:
    if pa.types.is_struct(column.type):
        return (column.type.field(0).metadata or {}).get(b"format", b"").decode()
    if not _holds_dates(column):
        return ""
    return "yyyy-mm-dd hh:mm:ss" if (_as_days(column) % 1 > 0).any() else "yyyy-mm-dd"


def _cells(column: pa.Array) -> Array:
    """Python's values, with None for an empty cell. What Excel would round or cannot hold becomes text."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return np.append(_cells(column.dictionary), np.array([None]))[column.indices.fill_null(-1).to_numpy()]
    cells = np.full(len(column), None, object)
    if pa.types.is_struct(kind):
        for choice in column.flatten():
            found = _cells(choice)
            if _holds_dates(choice) and not _number_format(column):  # Among numbers, only its type marks a date.
                found = np.where(np.isnan(_as_numbers(choice)), found, np.array(choice.to_pylist(), object))  # type: ignore[arg-type]
            cells = np.where(np.equal(cells, None), found, cells)  # type: ignore[call-overload]
        return cells
    is_text = pc.invert(column.is_null(nan_is_null=True)).to_numpy(zero_copy_only=False)
    if (numbers := _as_numbers(column)) is not None:
        is_held = np.abs(numbers) < 1e308
        cells[is_held], is_text = numbers[is_held], is_text & ~is_held
    elif pa.types.is_boolean(kind):
        return column.to_numpy(zero_copy_only=False).astype(object)
    texts = [str(value) or None for value in column.filter(is_text).to_pylist()]
    check_cell_length(max(map(len, filter(None, texts)), default=0))
    cells[is_text] = texts
    return cells


def _as_numbers(column: pa.Array) -> Array | None:
    """NaN where Excel cannot hold the value as a number. None if the column holds neither numbers nor dates."""
    kind = column.type
    if _holds_dates(column):
        days = _as_days(column)
        return np.where((days >= _DAY_OF_1901) & (days < _DAY_OF_10000), days, np.nan)
    if pa.types.is_float32(kind):  # By its digits, or 0.1 would become 0.100000001490116.
        column = column.cast(pa.string())
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        text = column.cast(pa.string())
        digits = pc.replace_substring_regex(text, r"E.*|\D", "")
        digits = pc.ascii_trim(digits, "0") if pa.types.is_decimal(kind) else digits
        column = pc.if_else(pc.less_equal(pc.binary_length(digits), EXCEL_DIGITS), text, None)
    elif not pa.types.is_floating(kind):
        return None
    return column.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _as_days(column: pa.Array) -> Array:
    if getattr(column.type, "tz", None):
        column = pc.local_timestamp(column)
    moments = column.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
    return (moments - np.datetime64(0, "us")) / np.timedelta64(SECONDS_IN_A_DAY, "s") + EXCEL_DAY_OF_1970
