"""Delimited text becomes a grid."""

import codecs
import csv
import io
import re
from collections import Counter

import bytesense
import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.table.choices import SEPARATORS, ReadChoices
from treegui.table.grid import Cells, Grid
from treegui.table.limits import check_shape

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16 LE",
    "utf_16_be": "UTF-16 BE",
    "cp1252": "Western (Windows-1252)",
    "cp932": "Japanese (CP932)",
    "cp949": "Korean (CP949)",
}
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
# £ and ¥ in Windows-1252 are also Japanese punctuation, which is how the detector would take a table of prices.
_WESTERN_PRICE = re.compile(rb'[\s,;"(-](\xa3[\s\d),;]|\xa5[\d)])')
_SAMPLE_BYTES = 1 << 18
_PIECE_BYTES, _BLOCK_BYTES = 1 << 21, 1 << 23

csv.field_size_limit(2**31 - 1)


def read_delimited(data: bytes, choices: ReadChoices, progress: Progress) -> Grid:
    data = data[:-1] if data.endswith(b"\n\x1a") else data  # Old programs mark the end with Ctrl-Z.
    hint = "cp1252" if _WESTERN_PRICE.search(data, 0, _SAMPLE_BYTES) else None
    encoding = choices.encoding or bytesense.from_bytes(data, cp_isolation=list(ENCODINGS), encoding_hint=hint).encoding
    if encoding is None:
        raise TreeguiError("This is not a table: the file holds neither text nor a workbook.")
    if choices.encoding or not encoding.startswith("utf_8"):
        data = _as_utf8(data, encoding)
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise TreeguiError("The file is empty.")
    separator = choices.separator
    if declared := _SEPARATOR_LINE.match(data):
        separator, data = separator or declared[1].decode("latin-1"), data[declared.end() :]
    lines = data[:_SAMPLE_BYTES].decode(errors="ignore").splitlines(keepends=True)
    separator = separator or _detect_separator(lines)
    widths = Counter(len(row) for row in csv.reader(lines[:1000], delimiter=separator) if row)
    width = widths.most_common(1)[0][0] if widths else 1
    check_shape(0, max(widths, default=1))
    columns = _parse_in_pieces(data, separator, width, progress)
    return Grid([Cells(column) for column in columns], encoding=encoding, separator=separator)


def _as_utf8(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).encode()
    except LookupError:
        raise TreeguiError(f"There is no encoding named {encoding!r}.") from None
    except ValueError:
        raise TreeguiError(f"The file is not in the encoding {encoding}. Choose another.") from None


def _detect_separator(lines: list[str]) -> str:
    enough = int(np.searchsorted(np.cumsum([len(line) for line in lines[:200]]), 4000))
    sample = "".join(lines[: max(enough, 5)]).replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(SEPARATORS.values()))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _parse_in_pieces(data: bytes, separator: str, width: int, progress: Progress) -> list[pa.ChunkedArray]:
    """Pieces that end at line breaks are parsed side by side, unless a quoted cell turns out to span lines."""
    ends = sorted(
        {data.find(b"\n", at) + 1 or len(data) for at in range(_PIECE_BYTES, len(data), _PIECE_BYTES)} | {len(data)}
    )
    pieces = [memoryview(data)[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    has_quotes = b'"' in data

    def parse(place: int) -> list[pa.ChunkedArray] | None:
        progress.report("Reading", place / len(pieces))
        if has_quotes and _occurrences(pieces[place], '"') % 2:
            return None
        columns = _parse(pieces[place], separator, width, has_quotes, progress.silent())
        return None if has_quotes and len(columns[0]) < _lines(pieces[place]) else columns

    parts = [part for part in parallel(parse, range(len(pieces))) if part]
    if len(parts) < len(pieces):
        _check_quotes(data, separator)
        return _parse(memoryview(data), separator, width, has_quotes, progress)
    rows, widest = sum(len(part[0]) for part in parts), max(map(len, parts))
    check_shape(rows, widest)
    require_memory(4.0 * rows * (widest - width), "Reading this file")
    padded = [
        part + [pa.chunked_array([pa.repeat("", len(part[0]))])] * (widest - len(part)) if len(part) < widest else part
        for part in parts
    ]
    return [
        pa.chunked_array([chunk for column in same for chunk in column.chunks], pa.string())
        for same in zip(*padded, strict=True)
    ]


def _parse(data: memoryview, separator: str, width: int, has_quotes: bool, progress: Progress) -> list[pa.ChunkedArray]:
    """Arrow parses the rows of the usual width. It hands back the others, which are put in their places after."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = next(csv.reader(io.StringIO(row.text, newline=""), delimiter=separator), [])
        return "skip"

    names = [str(index) for index in range(width)]
    batches, rows = [], 0
    try:
        reader = arrow_csv.open_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
        for batch in reader:
            batches.append(batch)
            rows += batch.num_rows
            check_shape(rows + len(odd), width)
            progress.report("Reading", min(len(batches) * _BLOCK_BYTES / len(data), 1))
    except pa.ArrowInvalid:
        raise TreeguiError(f"A row of the file is longer than {_BLOCK_BYTES >> 20} MB, which is the limit.") from None
    columns = list(pa.Table.from_batches(batches, reader.schema).columns)
    return _with_odd_rows(columns, odd) if odd else columns


def _with_odd_rows(columns: list[pa.ChunkedArray], odd: dict[int, list[str]]) -> list[pa.ChunkedArray]:
    regular, width = len(columns[0]), max(len(columns), *map(len, odd.values()))
    check_shape(regular + len(odd), width)
    require_memory(20.0 * (regular + len(odd)) * width, "Reading this file")
    is_odd = np.zeros(regular + len(odd), bool)
    is_odd[list(odd)] = True
    order = np.where(is_odd, regular + np.cumsum(is_odd) - 1, np.cumsum(~is_odd) - 1)
    padded = columns + [pa.chunked_array([pa.repeat("", regular)])] * (width - len(columns))
    extras = ([row[index] if index < len(row) else "" for row in odd.values()] for index in range(width))
    return [
        pa.chunked_array([*column.chunks, pa.array(extra, pa.string())]).take(order)
        for column, extra in zip(padded, extras, strict=True)
    ]


def _check_quotes(data: bytes, separator: str) -> None:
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


def _lines(data: memoryview) -> int:
    return max(_occurrences(data, "\n"), _occurrences(data, "\r")) + (data[-1] not in b"\r\n")


def _occurrences(data: memoryview, character: str) -> int:
    """As `bytes.count`, but quicker and without holding the GIL."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))
