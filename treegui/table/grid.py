"""Cells as a file holds them, before any has a type. Every format is read into this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Integers
from treegui.table.cells import Cells


@dataclass(frozen=True)
class Grid:
    """Columns of equal length, with what was learnt in reading them. Only Parquet comes with `names`."""

    columns: list[Cells]
    names: list[str] | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def rows(self, which: Integers) -> list[list[str]]:
        """A few rows, trimmed."""
        columns = [column.few(which).to_pylist() for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]

    def matching(self, row: Sequence[str]) -> Integers:
        """The rows that read as `row`. Each column looks only at those that the earlier ones let through."""
        found = None
        for column, cell in sorted(
            zip(self.columns, row, strict=True), key=lambda pair: not pair[0].is_quick_to_search
        ):
            found = column.holding(cell) if found is None else found[Cells(column.few(found)).holding(cell)]
            if not len(found):
                break
        return np.arange(0) if found is None else found
