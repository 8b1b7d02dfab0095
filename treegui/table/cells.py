"""One column of a file, before it has a type."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Integers, Mask, runs
from treegui.base.threads import lazy
from treegui.table.units import DURATION, show_value, unit_of_format

EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
_BLANK_WORDS = ("", "?", "n/a", "na", "n.a.", "n.a", "nan", "nat", "null", "none", "missing", "\\n", "<na>", "…")
_BLANK_RULES = tuple(mark * length for mark in "-–—－.*#" for length in range(1, 21))
BLANK_MARKS = frozenset((*_BLANK_WORDS, *_BLANK_RULES, *EXCEL_ERRORS))
LARGEST_PLAIN_WHOLE = 1e15  # A spreadsheet keeps 15 digits.
_SAMPLE_RUNS, _SAMPLE_CELLS = 10, 200  # Every column is sampled, so more would slow wide tables.
_CODE_FORMAT = re.compile(r"0[0 -]*0")  # As 00000 or 000-0000.
_DURATION_FORMAT = "[h]:mm:ss"
_WRITTEN_BLANKS = pa.array({"NaN", "NaT", "None", *BLANK_MARKS, *map(str.upper, BLANK_MARKS)})


class Cells:
    """Text, or typed values where the format types whole columns.

    In text, `native` marks cells that a workbook holds as numbers or dates. No local notation applies to those.
    `number_format` is how the file itself shows them, in Excel's terms.
    """

    def __init__(
        self, values: Array | pa.Array | pa.ChunkedArray, native: Mask | None = None, number_format: str | None = None
    ) -> None:
        self.number_format = number_format
        self.values = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        self.native = native
        self.type = self.values.type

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
        has_durations = any(issubclass(kind, timedelta) for kind in set(kinds))
        return cls(spelt, is_float | others, _DURATION_FORMAT if has_durations else None)

    @classmethod
    def of_column(cls, column: pd.Series) -> "Cells":
        return cls.of(column.astype(object).where(column.notna(), "").tolist())

    @classmethod
    def joined(cls, pieces: Sequence["Cells | int"]) -> "Cells":
        """One under another, as text if their types differ. A number stands for so many blanks."""
        present = [piece for piece in pieces if isinstance(piece, Cells)]
        types, formats = {cells.type for cells in present}, {cells.number_format for cells in present} - {None}
        shared = types.pop() if len(types) == 1 else pa.string()
        chunks, native = [], []
        for piece in pieces:
            cells = cls(pa.nulls(piece, shared)) if isinstance(piece, int) else piece
            chunks += (cells.values if cells.type == shared and not cells.is_text else cells.text.cast(shared)).chunks
            is_typed = cells.type != shared and not (cells.is_text or pa.types.is_dictionary(cells.type))
            native.append(np.full(len(cells), is_typed) if cells.native is None else cells.native)
        is_native = np.concatenate(native)
        number_format = formats.pop() if len(formats) == 1 else None
        return cls(pa.chunked_array(chunks, shared), is_native if is_native.any() else None, number_format)

    def formatted_as(self, number_format: str) -> "Cells":
        """With the whole numbers padded, if that is what the format does."""
        formatted = Cells(self.values, self.native, number_format)
        if not formatted.are_padded_codes or self.native is None:
            return formatted
        pattern = _without_escapes(number_format)
        cells = zip(self.text.to_pylist(), self.native.tolist(), strict=True)
        padded = [_padded(cell, pattern) if is_native and cell.isdigit() else cell for cell, is_native in cells]
        return Cells(pa.chunked_array([padded], pa.string()), self.native, number_format)

    @property
    def unit(self) -> str | None:
        return unit_of_format(self.number_format) if self.number_format else None

    @property
    def are_padded_codes(self) -> bool:
        return bool(self.number_format and _CODE_FORMAT.fullmatch(_without_escapes(self.number_format)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.type) or pa.types.is_large_string(self.type))

    @lazy
    def text(self) -> pa.ChunkedArray:
        text = self.values if self.is_text else self.values.cast(pa.string())
        return text.fill_null("") if text.null_count else text

    @lazy
    def distinct(self) -> tuple[pa.Array, Integers]:
        """The distinct cells, and which of them each row holds."""
        encoded = pc.dictionary_encode(self.text).combine_chunks()
        return encoded.dictionary, encoded.indices.to_numpy(zero_copy_only=False)

    def pick(self, rows: slice | Integers) -> "Cells":
        values = self.values[rows] if isinstance(rows, slice) else self.values.take(rows)
        return Cells(values, None if self.native is None else self.native[rows], self.number_format)

    def text_at(self, rows: Integers) -> pa.ChunkedArray:
        """The text of a few rows, given in order. Taking them from a column in many chunks would join them all."""
        if len(rows) and rows[-1] - rows[0] + 1 == len(rows):
            return self.text.slice(rows[0], len(rows))
        chunks = self.text.chunks
        starts = np.cumsum([0, *map(len, chunks)])
        cuts = np.searchsorted(rows, starts).tolist()
        taken = []
        for chunk, start, first, after in zip(chunks, starts, cuts, cuts[1:], strict=False):
            if first < after:
                taken.append(chunk.take(rows[first:after] - start))
        return pa.chunked_array(taken, self.text.type)

    def equal_to(self, cell: str) -> Mask:
        """Which rows read as `cell`, once trimmed."""
        return mask(pc.equal(pc.utf8_trim_whitespace(self.text), cell))

    def filled(self) -> Mask:
        return ~self.equal_to("")

    def runs_along(self, count: int, length: int) -> pa.ChunkedArray:
        """The text of `count` runs of rows, spaced evenly from the first row to the last."""
        return self.text_at(_rows_of_runs(len(self), count, length))

    @lazy
    def sample(self) -> pa.ChunkedArray:
        """A few cells from all along the column: enough to see that it is not worth parsing."""
        if len(self) <= _SAMPLE_RUNS * _SAMPLE_CELLS:
            return self.text
        sample = self.runs_along(_SAMPLE_RUNS, _SAMPLE_CELLS // _SAMPLE_RUNS)
        return pa.chunked_array([sample.combine_chunks()])  # Arrow compiles a pattern anew for each chunk.


@lru_cache(maxsize=4)
def _rows_of_runs(n_rows: int, count: int, length: int) -> Integers:
    return runs(np.linspace(0, n_rows - length, count).astype(int), np.full(count, length))


def mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow's true, false and null as NumPy's true, false and false."""
    if isinstance(flags, pa.ChunkedArray):
        flags = flags.combine_chunks()
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def any_match(text: pa.Array | pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def matching(text: pa.Array | pa.ChunkedArray, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(text, pattern))


def are_blank(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Which cells are empty, or a mark for a blank as programs write them."""
    return pc.is_in(text, _WRITTEN_BLANKS)


def _without_escapes(number_format: str) -> str:
    return re.sub(r'[\\"]', "", number_format)


def _padded(digits: str, pattern: str) -> str:
    if len(digits) > pattern.count("0"):
        return digits
    return pattern.replace("0", "{}").format(*digits.zfill(pattern.count("0")))


def _spell(value: object) -> str:
    if isinstance(value, timedelta):
        return show_value(round(value.total_seconds(), 6), DURATION)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return value.isoformat().replace("T", " ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _spell_numbers(numbers: pa.Array) -> pa.Array:
    """Whole numbers in full, as a sheet shows them, rather than as 1e+10."""
    whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), LARGEST_PLAIN_WHOLE))
    return pc.coalesce(pc.if_else(whole, numbers, None).cast(pa.int64()).cast(pa.string()), numbers.cast(pa.string()))
