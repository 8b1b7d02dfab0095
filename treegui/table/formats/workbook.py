"""A sheet of an xlsx, xlsm, xls or ods workbook becomes a grid."""

import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from treegui.base.errors import NoRows, TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import find_name, fold
from treegui.table.cells import Cells
from treegui.table.choices import ReadChoices
from treegui.table.formats.format import FileBytes, InputFormat
from treegui.table.formats.repeated_text import check_xls
from treegui.table.formats.xlsx import Package, SheetDetails
from treegui.table.grid import Grid, Merge
from treegui.table.layout.rows import HEAD_ROWS, Row, figure_columns, width_of
from treegui.table.limits import check_shape, check_size

_FRONT_MATTER = re.compile(
    r"(?i)descri|read ?me|about|cover|contents|notes?\b|info(rmation)?\b|intro|instruction|meta|code ?book|dictionary"
    r"|legend|definition|glossary|variables|summary|overview|説明|目次|설명"
)
_LONGEST_DESCRIPTION = 500  # Rows. A longer sheet holds data, so later sheets need not be read.
_TINY = 10  # Rows too few to learn from.


@dataclass(frozen=True)
class Preview:
    name: str
    rows: list[Row]  # The first that hold anything.
    height: int

    @property
    def holds_table(self) -> bool:
        widths = [width_of(row) for row in self.rows]
        return sum(width >= 3 for width in widths) >= 3 or sum(width >= 2 for width in widths) >= 10


def data_sheet(previews: Iterable[Preview]) -> str | None:
    """The first sheet with a table, unless it only introduces a longer one. Later sheets are read only if need be."""
    chosen, others = None, []
    for preview in previews:
        if not preview.holds_table:
            others.append(preview)
        elif chosen is None or _introduces(chosen, preview):
            chosen = preview
        if chosen and chosen.height > _LONGEST_DESCRIPTION:
            break
    chosen = chosen or max(others, key=lambda other: sum(width_of(row) ** 2 for row in other.rows), default=None)
    return chosen.name if chosen and chosen.rows else None


def _introduces(front: Preview, later: Preview) -> bool:
    if _lists_columns_of(front, later) and not _lists_columns_of(later, front):
        return True
    if later.height <= front.height or _FRONT_MATTER.search(later.name):
        return False
    if _FRONT_MATTER.search(front.name) or (front.height <= _TINY and later.height >= 3 * front.height):
        return True
    first_cells = [next(filter(None, row)) for row in front.rows]
    is_list_of_terms = not figure_columns(front.rows) and len(set(first_cells)) == len(first_cells)
    return is_list_of_terms and later.height >= 2 * front.height


def _lists_columns_of(front: Preview, later: Preview) -> bool:
    names = {fold(cell) for cell in max(later.rows[:_TINY], key=width_of) if any(map(str.isalpha, cell))}
    listed = max(len(names & set(map(fold, cells))) for cells in zip(*front.rows, strict=True))
    return listed >= max(len(names) / 2, 2) and front.height < 3 * len(names) + _TINY


_ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "The workbook is encrypted with a password. Save a copy without one, and open that."
_DAMAGED = "The workbook is cut short or damaged, or the file is not a workbook."
_OTHER_DOCUMENTS = {"word/": "a Word document", "ppt/": "a PowerPoint presentation", "Index/": "an Apple document"}
_CELLS_AT_ONCE = 50_000  # Held as Python's objects, which take far more memory than Arrow's cells.


