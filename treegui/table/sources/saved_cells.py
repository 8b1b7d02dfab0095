"""A table's cells, saved so that a column can be read in another way once its file has changed or gone."""

import json
from dataclasses import replace

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from treegui.table.blanked import with_codes_restored
from treegui.table.cells import Cells, mask
from treegui.table.layout.sheet import Sheet
from treegui.table.notation import ColumnStyle, styles_of

_KEY = b"treegui"
_LINES = "lines"
_FROM_THE_FILE = ("label", "former_names", "is_weight", "code_labels", "value_labels", "counted")


def sheet_of_frame(frame: pd.DataFrame, separator: str | None) -> Sheet:
    """For a table that has only its typed columns."""
    described = {
        name: ColumnStyle(**{field: getattr(style, field) for field in _FROM_THE_FILE})
        for name, style in styles_of(frame).items()
    }
    return replace(Sheet.of(cells_by_name(frame), described), separator=separator)


def cells_by_name(frame: pd.DataFrame) -> dict[str, Cells]:
    """Typed columns as cells again, with their codes for missing."""
    arrays = pa.Table.from_pandas(with_codes_restored(frame), preserve_index=False)
    return dict(zip(frame.columns, map(Cells, arrays.columns), strict=True))


def pack_cells(sheet: Sheet) -> bytes:
    """One Parquet file. Its columns go by their places, so that no name can clash."""
    arrays = {_LINES: pa.array(sheet.lines, pa.int64())}
    for place, column in enumerate(sheet.columns.values()):
        arrays[f"cells {place}"] = column.values
        if column.native is not None:
            arrays[f"native {place}"] = pa.array(column.native)
    about = {
        "number_formats": {name: column.number_format for name, column in sheet.columns.items()},
        "described": {name: style.stated() for name, style in sheet.described.items()},
        "separator": sheet.separator,
    }
    written = pa.BufferOutputStream()
    parquet.write_table(pa.table(arrays, metadata={_KEY: json.dumps(about)}), written)
    return bytes(written.getvalue())


def unpack_cells(data: bytes) -> Sheet:
    stored = parquet.read_table(pa.BufferReader(data))
    about, present, columns = json.loads(stored.schema.metadata[_KEY]), set(stored.column_names), {}
    for place, (name, number_format) in enumerate(about["number_formats"].items()):
        native = mask(stored[f"native {place}"]) if f"native {place}" in present else None
        columns[name] = Cells(stored[f"cells {place}"], native, number_format)
    described = {name: ColumnStyle(**fields) for name, fields in about["described"].items()}
    lines = stored[_LINES].to_numpy()
    return Sheet(columns, lines, header_row=None, notes=[], described=described, separator=about["separator"])
