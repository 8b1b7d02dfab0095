"""A Parquet file becomes a grid. Its columns keep their types, and those that are no kind of cell become text."""

import pyarrow as pa
from pyarrow import parquet

from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.table.cells import Cells
from treegui.table.choices import ReadChoices
from treegui.table.formats.format import FileBytes, InputFormat
from treegui.table.formats.repeated_text import check_parquet
from treegui.table.grid import Grid
from treegui.table.kinds import widened
from treegui.table.limits import check_shape, check_size

_CELL_TYPES = (
    pa.types.is_boolean,
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_decimal,
    pa.types.is_temporal,
    pa.types.is_string,
    pa.types.is_large_string,
)


def _is_parquet(source: FileBytes) -> bool:
    """A text file could begin with PAR1 too. One that is cut short lacks the closing mark, but has a page header."""
    return source.head.startswith(b"PAR1\x15") or source.head[:4] == bytes(source.data[-4:]) == b"PAR1"


def _read(source: FileBytes, choices: ReadChoices, progress: Progress) -> Grid:
    try:
        # Spark's INT96 moments would be read in nanoseconds, which wrap around after the year 2262.
        file = parquet.ParquetFile(pa.BufferReader(source.data), coerce_int96_timestamp_unit="us")
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        packed = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        unpacked = max(packed, 8 * about.num_rows * about.num_columns)
        check_size(unpacked)
        require_memory(2.5 * unpacked, "Reading this file")
        check_parquet(source.data)
        table = file.read()
    except (pa.ArrowException, OSError):
        raise TreeguiError("The Parquet file is cut short or damaged.") from None
    places = [place for place, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    table = table.select(places)
    return Grid([cells_of_arrow(column) for column in table.columns], names=table.column_names)


def cells_of_arrow(column: pa.ChunkedArray) -> Cells:
    if pa.types.is_float16(column.type):
        return Cells(pa.array(widened(column.to_numpy()), from_pandas=True))
    held = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if any(is_type(held) for is_type in _CELL_TYPES):
        return Cells(column)
    # Only pandas knows what the numbers within its own types, such as periods, stand for.
    is_from_pandas = getattr(held, "extension_name", "").startswith("pandas.")
    values = column.to_pandas().astype("str").fillna("").tolist() if is_from_pandas else column.to_pylist()
    return Cells.of([_text(value) for value in values])


def _text(value: object) -> str:
    if not isinstance(value, bytes):
        return "" if value is None else str(value)
    try:
        return value.decode()  # Older writers store text as plain bytes.
    except UnicodeDecodeError:
        return value.hex()


FORMAT = InputFormat(label="Parquet", endings=(".parquet",), recognises=_is_parquet, read=_read)
