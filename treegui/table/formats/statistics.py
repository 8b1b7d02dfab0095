"""A file of SPSS, Stata or SAS becomes a grid, with its labels and its weight. Declared missing values are blank."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.table.cells import Cells
from treegui.table.choices import ReadChoices
from treegui.table.formats.encoding import OTHER_ENCODING
from treegui.table.formats.format import FileBytes, InputFormat
from treegui.table.formats.value_labels import are_categories, as_categories, has_worded_ends, labelled_codes
from treegui.table.grid import Grid
from treegui.table.inference.scales import is_open_band
from treegui.table.limits import check_shape
from treegui.table.notation import ColumnStyle
from treegui.table.stored_numbers import as_dates, count_of_format
from treegui.table.units import DURATION

# From version 13, Stata begins with a tag; before, with its format's number, the byte order and 1.
_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")
_SAS = bytes(12) + b"\xc2\xea\x81\x60"
_SAS_TRANSPORT = b"HEADER RECORD*******LIB"
_NUMBER_FORMATS = {"DOLLAR": '"$"#,##0.00', "DTIME": "[h]:mm:ss"}
_STATA_NAME_WIDTHS = (33, 129)  # Before and from Stata 14.
_STATA_NOTES_WITHIN = 1 << 25  # Bytes. They come before the rows.
_FEW_CODES = 24  # With more distinct numbers, SPSS itself takes a variable for a scale.
_ROWS_FOR_A_CODE = 3  # On average. Numbers that repeat less are identifiers, and not categories.


def _read(package: str, source: FileBytes, choices: ReadChoices, progress: Progress) -> Grid:
    import pyreadstat  # Here, since few files need it.

    readers: dict[str, Callable[..., Any]] = {
        "SPSS": pyreadstat.read_sav,
        "Stata": pyreadstat.read_dta,
        "SAS": partial(pyreadstat.read_sas7bdat, catalog_file=_catalog(source.path)),
    }
    read = pyreadstat.read_xport if source.head.startswith(_SAS_TRANSPORT) else readers[package]
    try:
        frame, about = read(io.BytesIO(source.data), encoding=choices.encoding, dates_as_pandas_datetime=True)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise TreeguiError(
                f"Some text in the {package} file is not in the expected encoding. {OTHER_ENCODING} "
                "Western files are mostly in cp1252."
            ) from None
        raise TreeguiError(f"The {package} file could not be read: {error}.") from None
    check_shape(*frame.shape)
    weight = _spss_weight(source.head, about) if package == "SPSS" else _stata_weight(source.data, about)
    nominal = _nominal(frame, about) - {weight}
    columns: list[Cells] = []
    described = []
    for name, values in frame.items():
        progress.report("Reading", len(columns) / frame.shape[1])
        cells, style = _variable(values, package, about, is_nominal=name in nominal)
        columns.append(cells)
        described.append(replace(style, label=about.column_names_to_labels.get(name), is_weight=name == weight))
    notes = [f"The file weights its rows by {weight!r}, so that is the default for the weights."] if weight else []
    return Grid(columns, names=frame.columns.tolist(), described=described, notes=tuple(notes))


def _variable(values: pd.Series, package: str, about: Any, *, is_nominal: bool) -> tuple[Cells, ColumnStyle]:
    labels = about.variable_value_labels.get(values.name, {})
    display_format = about.original_variable_types.get(values.name) or ""
    codes = labelled_codes(values, labels)
    is_scale = bool(labels) and has_worded_ends(values, labels, codes)
    counted = count_of_format(package, display_format) if values.dtype.kind in "fi" else None
    style = ColumnStyle(code_labels=tuple(codes.items()))
    if are_categories(values, labels, codes) or (is_nominal and not is_scale and not counted):
        is_ordered = is_scale or about.variable_measure.get(values.name) == "ordinal"
        present = values.dropna().unique().tolist() if values.dtype.kind in "fi" else []
        in_use = tuple((value, labels[value]) for value in present if value in labels)
        cells, missing = as_categories(values, labels, codes, is_ordered=is_ordered)
        return cells, replace(style, codes=missing, value_labels=in_use)
    if counted:
        dates = as_dates(values.mask(values.isin(list(codes))).to_numpy(float), counted)
        return Cells(pa.array(dates, from_pandas=True)), ColumnStyle(counted=counted)
    if values.dtype.kind == "f" and about.readstat_variable_types[values.name] == "float":
        values = values.astype("float32")  # As the file holds it, so that 0.7 is read as 0.7.
    bands = tuple((value, label) for value, label in labels.items() if is_open_band(label) and value not in codes)
    return _cells(values, display_format), replace(style, value_labels=bands if values.dtype.kind in "fi" else ())


def _nominal(frame: pd.DataFrame, about: Any) -> set[str]:
    """Whole numbers that repeat, and are declared to be names. If all are declared so, that is only a default."""
    numeric = [str(name) for name, dtype in frame.dtypes.items() if dtype.kind in "fi"]
    declared = [name for name in numeric if about.variable_measure.get(name) == "nominal"]
    most = min(len(frame) / _ROWS_FOR_A_CODE, math.inf if len(declared) < len(numeric) else _FEW_CODES)
    distinct = {name: frame[name].dropna().unique() for name in declared}
    return {name for name, values in distinct.items() if 0 < len(values) <= most and not (values % 1).any()}


def _spss_weight(head: bytes, about: Any) -> str | None:
    """The header gives its place among slots of 8 bytes, from 1. Text is stored in pieces of up to 252 bytes."""
    wanted, slot = int.from_bytes(head[76:80], "little" if head[64] else "big"), 1
    for name in about.column_names:
        text = re.fullmatch(r"A(\d+)", about.original_variable_types.get(name) or "")
        if slot == wanted and not text:
            return str(name)
        width = int(text[1]) if text else about.variable_storage_width[name]
        full_pieces = (width - 1) // 252 if width > 255 else 0
        slot += 32 * full_pieces + math.ceil((width - 252 * full_pieces) / 8)
    return None


def _stata_weight(data: memoryview, about: Any) -> str | None:
    """What `svyset` noted. Such a note is its owner, its name and its text, the first two padded to one width."""
    for width in _STATA_NAME_WIDTHS:
        note = re.search(
            rb"(?s)_dta\0.{%d}_svy_wvar\0.{%d}(\w+)\0" % (width - 5, width - 10), data[:_STATA_NOTES_WITHIN]
        )
        if note and note[1].decode() in about.column_names:
            return note[1].decode()
    return None


def _catalog(path: Path | None) -> str | None:
    """SAS keeps value labels in a file of their own, beside the data."""
    candidates = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")] if path else []
    return next((str(candidate) for candidate in candidates if candidate.is_file()), None)


def _cells(values: pd.Series, display_format: str) -> Cells:
    number_format = _NUMBER_FORMATS.get(display_format.rstrip("0123456789."))
    if values.dtype.kind in "fiM":
        return Cells(pa.array(values, from_pandas=True), number_format=number_format)
    cells = Cells.of_column(values)
    return Cells(cells.values, cells.native, number_format) if cells.unit != DURATION else cells


SPSS = InputFormat(
    label="SPSS",
    endings=(".sav", ".zsav"),
    recognises=lambda source: source.head.startswith((b"$FL2", b"$FL3")),
    read=partial(_read, "SPSS"),
)
STATA = InputFormat(
    label="Stata",
    endings=(".dta",),
    recognises=lambda source: bool(_STATA.match(source.head)),
    read=partial(_read, "Stata"),
)
SAS = InputFormat(
    label="SAS",
    endings=(".sas7bdat", ".xpt"),
    recognises=lambda source: source.head.startswith((_SAS, _SAS_TRANSPORT)),
    read=partial(_read, "SAS"),
)
