"""An attempt to read a column as numbers or as dates, which may still depend on a local notation."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from treegui.base.arrays import Array, Integers, Mask
from treegui.table.cells import BLANK_MARKS, Cells, are_blank, mask, matching
from treegui.table.choices import Kind

USUAL_NOTATIONS = {"number": ".", "date": "day-first"}
_SHARE_OF_SLIPS = 0.03  # So few cells in another notation may be typing mistakes.
_LONGEST_SCALE = 10  # As in 1, 2, 3, 4, 5+, where the last is a value like the others.
_END_OF_SCALE = r"^\d+ ?(\+$|[-–=(] ?\pL)"  # As 5+ or "10 - Very likely".
# A stray is a word among numbers or dates, and becomes blank. Higher limits would blank real categories, and lower
# ones would turn a column of numbers with a few remarks into text.
_SHARE_OF_STRAYS = 0.1
_SHARE_OF_STRAYS_ON_A_SCALE = 0.02  # Beside few distinct numbers, a word is more likely a category.
_FEW_STRAYS = 3  # Allowed even in a short column.
_LEAST_SHARE_READ = 0.25  # Where the strays are a few words that repeat, such as "Prefer not to say".


@dataclass(frozen=True)
class Reading:
    """With both a `notation` and an `ambiguous_cell`, the notation rests on so few cells that they may be slips."""

    kind: Kind
    values: Callable[[str], Array]  # Takes a notation: a decimal mark or a date order.
    notation: str | None = None  # The one that the column itself shows.
    ambiguous_cell: str | None = None  # One that reads differently in each notation.
    filled: Mask | None = None  # The rows that hold something, if some of them may be unreadable.
    unit: str | None = None
    note: str | None = None  # What was assumed.
    blank_words: tuple[str, ...] = ()  # As in `ColumnStyle`.
    offsets: Integers | None = None  # For each time, the minutes by which its clock is ahead of UTC.
    place: str | None = None  # Their zone's name, if the file gives it.
    are_months: bool = False  # As in `ColumnStyle`.

    def likeliest_values(self) -> Array:
        """In the notation that the column shows, or else in the usual one."""
        return self.values(self.notation or USUAL_NOTATIONS[self.kind])


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells, trimmed, so that each is worked on once."""

    text: pa.Array
    codes: Integers  # Which of them each row holds.
    counts: Integers  # How many rows hold each.
    filled: Mask  # Which are not a mark for a blank.

    @classmethod
    def of(cls, column: Cells) -> "Distinct":
        cells, codes = column.distinct
        cells = pc.utf8_trim_whitespace(cells)
        blank = pc.is_in(pc.utf8_lower(cells), pa.array(BLANK_MARKS, cells.type))
        return cls(text=cells, codes=codes, counts=np.bincount(codes, minlength=len(cells)), filled=~mask(blank))

    def matching(self, pattern: str) -> Mask:
        return matching(self.text, pattern)

    def ambiguous_cell(self, decisive_rows: int, is_ambiguous: Mask) -> str | None:
        """A cell that reads either way, unless enough rows read only one way."""
        if is_ambiguous.any() and decisive_rows <= _SHARE_OF_SLIPS * self.counts[is_ambiguous].sum():
            return str(self.text[int(is_ambiguous.argmax())].as_py())
        return None

    def mostly(self, readable: Mask) -> bool:
        """Whether what cannot be read is only a few stray words."""
        read = int(self.counts[readable].sum())
        strays = int(self.counts[self.filled & ~readable].sum())
        if not read:
            return False
        if np.count_nonzero(readable) <= _LONGEST_SCALE:
            if (~readable & self.matching(_END_OF_SCALE)).any():
                return False
            share, fewest_read = _SHARE_OF_STRAYS_ON_A_SCALE, 3 * strays + 2
        elif self._repeat_few_words(self.filled & ~readable):
            return read >= _LEAST_SHARE_READ * (read + strays)
        else:
            share, fewest_read = _SHARE_OF_STRAYS, 3 * strays
        return strays <= share * (read + strays) or (strays <= _FEW_STRAYS and read >= fewest_read)

    def _repeat_few_words(self, is_stray: Mask) -> bool:
        """As "Prefer not to say" does. With a digit, as in 65+, a cell is a value and not the lack of one."""
        return bool(np.count_nonzero(is_stray) <= _FEW_STRAYS and not (is_stray & self.matching(r"\d")).any())


def likelier_notation(fits: Mapping[str, Mask], counts: Integers) -> tuple[str | None, int]:
    """Of two notations, that which alone fits more rows, and how many. `counts` has the rows of each distinct cell."""
    first, second = fits
    only_first = int(counts[fits[first] & ~fits[second]].sum())
    only_second = int(counts[fits[second] & ~fits[first]].sum())
    if not only_first and not only_second:
        return None, 0
    return (first, only_first) if only_first >= only_second else (second, only_second)


def unread_among(cells: Cells, became_blank: Mask) -> Mask:
    """Which of the cells that became blank did hold something."""
    is_unread = np.zeros(len(cells), bool)
    if len(rows := np.flatnonzero(became_blank)):
        distinct = Distinct.of(Cells(cells.text_at(rows)))
        is_unread[rows] = distinct.filled[distinct.codes]
    return is_unread


def cast_plain(cells: Cells, kind: pa.DataType) -> Array | None:
    """The fast path, for a column that a program wrote: bare numbers or ISO dates, and perhaps blanks."""
    if not len(cells):
        return None
    for prepare in (lambda text: text, _with_nulls):
        with suppress(pa.ArrowInvalid):
            for some in (cells.sample[:10], cells.sample):  # The longer a cast, the slower it is to fail.
                prepare(some).cast(kind)
            return np.require(prepare(cells.text).cast(kind).to_numpy(), requirements="W")
    return None


def _with_nulls(text: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.if_else(are_blank(text), None, text)


def could_be(cells: Cells, pattern: str) -> bool:
    """Whether a fair share of the filled cells in a sample match."""
    sample = Distinct.of(Cells(cells.sample))
    # Arrow would compile the pattern on every call, and one with Unicode classes takes it milliseconds.
    matches = np.array([regex.search(pattern, cell[:100]) is not None for cell in sample.text.to_pylist()], bool)
    if 2 * np.count_nonzero(matches) > np.count_nonzero(sample.filled):  # The others may be one word, repeated.
        return True
    return bool(2 * sample.counts[matches].sum() >= sample.counts[sample.filled].sum())
