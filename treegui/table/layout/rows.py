"""What a row of cells looks like, before any column has a type."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from enum import Enum

import numpy as np

from treegui.base.arrays import Integers
from treegui.base.words import count, fold, shortened
from treegui.table.cells import BLANK_MARKS
from treegui.table.grid import Grid, Merge

Row = list[str]

HEAD_ROWS = 200  # The rows from which a table's layout is judged.
YEAR = re.compile(r"(1[789]|20)\d\d([-/]\d\d?){0,2}")
_FIGURE = re.compile(r"[(+\-−]?(\D{0,2}[$€£¥₩₹]\s?)?-?[.,]?\d[\d.,'’\s/:\-eET+Z]*[%$€£¥₩₹)]*")
_ROWS_FOR_FIGURES = 30  # Enough to outvote a few words among numbers.
_ROWS_FOR_REPEATS = 50  # Enough for a common category to come again.
_FEWEST_TO_KNOW = 10  # Fewer cells say little of what a column may hold.


def width_of(row: Row) -> int:
    """How many cells are filled."""
    return len(row) - row.count("")


def usual_width(rows: list[Row]) -> int:
    return sorted(map(width_of, rows))[len(rows) // 2]


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return bool(_FIGURE.fullmatch(cell))


def is_word(cell: str) -> bool:
    return cell.lower() not in BLANK_MARKS and not is_figure(cell)


def figure_columns(rows: list[Row]) -> list[int]:
    """The columns that mostly hold numbers or dates, in the last of these rows."""
    places = []
    for place, cells in enumerate(zip(*rows[-_ROWS_FOR_FIGURES:], strict=True)):
        others = [cell for cell in cells if not _FIGURE.fullmatch(cell)]
        if len(cells) - len(others) > 2 * sum(map(is_word, others)):
            places.append(place)
    return places


def recurs(cell: str, place: int, rows: list[Row]) -> bool:
    folded = fold(cell)
    return any(fold(other) == folded for other in {row[place] for row in rows})


def fits(cell: str, place: int, rows: list[Row]) -> bool:
    """Whether a cell is one of its column's categories or, where they do not repeat, has the form of another cell."""
    cells = [row[place] for row in rows if row[place]]
    if 2 * len(set(cells)) <= len(cells):
        return recurs(cell, place, rows)
    return _form(cell) in set(map(_form, cells))


def is_unlike_column(cell: str, place: int, rows: list[Row]) -> bool:
    """Whether a cell is surely no value of its column: all of those repeat, or all have one form, and it is neither."""
    uses = Counter(fold(row[place]) for row in rows if row[place])
    if not cell or fold(cell) in uses or uses.total() < _FEWEST_TO_KNOW:
        return False
    forms = set(map(_form, uses))
    return min(uses.values()) > 2 or (len(forms) == 1 and _form(cell) not in forms)


def _form(cell: str) -> str:
    """Such as "#9" for #4158, and "a a" for Ann Lee."""
    return re.sub(r"\w+", lambda word: "a" if word[0].isalpha() else "9", cell)


def count_recurring(row: Row, others: list[Row]) -> int:
    """How many of a row's words come again in their columns, as values do and names do not."""
    return sum(is_word(cell) and recurs(cell, place, others[:_ROWS_FOR_REPEATS]) for place, cell in enumerate(row))


def with_merges_filled(grid: Grid, body: Integers) -> Grid:
    by_column: defaultdict[int, list[Merge]] = defaultdict(list)
    for merge in grid.merges:
        if merge.bottom > merge.top >= body[0]:
            by_column[merge.left].append(merge)
    columns = list(grid.columns)
    for place, merges in by_column.items():
        source_rows = np.arange(grid.height)
        for merge in merges:
            source_rows[merge.top : merge.bottom + 1] = merge.top
        columns[place] = columns[place].pick(source_rows)
    return replace(grid, columns=columns)


_LISTED_AT_EACH_END = 10  # Skipped rows that get a note each. More would bury the other notes.
_LONGEST_QUOTE = 81  # Characters of a skipped row: about one line.


class Reason(Enum):
    TITLE = "above the header"
    REPEATED_HEADER = "a repeat of the header"
    QUESTIONS = "describes the columns"
    UNITS = "units"
    SUBTOTAL = "a subtotal"
    TOTALS = "totals"
    NOTE = "a note"


Skipped = dict[int, Reason]  # By place in the grid.


def skipped_notes(grid: Grid, skipped: Skipped) -> list[str]:
    lines = sorted(skipped)
    unlisted = lines[_LISTED_AT_EACH_END:-_LISTED_AT_EACH_END]
    listed = sorted(set(lines) - set(unlisted))
    notes = []
    for line, row in zip(listed, grid.rows(np.array(listed, int)), strict=True):
        text = shortened(", ".join(cell for cell in row if cell), _LONGEST_QUOTE)
        notes.append(f"Skipped row {grid.number_of(line):,} ({skipped[line].value}): “{text}”.")
    for reason, n_rows in Counter(skipped[line] for line in unlisted).items():
        notes.append(f"Skipped {count(n_rows, 'more row')} ({reason.value}).")
    return notes
