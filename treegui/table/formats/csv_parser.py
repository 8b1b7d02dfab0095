"""Delimited text of any shape becomes columns of text, by Arrow's parser."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.table.formats.format import line_pieces
from treegui.table.limits import check_shape

_BLOCK_BYTES = 1 << 23  # Arrow needs each row to fit in a block, so this is also the longest row.
_COLUMN_BYTES = 1 << 15  # Each chunk of a column has a cost, so a wide table is cut into longer pieces.
# A leading apostrophe keeps Excel from running text as a formula. It is no part of the text.
_FORMULA_START = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_HARMLESS = r"^\s*(-+|[+-]\s*\p{Sc}?\s*[\d.,'’\x{a0}\x{202f} ]*\d\.?([eE][+-]?\d+)?\s*[%\p{Sc}]?)\s*$"


def parse_columns(data: memoryview, separator: str, width: int, progress: Progress) -> list[pa.ChunkedArray]:
    """Pieces that end between rows are parsed side by side, if the quotation marks show where that is."""
    pieces = _pieces_of_whole_rows(data, separator, width)
    if pieces is None:
        columns = list(_parse(data, separator, width, progress).columns)
        if _spans_lines(columns, data):
            _check_quotes(data, separator)
        return columns

    def parse(place: int) -> pa.Table:
        progress.report("Reading", place / len(pieces))
        return _parse(pieces[place], separator, width, progress.silent())

    parts = parallel(parse, range(len(pieces)))
    n_rows, widest = sum(map(len, parts)), max(part.num_columns for part in parts)
    check_shape(n_rows, widest)
    require_memory(4.0 * n_rows * (widest - width), "Reading this file")
    return list(pa.concat_tables(parts, promote_options="default").columns)  # Narrower parts gain null columns.


def _pieces_of_whole_rows(data: memoryview, separator: str, width: int) -> list[memoryview] | None:
    """None if a quotation mark stands within a cell, as in 5" nail: counting the marks then proves nothing."""
    is_boundary = np.zeros(256, bool)
    is_boundary[list(f'{separator}"\r\n'.encode())] = True
    pieces, start, is_open = [], 0, False
    for span in line_pieces(data):
        text = np.frombuffer(data[span], np.uint8)
        marks = np.flatnonzero(text == ord('"'))
        opening, closing = marks[int(is_open) :: 2], marks[int(not is_open) :: 2]
        neighbours = text.take(np.concatenate([opening - 1, closing + 1]), mode="clip")
        if not is_boundary[neighbours].all():
            return None
        is_open ^= len(marks) % 2 == 1
        if not is_open and (span.stop - start >= width * _COLUMN_BYTES or span.stop == len(data)):
            pieces.append(data[start : span.stop])
            start = span.stop
    return None if is_open else pieces


def _parse(data: memoryview, separator: str, width: int, progress: Progress) -> pa.Table:
    """Arrow parses the rows of the usual width. It hands back the others, which are put in their places after."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = next(csv.reader(io.StringIO(row.text, newline=""), delimiter=separator), [])
        return "skip"

    names = [str(index) for index in range(width)]
    block_bytes = max(_BLOCK_BYTES, 2 * width * _COLUMN_BYTES)
    batches, rows = [], 0
    try:
        reader = arrow_csv.open_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_bytes),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        for batch in reader:
            batches.append(batch)
            rows += batch.num_rows
            check_shape(rows + len(odd), width)
            progress.report("Reading", min(len(batches) * block_bytes / len(data), 1))
    except pa.ArrowInvalid:
        raise TreeguiError(f"A row of the file is longer than {block_bytes >> 20} MB, which is the limit.") from None
    table = pa.Table.from_batches(batches, reader.schema)
    return _with_odd_rows(table, odd) if odd else table


def _with_odd_rows(table: pa.Table, odd: dict[int, list[str]]) -> pa.Table:
    regular, width = len(table), max(table.num_columns, *map(len, odd.values()))
    check_shape(regular + len(odd), width)
    require_memory(20.0 * (regular + len(odd)) * width, "Reading this file")
    is_odd = np.zeros(regular + len(odd), bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, regular + np.cumsum(is_odd) - 1, np.cumsum(~is_odd) - 1)
    of_odd = {str(place): [row[place] if place < len(row) else "" for row in odd.values()] for place in range(width)}
    return pa.concat_tables([table, pa.table(of_odd)], promote_options="default").take(order)


def _check_quotes(data: memoryview, separator: str) -> None:
    """A quotation mark that is never properly closed would swallow the rows after it."""
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), delimiter=separator, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > line or "end of data" in str(error):
                raise TreeguiError(
                    f"A quotation mark opens on line {line:,} and is never closed. "
                    "The file is cut short, or that mark is a stray one."
                ) from None


def _spans_lines(columns: list[pa.ChunkedArray], data: memoryview) -> bool:
    """Whether a quoted cell holds a line break."""
    return len(columns[0]) < _lines(data) or any((column[-1].as_py() or "").endswith("\n") for column in columns)


def _lines(data: memoryview) -> int:
    breaks = max(occurrences(data, "\n"), occurrences(data, "\r"))
    return breaks if data[-1] in b"\r\n" else breaks + 1


def occurrences(data: memoryview, character: str) -> int:
    """As `bytes.count`, but quicker and without holding the GIL."""
    text = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(text[span] == ord(character))) for span in line_pieces(data))


def look_like_formulas(text: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return pc.and_not(pc.match_substring_regex(text, _FORMULA_START), pc.match_substring_regex(text, _HARMLESS))


def without_apostrophes(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Only those that writing the cell would add again are removed."""
    is_marked = pc.starts_with(text, "'")
    if not pc.any(is_marked).as_py():
        return text
    rest = pc.utf8_slice_codeunits(text, 1)
    return pc.if_else(pc.and_(is_marked, look_like_formulas(rest)), rest, text)
