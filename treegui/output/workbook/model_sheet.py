"""The Model sheet, which holds the tree and all of the user's text, so that no formula need hold any."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from treegui.base.errors import TreeguiError
from treegui.scoring.cells import EXCEL_COLUMNS, write_cell


def letter(column: int) -> str:
    if column >= EXCEL_COLUMNS:
        raise TreeguiError(f"The model needs more than a sheet's {EXCEL_COLUMNS:,} columns. Export SQL or Python.")
    return xl_col_to_name(column, col_abs=True)


class ModelSheet:
    """Filled a column at a time."""

    def __init__(self, book: Any, heading_style: Any) -> None:
        self._sheet = book.add_worksheet("Model")
        self._heading_style = heading_style
        self._n_columns = 0
        self._sought: list[int] = []

    def store(self, heading: str, values: Sequence[object]) -> str:
        """Add a column, and give the range of its values."""
        column = self._n_columns
        self._n_columns += 1
        write_cell(self._sheet, 0, column, heading, self._heading_style)
        for row, value in enumerate(values, start=1):
            write_cell(self._sheet, row, column, value)
        return f"Model!{letter(column)}$2:{letter(column)}${len(values) + 1}"

    def cell(self, heading: str, value: object) -> str:
        return self.store(heading, [value]).partition(":")[0]

    def place_of(self, name: str) -> str:
        """Give a cell that will hold the place of a name among the headings, or an error if it is not there."""
        self._sought.append(self._n_columns)
        self.store("column", [name])
        return f"Model!{letter(self._sought[-1])}$3"

    def seek_in(self, headings: str) -> None:
        for column in self._sought:
            is_match = f"INDEX(EXACT(LOWER(TRIM({headings})),LOWER(TRIM({letter(column)}$2))),0)"
            self._sheet.write_array_formula(2, column, 2, column, f"MATCH(TRUE,{is_match},0)", value="")
