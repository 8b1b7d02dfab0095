"""A table as a workbook of one sheet. Arrow spells whole columns of cells at once, which a general writer cannot."""

import re
from collections.abc import Iterable, Sequence
from typing import IO
from xml.sax.saxutils import quoteattr
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.utility import xl_col_to_name

from treegui.scoring.cells import EXCEL_DIGITS, bytes_of, check_cell_length
from treegui.table.units import EXCEL_DAY_OF_1970, SECONDS_IN_A_DAY

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _LINKS = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SHEET = "xl/worksheets/sheet1.xml"
_HEADING_STYLE, _FIRST_OWN_STYLE, _FIRST_OWN_FORMAT = 1, 2, 164  # Formats below 164 are Excel's.
_DAY_FORMAT, _MOMENT_FORMAT = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
_DAY_OF_1901, _DAY_OF_10000 = 367, 2_958_466  # As Excel counts. Its year 1900 has a day too many.
# What XML cannot hold is written _xHHHH_, so text that looks like that needs the same.
_UNWRITABLE = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_LIKE_A_CODE = "x[0-9A-Fa-f]{4}_"


def mixed_cells(text: pa.Array, values: list[pa.Array], number_formats: pa.Array | None = None) -> pa.ChunkedArray:
    """A column for a sheet. Each cell is the first of `values` that is not null in its row, or else its text."""
    fields = {"format": pa.nulls(len(text)) if number_formats is None else number_formats}
    fields |= {f"choice {place}": choice for place, choice in enumerate([*values, text])}
    return pa.chunked_array([pa.StructArray.from_arrays(list(fields.values()), list(fields))])


def write_sheet(file: IO[bytes], names: Sequence[str], batches: Iterable[pa.Table]) -> None:
    sheet = _Sheet()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as package:
        for name, part in _fixed_parts().items():
            package.writestr(name, _DECLARATION + part)
        with package.open(_SHEET, "w", force_zip64=True) as rows:
            rows.write(_opening(names).encode())
            rows.write(sheet.rows([_joined(f' s="{_HEADING_STYLE}"', _texts(pa.array([name]))) for name in names]))
            for batch in batches:
                rows.write(sheet.rows([sheet.cells(column.combine_chunks()) for column in batch.columns]))
            rows.write(b"</sheetData></worksheet>")
        package.writestr("xl/styles.xml", _DECLARATION + _styles(sheet.number_formats))


class _Sheet:
    """A cell is spelt from just after its address. An empty one is null."""

    def __init__(self) -> None:
        self.number_formats: list[str] = []
        self._next_row = 1

    def rows(self, columns: Sequence[pa.Array]) -> memoryview:
        numbers = pa.array(self._next_row + np.arange(len(columns[0]))).cast(pa.string())
        self._next_row += len(numbers)
        cells = [
            _joined(f'<c r="{xl_col_to_name(place)}', numbers, '"', column).fill_null("")
            for place, column in enumerate(columns)
        ]
        return bytes_of(_joined('<row r="', numbers, '">', *cells, "</row>"))

    def cells(self, column: pa.Array) -> pa.Array:
        """What Excel would round or cannot hold is written as text."""
        kind = column.type
        if pa.types.is_dictionary(kind):
            return self.cells(column.dictionary).take(column.indices)
        if pa.types.is_struct(kind):
            return self._mixed(column)
        if pa.types.is_boolean(kind):
            return pc.if_else(column, ' t="b"><v>1</v></c>', ' t="b"><v>0</v></c>')
        if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            return _numbers(column)
        if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
            return self._dates(column)
        return _texts(column)

    def _mixed(self, column: pa.StructArray) -> pa.Array:
        number_formats, *choices = column.flatten()
        cells = pc.coalesce(*map(self.cells, choices))
        distinct = number_formats.cast(pa.string()).dictionary_encode()
        styles = pa.array([self._style(own) for own in distinct.dictionary.to_pylist()], pa.string())
        styled = _joined(styles.take(distinct.indices), cells)
        return pc.if_else(pc.starts_with(cells, " s="), cells, pc.coalesce(styled, cells))

    def _dates(self, column: pa.Array) -> pa.Array:
        if getattr(column.type, "tz", None):
            column = pc.local_timestamp(column)
        moments = column.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False)
        days = (moments - np.datetime64(0, "us")) / np.timedelta64(SECONDS_IN_A_DAY, "s") + EXCEL_DAY_OF_1970
        is_held = (days >= _DAY_OF_1901) & (days < _DAY_OF_10000)
        styles = pc.if_else(days == np.floor(days), self._style(_DAY_FORMAT), self._style(_MOMENT_FORMAT))
        cells = _joined(styles, _numbers(pa.array(days, mask=~is_held)))
        return _or_text(cells, column)

    def _style(self, number_format: str) -> str:
        if number_format not in self.number_formats:
            self.number_formats.append(number_format)
        return f' s="{_FIRST_OWN_STYLE + self.number_formats.index(number_format)}"'


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _numbers(column: pa.Array) -> pa.Array:
    if pa.types.is_float32(column.type):  # By its digits, or 0.1 would become 0.100000001490116.
        column = column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float64())
        column = pc.if_else(pc.is_nan(column), None, column)
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type):
        is_held = pc.less(pc.abs(column), 1e308)
    else:
        digits = pc.replace_substring_regex(text, r"E.*|\D", "")
        digits = pc.ascii_trim(digits, "0") if pa.types.is_decimal(column.type) else digits
        is_held = pc.less_equal(pc.binary_length(digits), EXCEL_DIGITS)
    return _or_text(_joined("><v>", pc.if_else(is_held, text, None), "</v></c>"), column)


