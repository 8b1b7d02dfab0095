"""An attempt to read a column as numbers or as dates, which may still depend on a local habit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Array, Integers, Mask
from treegui.table.choices import Kind
from treegui.table.grid import Cells

EXCEL_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!")
BLANK_MARKS = frozenset(
    ("", "?", "n/a", "na", "n.a.", "n.a", "nan", "nat", "null", "none", "missing", "\\n", "<na>", "…", *EXCEL_ERRORS)
) | {mark * times for mark in "-–—－.*#" for times in range(1, 21)}
_GLANCE = 200


@dataclass(frozen=True)
class Reading:
    """`values` takes the habit: a decimal mark or a date order.

    `habit` is the one that the column itself shows, if any. `doubt` is a cell that reads differently under each. With
    both, the habit rests on so few cells that they may be slips of the pen.
    """

    kind: Kind
    values: Callable[[str], Array]
    habit: str | None = None
    doubt: str | None = None
    filled: Mask | None = None


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells, trimmed, so that each is worked on once."""

    text: pa.Array
    codes: Integers
    times: Integers
    filled: Mask

    @classmethod
    def of(cls, text: pa.ChunkedArray) -> "Distinct":
        cells, codes = factorize(text)
        cells = pc.utf8_trim_whitespace(cells)
        blank = pc.is_in(pc.utf8_lower(cells), pa.array(BLANK_MARKS, cells.type))
        return cls(cells, codes, np.bincount(codes, minlength=len(cells)), ~mask(blank))

    def doubt(self, telling: int, either: Mask) -> str | None:
        """A cell that reads either way, unless enough rows are `telling` of one."""
        is_open = either.any() and telling <= 0.03 * self.times[either].sum()
        return str(self.text[int(either.argmax())].as_py()) if is_open else None

    def mostly(self, readable: Mask) -> bool:
        """Whether what cannot be read is only a few stray words."""
        read, strays = self.times[readable].sum(), self.times[self.filled & ~readable].sum()
        scale = np.count_nonzero(readable) <= 10  # As in 1, 2, 3, 4, 5+, where the last is a value like the others.
        few = strays <= (0.02 if scale else 0.1) * (read + strays) or (strays <= 3 and read >= 3 * strays + 2 * scale)
        return bool(read and few)


def factorize(text: pa.ChunkedArray) -> tuple[pa.Array, Integers]:
    """The distinct cells, and which of them each row holds."""
    encoded = pc.dictionary_encode(text).combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy(zero_copy_only=False)


def mask(flags: pa.Array) -> Mask:
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False), bool)


def glance(cells: Cells) -> pa.ChunkedArray:
    """A few cells from all along a column: enough to see that it is not worth parsing."""
    if len(cells) <= 10 * _GLANCE:
        return cells.text
    starts = np.linspace(0, len(cells) - _GLANCE // 10, 10).astype(int)
    parts = [chunk for at in starts for chunk in cells.text[at : at + _GLANCE // 10].chunks]
    return pa.chunked_array([pa.concat_arrays(parts)])  # Arrow compiles a pattern anew for each chunk.


def cast_plain(cells: Cells, kind: pa.DataType) -> Array | None:
    """The fast path, for a column that a program wrote: bare numbers or ISO dates, and empty cells."""

    def cast(text: pa.ChunkedArray) -> Array:
        if not all(np.diff(_offsets(chunk)).all() for chunk in text.chunks if len(chunk)):
            text = pc.if_else(pc.equal(pc.binary_length(text), 0), None, text)
        return np.require(text.cast(kind).to_numpy(), requirements="W")

    try:
        cast(cells.text[:_GLANCE])  # A cast that fails is slow to say so.
        return cast(cells.text) if len(cells) else None
    except pa.ArrowInvalid:
        return None


def _offsets(text: pa.Array) -> Array:
    size = np.int64 if pa.types.is_large_string(text.type) else np.int32
    return np.frombuffer(text.buffers()[1], size)[text.offset : text.offset + len(text) + 1]


def could_be(cells: Cells, pattern: str) -> bool:
    """Whether a fair share of the filled cells match, at a glance."""
    sample = Distinct.of(glance(cells))
    matches = mask(pc.match_substring_regex(sample.text, pattern))
    return bool(2 * sample.times[matches].sum() >= sample.times[sample.filled].sum())
