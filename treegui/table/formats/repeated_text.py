"""A file may store a text once and show it in many cells. Its size in memory is worked out before it is read."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from treegui.base.arrays import Integers
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.table.formats.xls_text import shared_lengths_in_xls
from treegui.table.limits import check_size

_ALWAYS_READ = 200_000_000  # Bytes of text.
_MOST_GROWTH = 20  # Times the unpacked file. A sheet grows so only if its cells average some 500 characters.
_COPIES = 3  # Of the text, that reading holds at once.
_XML_OF_A_CELL = 25  # Bytes, at the least. Other formats are allowed as much, so that all have one limit.


def check_text(text: float, unpacked: float) -> None:
    """Both are in bytes: the text of all the cells, and the file in which each text may be stored once."""
    if text > max(_ALWAYS_READ, _MOST_GROWTH * unpacked):
        raise TreeguiError(
            f"The file repeats long text in so many cells that it would fill {text / 1e9:,.1f} GB, over "
            f"{_MOST_GROWTH} times its own size once unpacked. Shorten that text, or remove its column."
        )
    check_size(int(text))
    require_memory(_COPIES * text, "Reading the text in this file")


def _total(lengths: Integers, places: Integers) -> int:
    return int(lengths[places[places < len(lengths)]].sum())


# xlsx

_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
_USE_OF_SHARED = re.compile(rb"""\st=["']s["'].{0,300}?<v>\s*(\d{1,10})""", re.DOTALL)


def shared_lengths(shared_strings: bytes) -> Integers:
    """The length of each shared text in bytes, with its markup."""
    starts = np.fromiter((found.start() for found in _SHARED_STRING.finditer(shared_strings)), np.int64)
    return np.diff(starts, append=len(shared_strings))


def text_in_xlsx(sheet: bytes, lengths: Integers) -> int:
    """The bytes of shared text in a sheet's cells, or 0 if all the texts are too short to pass the limit."""
    if lengths.max(initial=0) <= _MOST_GROWTH * _XML_OF_A_CELL:
        return 0
    return _total(lengths, np.fromiter(map(int, _USE_OF_SHARED.findall(sheet)), np.int64))


# ods

_REPEATED_ROWS = re.compile(rb'number-rows-repeated="(\d{1,18})"')
_REPEATED_CELL = re.compile(rb'number-columns-repeated="(\d{1,18})"[^>]*(?<!/)>')
_SPACES = re.compile(rb'<text:s text:c="(\d{1,18})"')
_TEXT = re.compile(rb'>([^<]+)|string-value="([^"]*)')


def text_in_ods(content: bytes) -> int:
    """The bytes of text in the rows that are repeated, or that have a repeated cell or space."""
    total = 0
    for row in content.split(b"<table:table-row")[1:]:
        if (rows := _REPEATED_ROWS.search(row)) or _REPEATED_CELL.search(row) or _SPACES.search(row):
            total += (int(rows[1]) if rows else 1) * sum(map(_text_in_ods_cell, row.split(b"<table:table-cell")[1:]))
    return total


def _text_in_ods_cell(cell: bytes) -> int:
    text = sum(
        len((shown or value).strip()) for shown, value in _TEXT.findall(cell.partition(b"</table:table-cell")[0])
    )
    columns = _REPEATED_CELL.search(cell)
    return (text + sum(map(int, _SPACES.findall(cell)))) * (int(columns[1]) if columns else 1)


# xls

_TEXT_CELL = re.compile(rb"\xfd\x00\x0a\x00.{6}(.{4})", re.DOTALL)


def check_xls(data: bytes) -> None:
    places = np.frombuffer(b"".join(_TEXT_CELL.findall(data)), "<u4")
    if len(places) * 2**16 > _ALWAYS_READ:  # No text is longer than that.
        lengths = np.array(shared_lengths_in_xls(data), np.int64)
        check_text(_total(lengths, places), max(len(data), _XML_OF_A_CELL * len(places)))


# Parquet


def check_parquet(data: pa.Buffer | bytes) -> None:
    about = parquet.ParquetFile(pa.BufferReader(data)).metadata
    text = unpacked = 0
    for group in range(about.num_row_groups):
        unpacked += about.row_group(group).total_byte_size
        for column in map(about.row_group(group).column, range(about.num_columns)):
            if column.physical_type == "BYTE_ARRAY" and column.has_dictionary_page:
                file = parquet.ParquetFile(
                    pa.BufferReader(data), metadata=about, read_dictionary=[column.path_in_schema]
                )
                text += _text_in_chunk(file, group, column.path_in_schema)
    check_text(text, max(unpacked, _XML_OF_A_CELL * about.num_rows * about.num_columns))


def _text_in_chunk(file: parquet.ParquetFile, group: int, name: str) -> int:
    """Each batch comes with the whole dictionary, so one row shows whether the others need to be read."""
    first = next(file.iter_batches(1, [group], [name], use_threads=False), None)
    if first is None or not first.num_columns or not pa.types.is_dictionary(first.column(0).type):
        return 0
    if (pc.max(pc.binary_length(first.column(0).dictionary)).as_py() or 0) <= _MOST_GROWTH * _XML_OF_A_CELL:
        return 0
    chunks = file.read_row_group(group, [name]).column(0).chunks
    return sum(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
