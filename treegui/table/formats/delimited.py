"""Delimited text becomes a grid."""

import csv
import re
from collections import Counter

import clevercsv
import numpy as np

from treegui.base.errors import NoRows
from treegui.base.progress import Progress
from treegui.base.threads import parallel
from treegui.table.cells import Cells
from treegui.table.choices import ReadChoices
from treegui.table.formats.csv_parser import occurrences, parse_columns, without_apostrophes
from treegui.table.formats.encoding import as_utf8, detect_encoding, guess_note
from treegui.table.formats.format import FileBytes, InputFormat
from treegui.table.grid import Grid
from treegui.table.inference.dates import read_dates
from treegui.table.layout.rows import Row, figure_columns, is_figure
from treegui.table.limits import check_shape

_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_SPARE_SPACES = re.compile(rb'("[^"]*")|(?<![^\r\n]) +| +(?=[ \r\n]|\Z)')
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|no|number|name))$|[a-z]I[dD]$")
_MARKS = ",;\t|"
_SAMPLE_BYTES = 1 << 18  # With the next, the most that is looked at to find the shape of the rows.
_SAMPLE_LINES = 1000
_SNIFFED_CHARACTERS = 4000  # The sniffer is slow.

csv.field_size_limit(2**31 - 1)


def _read(source: FileBytes, choices: ReadChoices, progress: Progress) -> Grid:
    data, notes = source.data, []
    if bytes(data[-2:]) == b"\n\x1a":  # Old programs mark the end with Ctrl-Z.
        data = data[:-1]
    encoding = choices.encoding or detect_encoding(data)
    if not choices.encoding and (note := guess_note(encoding)):
        notes.append(note)
    data = as_utf8(data, encoding)
    if not re.search(rb"\S", data):
        raise NoRows("The file is empty.")

    separator = choices.separator
    if declared := _SEPARATOR_LINE.match(data):
        separator = separator or str(declared[1], "latin-1")
        data = data[declared.end() :]
    separator = separator or _detect_separator(data)
    if separator == " " and not _are_even(_first_rows(data, " ")):
        data = _with_single_spaces(data)

    rows = _first_rows(data, separator) or [[""]]
    check_shape(0, max(map(len, rows)))
    if choices.header_row in (None, 1) and _has_row_names(rows):
        data = memoryview(separator.encode() + data.tobytes().lstrip(b"\r\n"))
        notes.append("The header is one cell short, so the first column was taken for row names, as R writes them.")
    usual_width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = parse_columns(data, separator, usual_width, progress)
    if occurrences(data, "'"):
        columns = parallel(without_apostrophes, columns)
    return Grid([Cells(column) for column in columns], encoding=encoding, separator=separator, notes=tuple(notes))


def _first_lines(data: memoryview) -> list[str]:
    lines = [str(line, "utf-8", "ignore") for line in data[:_SAMPLE_BYTES].tobytes().splitlines(keepends=True)]
    if len(data) > _SAMPLE_BYTES and len(lines) > 1:
        lines.pop()  # It was cut short.
    return lines[:_SAMPLE_LINES]


def _first_rows(data: memoryview, separator: str) -> list[Row]:
    return [row for row in csv.reader(_first_lines(data), delimiter=separator) if row]


def _detect_separator(data: memoryview) -> str:
    lines = _first_lines(data)
    if not re.search(f"[{_MARKS}]", re.sub('"[^"]*"', "", "".join(lines[:1]))) and _is_spaced_table(data):
        return " "
    enough = int(np.searchsorted(np.cumsum([len(line) for line in lines[:200]]), _SNIFFED_CHARACTERS))
    sample = "".join(lines[: max(enough, 5)]).replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_MARKS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _is_spaced_table(data: memoryview) -> bool:
    """Whether spaces part columns, and not the words of one column of names, dates or amounts with a unit."""
    rows = _first_rows(data, " ")
    if not _are_even(rows):
        rows = _first_rows(_with_single_spaces(data[: 2 * _SAMPLE_BYTES]), " ")
    if len(rows) < 3 or len(rows[0]) < 2 or not _are_even(rows):
        return False
    body = rows[1:]
    has_other_separator = any(all(mark in "".join(row) for row in body) for mark in ";\t|")
    if has_other_separator or read_dates(Cells.of([" ".join(row) for row in body])):
        return False
    figures = figure_columns(body)
    n_distinct = [len(set(cells)) for cells in zip(*body, strict=True)]
    if len(body[0]) == 2:
        return len(figures) == 2 or (figures == [1] and min(n_distinct) > 1)
    return bool(figures) or 2 * max(n_distinct) <= len(body)


def _are_even(rows: list[Row]) -> bool:
    """Whether the rows are all as wide as the first, or as it and a column of row names."""
    return len({len(row) for row in rows}) == 1 or _has_row_names(rows)


def _with_single_spaces(data: memoryview) -> memoryview:
    return memoryview(_SPARE_SPACES.sub(rb"\1", data.tobytes()))


def _has_row_names(rows: list[Row]) -> bool:
    """Whether every row begins with a name of its own, for which the header has no cell."""
    if len(rows) < 3:
        return False
    header, *body = rows
    if len(header) < 2 or {len(row) for row in body} != {len(header) + 1} or not all(header):
        return False
    ends_in_separator = not any(row[-1].strip() for row in body)
    if ends_in_separator or len({row[0] for row in body}) < len(body):
        return False
    figures = figure_columns(body)
    is_title = not any(is_figure(body[0][place]) for place in figures)
    names_first_column = _KEY_NAME.search(header[0]) and len({row[1] for row in body}) < len(body)
    return not (is_title or names_first_column)


FORMAT = InputFormat(
    label="CSV or other text", endings=(".csv", ".tsv", ".txt"), recognises=lambda source: True, read=_read
)
