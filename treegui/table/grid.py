"""Cells as a file holds them, before any has a type. Every format is read into this."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Integers, Mask


@dataclass(frozen=True)
class Cells:
    """One column: text, or typed values where the format types whole columns.

    In text, `native` marks cells that a workbook holds as numbers or dates. No local habit applies to those.
    """

    values: pa.ChunkedArray
    native: Mask | None = None

    @classmethod
    def of(cls, values: Sequence[object]) -> "Cells":
        """From a workbook's cells, or any other Python values."""
        kinds = list(map(type, values))
        if set(kinds) <= {str}:
            return cls(pa.chunked_array([values], pa.string()))
        is_float = np.array([kind is float for kind in kinds])
        numbers = pa.array([value if kind is float else None for value, kind in zip(values, kinds, strict=True)])
        text = [None if kind is float else _spell(value) for value, kind in zip(values, kinds, strict=True)]
        others = np.array([kind not in (str, float, bool) for kind in kinds])
        spelt = pc.coalesce(_spell_numbers(numbers.cast(pa.float64())), pa.array(text, pa.string()))
        return cls(pa.chunked_array([spelt]), is_float | others)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.values.type) or pa.types.is_large_string(self.values.type))

    @cached_property
    def text(self) -> pa.ChunkedArray:
        text = self.values if self.is_text else self.values.cast(pa.string())
        return text.fill_null("") if text.null_count else text

    def pick(self, rows: slice | Integers) -> "Cells":
        values = self.values[rows] if isinstance(rows, slice) else self.values.take(rows)
        return Cells(values, None if self.native is None else self.native[rows])


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return value.isoformat().replace("T", " ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _spell_numbers(numbers: pa.Array) -> pa.Array:
    """Whole numbers in full, as a sheet shows them, rather than as 1e+10."""
    whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), 1e15))
    return pc.coalesce(pc.if_else(whole, numbers, None).cast(pa.int64()).cast(pa.string()), numbers.cast(pa.string()))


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
        columns = [_few(column, which) for column in self.columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]

    def matching(self, row: Sequence[str]) -> Integers:
        """The rows that read as `row`. Each column looks only at those that the earlier ones let through."""
        found = None
        for column, cell in zip(self.columns, row, strict=True):
            text = column.text if found is None else column.text.take(found)
            same = np.flatnonzero(pc.equal(pc.utf8_trim_whitespace(text), cell).combine_chunks().to_numpy(False))
            found = same if found is None else found[same]
            if not len(found):
                break
        return np.arange(0) if found is None else found


def _few(column: Cells, which: Integers) -> list[str]:
    """Slice first: taking from a column in many chunks would join them all."""
    if not len(which):
        return []
    return list(column.text[which.min() : which.max() + 1].take(which - which.min()).to_pylist())