class _Book:
    """Loads each sheet when it is first asked for."""

    def __init__(self, data: bytes) -> None:
        self._package = None
        if data.startswith(_ZIP_SIGNATURE):
            _check_archive(data)
            self._package = Package(data)
        elif "EncryptedPackage".encode("utf-16-le") in data:
            raise TreeguiError(_ENCRYPTED)
        else:
            check_xls(data)
        self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        self._loaded: dict[str, tuple[calamine.CalamineSheet, SheetDetails]] = {}
        self.sheets = [about for about in self._book.sheets_metadata if about.typ == calamine.SheetTypeEnum.WorkSheet]

    def load(self, name: str) -> tuple[calamine.CalamineSheet, SheetDetails]:
        if name not in self._loaded:
            self._loaded[name] = self._read_sheet(name)
        return self._loaded[name]

    def _read_sheet(self, name: str) -> tuple[calamine.CalamineSheet, SheetDetails]:
        if self._package:
            details, compact = self._package.inspect(name)
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(compact)) if compact else self._book
            return book.get_sheet_by_name(name, load_merged_cells=False), details
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        return sheet, SheetDetails(merges=[Merge(*first, *last) for first, last in sheet.merged_cell_ranges])

    def previews(self, progress: Progress) -> Iterator[Preview]:
        """Hidden sheets are offered only if no other holds a table."""
        has_table = False
        for about in sorted(self.sheets, key=_is_hidden):
            if has_table and _is_hidden(about):
                return
            progress.report("Reading")
            sheet, _ = self.load(about.name)
            rows = [[str(cell).strip() for cell in row] for row in sheet.to_python(nrows=HEAD_ROWS)]
            filled = [row for row in rows if any(row)]
            preview = Preview(about.name, filled, height=sheet.height - len(rows) + len(filled))
            has_table = has_table or preview.holds_table
            yield preview


def _is_hidden(about: calamine.SheetMetadata) -> bool:
    return about.visible != calamine.SheetVisibleEnum.Visible


def _read(source: FileBytes, choices: ReadChoices, progress: Progress) -> Grid:
    try:
        book = _Book(source.data.tobytes())
        names = tuple(about.name for about in book.sheets)
        name = (
            data_sheet(book.previews(progress)) if choices.sheet is None else find_name(choices.sheet, names, "sheet")
        )
        if name is None:
            raise NoRows("The workbook is empty.")
        return replace(_grid(*book.load(name), progress), sheet=name, sheets=names)
    except calamine.PasswordError:
        raise TreeguiError(_ENCRYPTED) from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, OSError, ParseError):
        raise TreeguiError(_DAMAGED) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # How the Rust reader meets some damage; it has no import.
            raise TreeguiError(_DAMAGED) from None
        raise


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
    if any(part.flag_bits & 1 for part in parts):
        raise TreeguiError(_ENCRYPTED)
    names = [part.filename for part in parts]
    if not any(name.startswith("xl/") or name == "content.xml" for name in names):
        kinds = (what for folder, what in _OTHER_DOCUMENTS.items() if any(name.startswith(folder) for name in names))
        what = next(kinds, "a zip archive")
        raise TreeguiError(f"The file is {what}, not a workbook. Save the table in it as .xlsx or .csv, and open that.")
    check_size(sum(part.file_size for part in parts))
    require_memory(3.0 * max(part.file_size for part in parts), "Reading this workbook")


def _grid(sheet: calamine.CalamineSheet, details: SheetDetails, progress: Progress) -> Grid:
    """Calamine's rows begin at the top of the sheet, and its columns at the first that holds anything."""
    if sheet.start is None or sheet.end is None:
        raise NoRows(" ".join([f"The sheet {sheet.name!r} is empty.", *details.notes]))
    check_shape(sheet.height, sheet.width)
    first_column, height = sheet.start[1], sheet.end[0] + 1
    rows, blocks, done = sheet.iter_rows(), [], 0
    while block := list(itertools.islice(rows, max(_CELLS_AT_ONCE // sheet.width, 100))):
        blocks.append([Cells.of(column) for column in zip(*block, strict=True)])
        done += len(block)
        progress.report("Reading", done / height)
    columns = []
    for column, parts in enumerate(zip(*blocks, strict=True), first_column):
        cells = Cells.joined(parts)
        number_format = details.number_formats.get(column)
        columns.append(cells.formatted_as(number_format) if number_format else cells)
    merges = [
        replace(merge, left=merge.left - first_column, right=merge.right - first_column)
        for merge in details.merges
        if first_column <= merge.left <= sheet.end[1] and merge.top < height
    ]
    return Grid(columns, merges=tuple(merges), row_numbers=details.row_numbers, notes=details.notes)


FORMAT = InputFormat(
    label="Excel or OpenDocument workbook",
    endings=(".xlsx", ".xlsm", ".xls", ".ods"),
    recognises=lambda source: source.head.startswith((_ZIP_SIGNATURE, _OLE_SIGNATURE)),
    read=_read,
    has_sheets=True,
)
