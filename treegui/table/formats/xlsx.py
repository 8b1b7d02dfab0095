"""What an xlsx sheet knows beyond its values, which calamine does not tell: formats, merges and what is hidden.

The XML is searched with patterns. Parsing it again would take several times as long as reading the values.
"""

import io
import posixpath
import re
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree

from treegui.base.memory import require_memory
from treegui.base.words import count
from treegui.table.formats.repeated_text import check_text, shared_lengths, text_in_ods, text_in_xlsx
from treegui.table.grid import Merge

_BUILT_IN_FORMATS = {
    **dict.fromkeys((5, 6, 42), '"$"#,##0'),
    **dict.fromkeys((7, 8, 44), '"$"#,##0.00'),
    9: "0%",
    10: "0.00%",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
}
_PREFIX = re.compile(rb"<(\w+:)worksheet")
_DIMENSION = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_ADDRESS = re.compile(rb' r="([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb"<c( [^>]*[^/])>(.*?)</c>", re.DOTALL)
_MERGE = re.compile(rb'<mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
_HIDDEN = re.compile(rb' hidden="(?:1|true)"')
_NO_VALUE = re.compile(rb"<f(?: [^>]*/>|/>|(?: [^>]*)?>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")
_SAMPLES, _SAMPLE_BYTES = 5, 100_000  # Stretches of XML from which a column's format is judged.
_BYTES_IN_A_CELL = 32  # As calamine holds it.
_CHEAP_AREA, _MOST_EMPTY_PER_CELL = 200_000, 3  # In cells. Below these, closing gaps is not worth its time.
_LONGEST_ROW_GAP, _LONGEST_COLUMN_GAP = 10, 3  # Some gap is kept, since it parts tables.


@dataclass(frozen=True)
class SheetDetails:
    """Rows and columns count from 0, in the sheet as calamine is given it."""

    number_formats: dict[int, str] = field(default_factory=dict)  # The format of most of a column's numbers.
    merges: list[Merge] = field(default_factory=list)
    row_numbers: list[int] | None = None  # If gaps were closed, each row's number in the file.
    notes: tuple[str, ...] = ()


class Package:
    """The parts of an xlsx file."""

    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._check_ods()
        shared = [name for name in self._archive.namelist() if name.lower().endswith("sharedstrings.xml")]
        self._shared_lengths = shared_lengths(self._archive.read(shared[0]) if shared else b"")
        self._text = 0  # Bytes, in the sheets that have been inspected, all of which stay in memory.
        links = {link.get("Id"): link.get("Target", "") for link in self._parsed("xl/_rels/workbook.xml.rels")}
        self._parts = {}
        for sheet in self._parsed("xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            self._parts[sheet.get("name")] = posixpath.join("xl", links.get(link, "")).lstrip("/")
        styles = self._parsed("xl/styles.xml")
        custom = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = _BUILT_IN_FORMATS | {int(entry.get("numFmtId", 0)): entry.get("formatCode", "") for entry in custom}
        self._formats = [codes.get(int(style.get("numFmtId", 0))) for style in styles.iterfind("{*}cellXfs/{*}xf")]

    def _check_ods(self) -> None:
        """Calamine reads all of such a file as it opens it."""
        if "content.xml" in self._archive.namelist():
            content = self._archive.read("content.xml")
            check_text(text_in_ods(content), len(content))

    def _parsed(self, part: str) -> ElementTree.Element:
        if part not in self._archive.namelist():
            return ElementTree.Element("absent")
        return ElementTree.fromstring(self._archive.read(part))

    def inspect(self, sheet: str) -> tuple[SheetDetails, bytes | None]:
        """The sheet's details; and, if far-off cells would make it costly, a workbook to read it from instead."""
        part = self._parts.get(sheet)
        if part is None or part not in self._archive.namelist():
            return SheetDetails(), None
        xml = self._archive.read(part)
        if prefix := _PREFIX.search(xml, 0, _SAMPLE_BYTES):
            xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        self._text += text_in_xlsx(xml, self._shared_lengths)
        check_text(self._text, sum(member.file_size for member in self._archive.infolist()))
        merges, notes, compact, row_numbers = _merges(xml), _notes(xml), None, None
        if _is_mostly_empty(xml):
            xml, rows, columns = _with_gaps_closed(xml)
            compact = self._with_part(part, xml)
            merges = [_moved(merge, rows, columns) for merge in merges if merge.top in rows and merge.left in columns]
            row_numbers = _row_numbers(rows)
        return SheetDetails(self._number_formats(xml), merges, row_numbers, notes), compact

    def _number_formats(self, xml: bytes) -> dict[int, str]:
        """Judged on stretches from all along the sheet."""
        if not any(self._formats):
            return {}
        counts: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
        for start in range(0, len(xml), max(len(xml) // _SAMPLES, _SAMPLE_BYTES)):
            for attributes, _ in _FILLED_CELL.findall(xml, start, start + _SAMPLE_BYTES):
                address = _ADDRESS.search(attributes)
                if address and not re.search(rb' t="[^n]', attributes):
                    style = _number_in(attributes, b"s")
                    counts[_column(address[1])][self._formats[style] if style < len(self._formats) else None] += 1
        commonest = {column: formats.most_common(1)[0][0] for column, formats in counts.items()}
        return {column: number_format for column, number_format in commonest.items() if number_format}

    def _with_part(self, part: str, xml: bytes) -> bytes:
        with zipfile.ZipFile(written := io.BytesIO(), "w") as archive:
            for name in self._archive.namelist():
                if name in self._parts.values():
                    archive.writestr(name, xml if name == part else b"")
                elif name.endswith((".xml", ".rels")):
                    archive.writestr(name, self._archive.read(name))
        return written.getvalue()


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def _letters(column: int) -> bytes:
    before, last = divmod(column, 26)
    return (_letters(before - 1) if before else b"") + bytes([ord("A") + last])


def _number_in(tag: bytes, attribute: bytes) -> int:
    found = re.search(rb' %b="(\d+)"' % attribute, tag)
    return int(found[1]) if found else 0


def _merges(xml: bytes) -> list[Merge]:
    found = _MERGE.findall(xml, max(xml.rfind(b"</sheetData>"), 0))
    return [
        Merge(top=int(top) - 1, left=_column(left), bottom=int(bottom) - 1, right=_column(right))
        for left, top, right, bottom in found
    ]


def _notes(xml: bytes) -> tuple[str, ...]:
    notes = []
    hidden_rows, hidden_columns = _count_hidden(xml)
    if hidden_rows:
        notes.append(f"Read {count(hidden_rows, 'row')} that the sheet has hidden or filtered out.")
    if hidden_columns:
        notes.append(f"Read {count(hidden_columns, 'column')} that the sheet has hidden.")
    if n_formulas := _count_formulas_without_value(xml):
        notes.append(
            f"Found {count(n_formulas, 'formula')} with no saved value, read as blank. "
            "Open the workbook in a spreadsheet program and save it, to have the values worked out."
        )
    return tuple(notes)


def _count_hidden(xml: bytes) -> tuple[int, int]:
    """The hidden rows that hold something, and the hidden columns short of those that blank out the sheet's rest."""
    rows = columns = 0
    for found in _HIDDEN.finditer(xml):
        tag = xml[xml.rfind(b"<", 0, found.start()) : xml.find(b">", found.end())]
        if tag.startswith(b"<row") and not tag.endswith(b"/"):
            rows += 1
        elif tag.startswith(b"<col ") and _number_in(tag, b"max") <= _column(b"XFC"):
            columns += _number_in(tag, b"max") - _number_in(tag, b"min") + 1
    return rows, columns


def _count_formulas_without_value(xml: bytes) -> int:
    """A formula whose saved value is empty text has one."""
    starts = (found.start() for found in _NO_VALUE.finditer(xml))
    return sum(b't="str"' not in xml[xml.rfind(b"<c", 0, start) : start] for start in starts)


def _is_mostly_empty(xml: bytes) -> bool:
    """Calamine lays out every cell between the first and the last, however few are filled."""
    last = _ADDRESS.search(xml, max(xml.rfind(b"<c "), 0))
    if last is None:
        return False
    height, declared = int(last[2]), _DIMENSION.search(xml, 0, _SAMPLE_BYTES)
    if declared and int(declared[2]) >= height and _column(declared[1]) >= _column(last[1]):
        width = _column(declared[1]) + 1
    else:
        width = max(map(_column, set(re.findall(rb' r="([A-Z]+)', xml)))) + 1
    return height * width > _CHEAP_AREA and height * width > (1 + _MOST_EMPTY_PER_CELL) * xml.count(b"</c>")


def _with_gaps_closed(xml: bytes) -> tuple[bytes, dict[int, int], dict[int, int]]:
    """A sheet of the filled cells alone, and where each of their rows and columns now is."""
    cells = []
    for attributes, content in _FILLED_CELL.findall(xml):
        if content and (address := _ADDRESS.search(attributes)):
            cells.append((int(address[2]) - 1, address[1], attributes.replace(address[0], b""), content))
    letters_used = {letters for _, letters, _, _ in cells}
    rows = _closed_up({row for row, _, _, _ in cells}, _LONGEST_ROW_GAP)
    columns = _closed_up(set(map(_column, letters_used)), _LONGEST_COLUMN_GAP)
    area = max(rows.values(), default=0) * max(columns.values(), default=0)
    require_memory(_BYTES_IN_A_CELL * area, "Reading this sheet")
    new_letters = {letters: _letters(columns[_column(letters)]) for letters in letters_used}
    moved = b"".join(
        b'<c r="%b%d"%b>%b</c>' % (new_letters[letters], rows[row] + 1, attributes, content)
        for row, letters, attributes, content in cells
    )
    return b"<worksheet><sheetData><row>%b</row></sheetData></worksheet>" % moved, rows, columns


def _closed_up(places: set[int], longest_gap: int) -> dict[int, int]:
    moved, old, new = {}, -1, -1
    for place in sorted(places):
        new += min(place - old, longest_gap + 1)
        moved[place], old = new, place
    return moved


def _row_numbers(rows: dict[int, int]) -> list[int]:
    """`rows` says where each filled row now is. An empty row that was kept counts on from the row above it."""
    of_filled, numbers = {new: old + 1 for old, new in rows.items()}, [0]
    for line in range(max(of_filled, default=0) + 1):
        numbers.append(of_filled.get(line, numbers[-1] + 1))
    return numbers[1:]


def _moved(merge: Merge, rows: dict[int, int], columns: dict[int, int]) -> Merge:
    top, left = rows[merge.top], columns[merge.left]
    return Merge(top=top, left=left, bottom=top + merge.bottom - merge.top, right=left + merge.right - merge.left)
