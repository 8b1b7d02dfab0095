"""The input formats, and which of them a file is in, going by its content."""

import re
from pathlib import Path

from treegui.base.errors import NoRows, TreeguiError
from treegui.base.progress import Progress
from treegui.table.choices import ReadChoices
from treegui.table.databases.systems import DATABASE_ENDINGS
from treegui.table.formats import delimited, parquet, statistics, workbook
from treegui.table.formats.format import FileBytes, InputFormat, contents
from treegui.table.grid import Grid

# The first that recognises a file reads it. Delimited text has no signature, so it takes whatever is left.
_RECOGNISABLE = (workbook.FORMAT, parquet.FORMAT, statistics.SPSS, statistics.STATA, statistics.SAS)
FORMATS = (*_RECOGNISABLE, delimited.FORMAT)
TABLE_ENDINGS = (*(ending for input_format in FORMATS for ending in input_format.endings), *DATABASE_ENDINGS)

# What no format above recognises, and must not be taken for delimited text.
_REFUSED = {
    "a picture": re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP", re.DOTALL),
    "a PDF document": re.compile(rb"%PDF-"),
    "a compressed archive": re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a"),
    "a web page or XML": re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table|meta|head)[\s>]", re.IGNORECASE),
    "JSON": re.compile(rb'\s*(\[\s*)?\{\s*"'),
    "Weka's ARFF": re.compile(rb"(\xef\xbb\xbf)?(\s|%[^\n]*\n)*+@relation\s", re.IGNORECASE),
    "R's own data format": re.compile(rb"RD[ABX][23]\n|X\n\x00\x00\x00[\x02\x03]"),
    "an Access database": re.compile(rb"\x00\x01\x00\x00Standard (Jet|ACE) DB"),
    "Arrow or Feather data": re.compile(rb"ARROW1\x00\x00|FEA1\x00"),
    "HDF5 data": re.compile(rb"\x89HDF"),
    "MATLAB data": re.compile(rb"MATLAB \d\.\d MAT-file"),
    "SPSS's portable format": re.compile(rb".{0,80}SPSS PORT FILE", re.DOTALL),
}


def read_grid(origin: Path | bytes, choices: ReadChoices, progress: Progress) -> Grid:
    """The cells of a file, or of bytes such as pasted text."""
    progress.report("Reading")
    source = FileBytes(memoryview(origin)) if isinstance(origin, bytes) else FileBytes(contents(origin), origin)
    input_format = _format_of(source)
    if choices.sheet is not None and not input_format.has_sheets:
        raise TreeguiError(f"There is no sheet named {choices.sheet!r}: the file is not a workbook.")
    return input_format.read(source, choices, progress)


def _format_of(source: FileBytes) -> InputFormat:
    if not source.data:
        raise NoRows("The file is empty.")
    for input_format in _RECOGNISABLE:
        if input_format.recognises(source):
            return input_format
    for what, signature in _REFUSED.items():
        if signature.match(source.head):
            raise TreeguiError(
                f"The file holds {what}, which treegui does not read. Save the table as .xlsx or .csv, and open that."
            )
    return delimited.FORMAT
