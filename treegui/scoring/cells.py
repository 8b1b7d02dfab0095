"""Values written into spreadsheets so that text stays text."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.table.formats.csv_parser import look_like_formulas

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL = 1_048_576, 16_384, 32_767
EXCEL_DIGITS = 15  # Excel rounds a number that has more.
_MAY_START_A_FORMULA = np.isin(np.arange(256), list(b" \t\n\f\r=+-@" + "＝".encode()[:1]))  # By a cell's first byte.


def delimited(columns: list[pa.Array], separator: str, newline: str) -> memoryview:
    """Rows of text as UTF-8 lines. A cell that Excel would run as a formula gets a leading apostrophe."""

    def cells(column: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(column.type):
            return cells(column.dictionary).take(column.indices).fill_null("")
        text = column.cast(pa.string()).fill_null("")
        if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
            return text
        return _quoted(_defused(text), separator)

    *others, last = map(cells, columns)
    return bytes_of(pc.binary_join_element_wise(*others, pc.binary_join_element_wise(last, newline, ""), separator))


def _defused(text: pa.Array) -> pa.Array:
    """Patterns are slow, so they are tried only if some cell starts suspiciously and is not a plain number."""
    content, ends = np.frombuffer(bytes_of(text), np.uint8), _offsets(text)
    if not len(content):
        return text
    first_bytes = content.take(ends[:-1] - ends[0], mode="clip")
    suspects = text.filter(_MAY_START_A_FORMULA[first_bytes] & (ends[1:] > ends[:-1]))
    with suppress(pa.ArrowInvalid):
        if not pc.is_finite(suspects.cast(pa.float64())).false_count:
            return text
    return pc.if_else(look_like_formulas(text), pc.binary_join_element_wise("'", text, ""), text)


def _quoted(text: pa.Array, separator: str) -> pa.Array:
    marks, content = f'"{separator}\r\n', bytes(bytes_of(text))
    if not any(mark.encode() in content for mark in marks):
        return text
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, f"[{marks}]"), quoted, text)


def _offsets(text: pa.Array) -> Integers:
    return np.frombuffer(text.buffers()[1], np.int32, len(text) + 1, 4 * text.offset)


def bytes_of(text: pa.Array) -> memoryview:
    """Those of all its cells, end to end."""
    offsets = _offsets(text)
    return memoryview(text.buffers()[2] or b"")[offsets[0] : offsets[-1]]


def check_cell_length(characters: int) -> None:
    if characters > EXCEL_CELL:
        raise TreeguiError(f"A cell would hold {characters:,} characters, and Excel's limit is {EXCEL_CELL:,}.")
