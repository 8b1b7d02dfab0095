"""Writing a workbook's cells so that text stays text, and the Model sheet, which is nothing but such cells."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_col_to_name

from treegui.base.errors import TreeguiError
from treegui.base.files import PathLike, replacing
from treegui.scoring.cells import EXCEL_COLUMNS, EXCEL_DIGITS, check_cell_length


@contextmanager
def new_workbook(path: PathLike) -> Iterator[Any]:
    with replacing(path) as draft:
        book = xlsxwriter.Workbook(draft, {"in_memory": True})
        yield book
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None


def write_cell(sheet: Any, row: int, column: int, value: object, style: Any = None) -> None:
    """A number that Excel would round is written as text."""
    if value is None or value == "" or value != value:
        return
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value, style)
    elif isinstance(value, int | float) and abs(value) < (10**EXCEL_DIGITS if isinstance(value, int) else 1e308):
        sheet.write_number(row, column, value, style)
    else:
        check_cell_length(len(text := str(value)))
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text, style)


def letter(column: int) -> str:
    if column >= EXCEL_COLUMNS:
        raise TreeguiError(f"The model needs more than a sheet's {EXCEL_COLUMNS:,} columns. Export SQL or Python.")
    return xl_col_to_name(column, col_abs=True)


class ModelSheet:
    """It holds the tree and all of the user's text, so that no formula need hold any. It fills a column at a time."""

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
