"""Cells as a file holds them, before any has a type. Every format is read into this."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Integers
from treegui.table.cells import Cells
from treegui.table.notation import ColumnStyle


@dataclass(frozen=True)
class Merge:
    """Cells merged into one, by the first and last of their rows and columns."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Grid:
    """Columns of equal length, with what was learnt in reading them."""

    columns: list[Cells]
    names: list[str] | None = None  # If the format keeps them apart from the cells.
    described: Sequence[ColumnStyle] = ()  # What such a format says of each column.
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    merges: tuple[Merge, ...] = ()
    row_numbers: Sequence[int] | None = None  # In the file, if long gaps between rows were left out.
    notes: tuple[str, ...] = ()

    def numbers_of(self, lines: Integers) -> Integers:
        """Rows' numbers in the file, from 1."""
        return lines + 1 if self.row_numbers is None else np.asarray(self.row_numbers)[lines]

    def number_of(self, line: int) -> int:
        return line + 1 if self.row_numbers is None else self.row_numbers[line]

    def line_of(self, row_number: int) -> int:
        return row_number - 1 if self.row_numbers is None else bisect_left(self.row_numbers, row_number)

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, which: Integers) -> list[list[str]]:
        """A few rows, trimmed."""
        columns = [column.text_at(which).to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]

    def row(self, line: int) -> list[str]:
        return [column.text[line].as_py().strip() for column in self.columns]

    def matching(self, row: Sequence[str]) -> Integers:
        """The rows that read as `row`. Each column looks only at those that the earlier ones let through."""
        if not self.columns:
            return np.arange(0)
        found = np.flatnonzero(self.columns[0].equal_to(row[0]))
        for column, cell in zip(self.columns[1:], row[1:], strict=True):
            if len(found):
                found = found[Cells(column.text_at(found)).equal_to(cell)]
        return found
