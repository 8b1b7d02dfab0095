"""What a driver gives, Arrow's arrays or Python's values, becomes the cells that a file of the same rows would have."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.table.cells import Cells, any_match
from treegui.table.formats.parquet import cells_of_arrow

Batch = Sequence[pa.Array | Sequence[object]]  # Some rows, column by column.
Answer = tuple[list[str], Iterator[Batch]]  # To a statement: the names of its columns, and its rows.
ROWS_IN_A_BATCH = 20_000  # Progress is reported, and Cancel noticed, between batches.
_DECIMAL_TEXT = pa.opaque(pa.string(), "numeric", "PostgreSQL")  # As PostgreSQL's driver gives a decimal.
_INTERVAL = np.dtype([("months", "<i4"), ("days", "<i4"), ("nanoseconds", "<i8")])
_MICROSECONDS_IN_A_DAY, _DAYS_IN_A_MONTH = 86_400_000_000, 30


def joined_cells(n_columns: int, batches: Iterable[Batch]) -> list[Cells]:
    parts: list[list[pa.Array | Sequence[object]]] = [[] for _ in range(n_columns)]
    for batch in batches:
        for column, values in zip(parts, batch, strict=True):
            column.append(values if isinstance(values, pa.Array) else _as_array(values))
    return [_joined(column) for column in parts]


def _as_array(values: Sequence[object]) -> pa.Array | Sequence[object]:
    """Values of several types, as SQLite allows in one column, stay as they are."""
    if isinstance(next((value for value in values if value is not None), None), Decimal):
        values = [None if value is None else format(value, "f") for value in values]
        return pa.ExtensionArray.from_storage(_DECIMAL_TEXT, pa.array(values, pa.string()))
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return values


def _joined(parts: list[pa.Array | Sequence[object]]) -> Cells:
    arrays = [part for part in parts if isinstance(part, pa.Array)]
    types = {array.type for array in arrays} - {pa.null()}
    if types == {pa.int64(), pa.float64()}:
        types = {pa.float64()}
    if len(arrays) < len(parts) or len(types) > 1:
        lists = (part.to_pylist() if isinstance(part, pa.Array) else part for part in parts)
        return Cells.of([value for part in lists for value in part])
    common = types.pop() if types else pa.string()
    if common == _DECIMAL_TEXT or pa.types.is_decimal(common):
        column = _from_decimals(pa.chunked_array([array.cast(pa.string()) for array in arrays], pa.string()))
    elif pa.types.is_interval(common):
        column = pa.chunked_array(map(_as_duration, arrays))
    else:
        column = pa.chunked_array([array.cast(common, safe=False) for array in arrays], common)
    if pa.types.is_floating(column.type):  # NaN is blank, as in the exported SQL, even in a column of codes.
        column = pc.if_else(pc.is_nan(column), None, column)
    return cells_of_arrow(column)


def _from_decimals(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Whole numbers keep every digit. Those too long for 64 bits stay text, as codes do in a file."""
    if any_match(text, "[^0-9-]"):
        return text.cast(pa.float64())
    try:
        return text.cast(pa.int64())
    except pa.ArrowInvalid:
        return text


def _as_duration(intervals: pa.Array) -> pa.Array:
    parts = np.frombuffer(intervals.buffers()[1], _INTERVAL, len(intervals), intervals.offset * _INTERVAL.itemsize)
    days = parts["months"].astype(np.int64) * _DAYS_IN_A_MONTH + parts["days"]
    microseconds = days * _MICROSECONDS_IN_A_DAY + parts["nanoseconds"] // 1000
    return pa.array(microseconds, pa.duration("us"), mask=intervals.is_null().to_numpy(zero_copy_only=False))
