"""A table's cells, saved so that a column can be read in another way once its file has changed or gone."""

import json
from dataclasses import dataclass, replace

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


@dataclass(frozen=True, eq=False)
class TableCells:
    """Nothing else of the file: no other sheet, and no row that was skipped."""

    sheet: Sheet
    separator: str | None = None

    @classmethod
    def of(cls, sheet: Sheet, separator: str | None) -> "TableCells":
        """Without what was worked out from the cells in reading them, which takes as much memory again."""
        columns = {
            name: Cells(cells.values, cells.native, cells.number_format) for name, cells in sheet.columns.items()
        }
        return cls(replace(sheet, columns=columns), separator)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> "TableCells":
        """For a table that has only its typed columns."""
        described = {
            name: ColumnStyle(**{field: getattr(style, field) for field in _FROM_THE_FILE})
            for name, style in styles_of(frame).items()
        }
        return cls(Sheet.of(cells_by_name(frame), described))

    @property
    def nbytes(self) -> int:
        return sum(cells.values.nbytes for cells in self.sheet.columns.values())


def cells_by_name(frame: pd.DataFrame) -> dict[str, Cells]:
    """Typed columns as cells again, with their codes for missing."""
    arrays = pa.Table.from_pandas(with_codes_restored(frame), preserve_index=False)
    return dict(zip(frame.columns, map(Cells, arrays.columns), strict=True))


def pack_cells(cells: TableCells) -> bytes:
    """One Parquet file. Its columns go by their places, so that no name can clash."""
    sheet, arrays = cells.sheet, {_LINES: pa.array(cells.sheet.lines, pa.int64())}
    for place, column in enumerate(sheet.columns.values()):
        arrays[f"cells {place}"] = column.values
        if column.native is not None:
            arrays[f"native {place}"] = pa.array(column.native)
    about = {
        "number_formats": {name: column.number_format for name, column in sheet.columns.items()},
        "described": {name: style.stated() for name, style in sheet.described.items()},
        "separator": cells.separator,
    }
    written = pa.BufferOutputStream()
    parquet.write_table(pa.table(arrays, metadata={_KEY: json.dumps(about)}), written)
    return bytes(written.getvalue())


def unpack_cells(data: bytes) -> TableCells:
    stored = parquet.read_table(pa.BufferReader(data))
    about, present, columns = json.loads(stored.schema.metadata[_KEY]), set(stored.column_names), {}
    for place, (name, number_format) in enumerate(about["number_formats"].items()):
        native = mask(stored[f"native {place}"]) if f"native {place}" in present else None
        columns[name] = Cells(stored[f"cells {place}"], native, number_format)
    described = {name: ColumnStyle(**fields) for name, fields in about["described"].items()}
    sheet = Sheet(columns, stored[_LINES].to_numpy(), header_row=None, notes=[], described=described)
    return TableCells(sheet, about["separator"])
