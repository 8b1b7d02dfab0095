"""Where in a grid the table is: its header, its rows, and what stands around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from treegui.base.arrays import Integers
from treegui.base.errors import NoRows, TreeguiError
from treegui.base.words import count
from treegui.table.cells import Cells
from treegui.table.grid import Grid
from treegui.table.layout.footer import doubt_about_last_row, find_footer
from treegui.table.layout.header import distinct_names, find_header, is_units_row
from treegui.table.layout.levels import Levels
from treegui.table.layout.neighbours import table_below, tables_beside
from treegui.table.layout.rows import HEAD_ROWS, Reason, Row, Skipped, skipped_notes, width_of, with_merges_filled
from treegui.table.layout.totals import find_subtotals
from treegui.table.notation import ColumnStyle

# A table of so few rows, over one that is so many times as long, only introduces it.
_LONGEST_SUMMARY, _TIMES_AS_LONG = 10, 3


@dataclass(frozen=True, eq=False)
class Sheet:
    """The table's own cells. Nothing else of the file: no other sheet, and no row that was skipped."""

    columns: dict[str, Cells]
    lines: Integers  # Each row's number in the file, from 1.
    header_row: int | None  # From 1; 0 if there is none; None if the format itself names the columns.
    notes: list[str]  # What was left out or renamed.
    described: dict[str, ColumnStyle] = field(default_factory=dict)  # What the file says of some columns.
    separator: str | None = None  # Between the cells of a text file. It hints at the decimal mark.

    @classmethod
    def of(
        cls, columns: dict[str, Cells], described: dict[str, ColumnStyle] | None = None, notes: Sequence[str] = ()
    ) -> "Sheet":
        """From columns that already have names. Their rows are numbered from 1."""
        n_rows = max(map(len, columns.values()), default=0)
        return cls(columns, np.arange(n_rows) + 1, header_row=None, notes=list(notes), described=described or {})

    def only(self, names: Iterable[str]) -> "Sheet":
        return replace(self, columns={name: self.columns[name] for name in names})

    def without_caches(self) -> "Sheet":
        """For keeping. What was worked out from the cells in reading them takes as much memory again."""
        return replace(self, columns={name: cells.pick(slice(None)) for name, cells in self.columns.items()})

    @property
    def nbytes(self) -> int:
        return sum(cells.values.nbytes for cells in self.columns.values())


@dataclass(frozen=True)
class _Header:
    """Rows are given by their places in the grid."""

    names: Row
    lines: list[int]  # Empty if there is no header.
    question_lines: list[int]
    misreadings: list[Row] = field(default_factory=list)  # The names that earlier releases may have found instead.


def find_table(grid: Grid, header_row: int | None, all_rows: bool = False) -> Sheet:
    if grid.names is not None:
        return _named_table(grid, grid.names)
    notes, n_beside = list(grid.notes), 0
    filled = _filled_lines(grid)
    head = grid.rows(filled[:HEAD_ROWS])
    if not all_rows and (blocks := tables_beside(grid, head)):
        notes += [_beside_note(block, head) for block in blocks]
        n_beside = sum(map(len, blocks))
        grid = _with_columns_emptied(grid, blocks)
        filled = _filled_lines(grid)
        head = grid.rows(filled[:HEAD_ROWS])

    header = _header(grid, filled, head, header_row, all_rows)
    body, skipped = _body(grid, filled, header)
    if not all_rows and (start := table_below(grid, body)) is not None:
        if header_row is None and start <= _LONGEST_SUMMARY and len(body) - start > _TIMES_AS_LONG * start:
            lower_header = next(line for line in body[start:].tolist() if width_of(grid.row(line)) > 1)
            return find_table(replace(grid, notes=tuple(notes)), grid.number_of(lower_header))
        notes.append(_below_note(grid, body[start:]))
        skipped = {line: reason for line, reason in skipped.items() if line < body[start]}
        body = body[:start]
    if len(body) and not all_rows:
        extras = _rows_that_are_not_data(grid, body, has_header=bool(header.lines))
        body = _without(body, extras)
        skipped |= extras
        notes += doubt_about_last_row(grid, body) if len(body) else []
    if not len(body):
        raise NoRows(" ".join(["The file has a header but no rows of data.", *grid.notes]))

    if len(header.lines) > 1:
        first, last = grid.number_of(header.lines[0]), grid.number_of(header.lines[-1])
        notes.append(f"The names are joined from rows {first:,} to {last:,}.")
    notes += skipped_notes(grid, skipped)
    lines = grid.numbers_of(body)
    n_between = sum(body[0] < line < body[-1] for line in skipped)
    if gaps := int(lines[-1] - lines[0] + 1 - len(body) - n_between):
        notes.append(f"Skipped {count(gaps, 'empty row')}.")
    columns = _columns(with_merges_filled(grid, body), body)
    used = [place for place, column in enumerate(columns) if header.names[place] or column.filled().any()]
    if n_empty := len(columns) - len(used) - n_beside:
        notes.append(f"Skipped {count(n_empty, 'empty column')}.")
    names, renamings = distinct_names(header.names, used)
    notes += renamings if header.lines else ["Found no header row, so the columns are numbered."]
    return Sheet(
        columns={name: columns[place] for name, place in zip(names, used, strict=True)},
        lines=lines,
        header_row=grid.number_of(header.lines[0]) if header.lines else 0,
        notes=notes,
        described=dict(zip(names, _described(grid, header, used), strict=True)),
        separator=grid.separator,
    )