def _or_text(cells: pa.Array, column: pa.Array) -> pa.Array:
    if cells.null_count == column.null_count:
        return cells
    return pc.coalesce(cells, _texts(pc.if_else(cells.is_null(), column, None)))


def _texts(column: pa.Array) -> pa.Array:
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        column = pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
    text = column.cast(pa.string())
    check_cell_length(pc.max(pc.utf8_length(text)).as_py() or 0)
    text = pc.if_else(pc.equal(text, ""), None, text)
    for character, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\r", "&#13;")):
        text = pc.replace_substring(text, character, entity)
    if pc.match_substring_regex(text, f"{_UNWRITABLE}|_{_LIKE_A_CODE}").true_count:
        text = pa.array([own and _coded(own) for own in text.to_pylist()], pa.string())
    return _joined(' t="inlineStr"><is><t xml:space="preserve">', text, "</t></is></c>")


def _coded(text: str) -> str:
    return re.sub(f"{_UNWRITABLE}|_(?={_LIKE_A_CODE})", lambda found: f"_x{ord(found[0]):04X}_", text)


def _opening(names: Sequence[str]) -> str:
    widths = "".join(
        f'<col min="{number}" max="{number}" width="{min(max(len(name) + 3, 12), 40)}" customWidth="1"/>'
        for number, name in enumerate(names, 1)
    )
    return (
        f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{widths}</cols><sheetData>"
    )


def _styles(number_formats: Sequence[str]) -> str:
    numbered = dict(enumerate(number_formats, _FIRST_OWN_FORMAT))
    formats = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(own)}/>' for number, own in numbered.items())
    plain, font = 'fillId="0" borderId="0"', '<sz val="11"/><name val="Calibri"/>'
    styles = [f'<xf numFmtId="0" fontId="0" {plain}/>', f'<xf numFmtId="0" fontId="1" {plain} applyFont="1"/>']
    styles += [f'<xf numFmtId="{number}" fontId="0" {plain} applyNumberFormat="1"/>' for number in numbered]
    return (
        f'<styleSheet xmlns="{_MAIN}"><numFmts count="{len(numbered)}">{formats}</numFmts>'
        f'<fonts count="2"><font>{font}</font><font><b/>{font}</font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
        f'<cellStyleXfs count="1">{styles[0]}</cellStyleXfs><cellXfs count="{len(styles)}">{"".join(styles)}</cellXfs>'
        '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )


def _fixed_parts() -> dict[str, str]:
    kinds = {"xl/workbook.xml": "sheet.main", _SHEET: "worksheet", "xl/styles.xml": "styles"}
    prefix = "application/vnd.openxmlformats-officedocument.spreadsheetml"
    overrides = "".join(
        f'<Override PartName="/{name}" ContentType="{prefix}.{kind}+xml"/>' for name, kind in kinds.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{overrides}</Types>',
        "_rels/.rels": _links({"officeDocument": "xl/workbook.xml"}),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        '<sheets><sheet name="Data" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _links({"worksheet": "worksheets/sheet1.xml", "styles": "styles.xml"}),
    }


def _links(targets: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