def _described(grid: Grid, header: _Header, places: list[int]) -> list[ColumnStyle]:
    asked = grid.row(header.question_lines[0]) if header.question_lines else [""] * grid.width
    former = [distinct_names(row, places)[0] for row in header.misreadings]
    return [
        ColumnStyle(label=asked[place] or None, former_names=tuple(names[at] for names in former))
        for at, place in enumerate(places)
    ]


def _named_table(grid: Grid, given: list[str]) -> Sheet:
    if not grid.height:
        raise NoRows("The file holds no rows.")
    names, notes = distinct_names(given, range(grid.width))
    columns = dict(zip(names, grid.columns, strict=True))
    described = dict(zip(names, grid.described, strict=False))
    return Sheet.of(columns, described, [*grid.notes, *notes])


def _filled_lines(grid: Grid) -> Integers:
    filled = np.delete(np.arange(grid.height, dtype=np.int32), grid.matching([""] * grid.width))
    if not len(filled):
        raise NoRows("The file is empty: none of its cells holds anything.")
    return filled


def _with_columns_emptied(grid: Grid, blocks: list[range]) -> Grid:
    empty = Cells(pa.repeat("", grid.height))
    places = {place for block in blocks for place in block}
    return replace(grid, columns=[empty if place in places else column for place, column in enumerate(grid.columns)])


def _beside_note(block: range, head: list[Row]) -> str:
    first_cell = next(row[place] for row in head for place in block if row[place])
    return f"Skipped another table, of {count(len(block), 'column')}, beside this one. It begins with {first_cell!r}."


def _below_note(grid: Grid, lines: Integers) -> str:
    first = grid.number_of(int(lines[0]))
    return f"Skipped another table, from row {first:,} down. To open that instead, choose its header row."


def _header(grid: Grid, filled: Integers, head: list[Row], header_row: int | None, all_rows: bool) -> _Header:
    """The header at the row that the user gave, or else the one that is detected."""
    if header_row is None:
        top = find_header(head, filled)
        levels = Levels(head, filled, grid.merges)
        if top is not None:
            top = levels.top(top)
    elif header_row == 0:
        top = None
    elif header_row > (last := grid.number_of(int(filled[-1]))):
        raise TreeguiError(f"There is no row {header_row:,} to take as the header: the last is {last:,}.")
    else:
        line = grid.line_of(header_row)
        lines = np.append(line, filled[filled > line][:HEAD_ROWS])
        top, levels = 0, Levels(grid.rows(lines), lines, grid.merges)
    if top is None:
        return _Header([""] * grid.width, lines=[], question_lines=[])
    if all_rows or not any(levels.rows[top]):
        return _Header(levels.rows[top], lines=[int(levels.lines[top])], question_lines=[])
    bottom = levels.bottom(top)
    return _Header(
        names=levels.names(top, bottom) if bottom > top else levels.rows[top],
        lines=levels.lines[top : bottom + 1].tolist(),
        question_lines=levels.lines[bottom + 1 :][: levels.n_question_rows(bottom)].tolist(),
        misreadings=levels.misreadings(top, bottom),
    )


def _body(grid: Grid, filled: Integers, header: _Header) -> tuple[Integers, Skipped]:
    """The rows below the header, without its repeats."""
    if not header.lines:
        return filled, {}
    below = dict.fromkeys(header.question_lines, Reason.QUESTIONS)
    last = max(header.lines + header.question_lines)
    for row in map(grid.row, header.lines + header.question_lines):
        if width_of(row) > 1:
            repeats = grid.matching(row)
            below |= dict.fromkeys(repeats[repeats > last].tolist(), Reason.REPEATED_HEADER)
    titles = dict.fromkeys(filled[filled < header.lines[0]].tolist(), Reason.TITLE)
    return _without(filled[filled > header.lines[-1]], below), titles | below


def _rows_that_are_not_data(grid: Grid, body: Integers, *, has_header: bool) -> Skipped:
    head, skipped = grid.rows(body[:HEAD_ROWS]), Skipped()
    if has_header and is_units_row(head[0], head[1:]):
        skipped[int(body[0])] = Reason.UNITS
        head = head[1:]
    skipped |= find_subtotals(grid, _without(body, skipped), head)
    return skipped | find_footer(grid, _without(body, skipped), head)


def _without(lines: Integers, skipped: Skipped) -> Integers:
    return np.delete(lines, np.searchsorted(lines, list(skipped))) if skipped else lines


def _columns(grid: Grid, body: Integers) -> list[Cells]:
    has_gaps = body[-1] - body[0] + 1 > len(body)
    rows = body if has_gaps else slice(body[0], body[-1] + 1)  # A slice copies nothing.
    return [column.pick(rows) for column in grid.columns]
