"""Rows that sum up or annotate a table, and are no part of it."""

import re

import numpy as np

from treegui.base.arrays import Integers
from treegui.base.words import fold
from treegui.table.grid import Grid
from treegui.table.layout.rows import (
    HEAD_ROWS,
    Reason,
    Row,
    Skipped,
    figure_columns,
    fits,
    is_figure,
    is_unlike_column,
    is_word,
    recurs,
    usual_width,
    width_of,
)
from treegui.table.layout.totals import has_only_sums, sums_up

_FOOT_ROWS = 40  # The last rows, in which notes and totals are sought. More would take longer.
_LONGEST_LABEL = 4  # In words. Under comments, one more sentence is a comment too.
_TOTAL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt\w*|insgesamt)(?P<more> .{0,20})?:?"
    r"|[合総小]?計|[합총소]계|(average|mean|median|mittelwert|durchschnitt|moyenne|promedio|平均|평균):?"
)
_NOTE = re.compile(
    r"[#*※©†]|\(?\d+ rows?|(sources?|notes?|quelle|fuente|fonte|generated|exported|printed)\b"
    r"|出典|資料|注|출처|자료|주\)"
)


class _Foot:
    """The last rows of a table's body, beside what its first rows are like."""

    def __init__(self, grid: Grid, body: Integers, head: list[Row]) -> None:
        self.grid = grid
        self.body = body
        self.lines = body[-_FOOT_ROWS:]
        self.rows = grid.rows(self.lines)
        self.earlier = head[: len(body) - len(self.rows)]
        self.data = head[: max(len(head) // 2, 1)]  # In a short table, the rest of the head may be the foot.
        self.width = usual_width(head)
        self.figures = figure_columns(self.data)
        widest_note = min(self.width // 2, 2)
        self.last_full = max((at for at, row in enumerate(self.rows) if width_of(row) > widest_note), default=0)

    def is_totals(self, at: int) -> bool:
        row, lines = self.rows[at], self.body[self.body <= self.lines[at]]
        if label := self.total_label(at):
            places = [place for place, cell in enumerate(row) if cell and not is_word(cell)]
            if not any(char.isdigit() for place in places for char in row[place]):
                return not label["more"]  # It holds nothing, as when its formulas have no saved values.
            # Total 2024 and Total Energies look alike, so these need a true sum.
            return sums_up(self.grid, self._summed_lines(at), places, may_average=not label["more"])
        return width_of(row) < self.width and has_only_sums(self.grid, lines, row, self.figures)

    def total_label(self, at: int) -> re.Match[str] | None:
        """Its label, if that is a word such as Total, and the row has no other words."""
        row = self.rows[at]
        place, label = _first_cell(row)
        could_be = (self.figures or width_of(row) < self.width) and not any(map(is_word, row[place + 1 :]))
        return _TOTAL.fullmatch(fold(label)) if could_be and self._is_new(at) else None

    def _summed_lines(self, at: int) -> Integers:
        """The row and the data above it. A total may stand just under an average."""
        first = at
        while first > 1 and (label := self.total_label(first - 1)) and not label["more"]:
            first -= 1
        return np.append(self.body[self.body < self.lines[first]], self.lines[at])

    def fits_its_columns(self, at: int) -> bool:
        """Whether a later cell is one of its column's categories, or each cell is like those above it."""
        row, above = self.rows[at], self.rows[:at] + self.earlier
        cells = [(place, cell) for place, cell in enumerate(row) if cell]
        if any(is_word(cell) and recurs(cell, place, above) for place, cell in cells[1:]):
            return True
        is_after_gap = self.lines[at] - self.lines[self.last_full] > at - self.last_full > 0
        if is_after_gap and cells[0][1].replace(" ", "").isalpha():
            return False  # Any plain words look like a name.
        return all(is_figure(cell) if place in self.figures else fits(cell, place, above) for place, cell in cells)

    def is_note(self, at: int) -> bool:
        row = self.rows[at]
        place, label = _first_cell(row)
        if not (is_word(label) and self._is_new(at)):
            return False
        is_below_data = at > self.last_full
        has_figures = any(is_figure(row[column]) for column in self.figures)
        if _NOTE.match(fold(label)) and not has_figures and (self.figures or is_below_data):
            return True
        if not is_below_data:
            return False
        if self.lines[at] - self.lines[self.last_full] > at - self.last_full:  # An empty row comes between.
            return True
        most_words = max(len(other[place].split()) for other in self.data)
        spare_words = 1 if is_unlike_column(label, place, self.rows[: self.last_full + 1] + self.earlier) else 2
        holds_comments = 2 * sum(_n_words(other[place]) > _LONGEST_LABEL for other in self.data) > len(self.data)
        is_sentence = not holds_comments and len(label.split()) > max(most_words, 1) + spare_words
        is_only_punctuation = not any(map(str.isalnum, label))
        return width_of(row) == 1 and (is_sentence or is_only_punctuation or place in self.figures)

    def is_spread_note(self, at: int, *, is_over_note: bool) -> bool:
        """Words in a few cells, where the table has figures or repeating categories."""
        row = self.rows[at]
        words = {place: cell for place, cell in enumerate(row) if cell}
        above = self.rows[:at] + self.earlier
        if len(words) >= self.width or not all(map(is_word, words.values())):
            return False
        if any(recurs(cell, place, above) for place, cell in words.items()):
            return False
        in_figures = [cell for place, cell in words.items() if place in self.figures]
        is_after_gap = self.lines[at] > self.lines[at - 1] + 1
        if in_figures:  # A row of data may say "pending" there, but it has its first cell.
            lacks_first_cell = min(words) > _first_cell(self.data[0])[0]
            return bool(lacks_first_cell or is_after_gap or is_over_note or max(map(_n_words, in_figures)) > 2)
        in_categories = all(2 * len({other[place] for other in self.data}) <= len(self.data) for place in words)
        return is_over_note and in_categories and 2 * len(words) <= self.width

    def _is_new(self, at: int) -> bool:
        """Whether a row's first cell is unlike any above it."""
        place, label = _first_cell(self.rows[at])
        return not recurs(label, place, self.rows[:at] + self.earlier)


def find_footer(grid: Grid, body: Integers, head: list[Row]) -> Skipped:
    """The notes and totals at the foot, from the bottom up until a row of data."""
    foot, found = _Foot(grid, body, head), Skipped()
    for at in range(len(foot.rows) - 1, 0, -1):
        is_over_note = Reason.NOTE in found.values()
        if foot.is_totals(at):
            found[int(foot.lines[at])] = Reason.TOTALS
        elif (foot.is_note(at) or foot.is_spread_note(at, is_over_note=is_over_note)) and not foot.fits_its_columns(at):
            found[int(foot.lines[at])] = Reason.NOTE
        else:
            break
    return found


def doubt_about_last_row(grid: Grid, body: Integers) -> list[str]:
    """A note, if the last row of data has the label of a total, and none of those above it has."""
    *above, last = grid.rows(body[-HEAD_ROWS:])
    place, label = _first_cell(last)
    if (total := _TOTAL.fullmatch(fold(label))) and not total["more"] and not recurs(label, place, above):
        return [f"Row {grid.number_of(int(body[-1])):,} begins with {label!r}, but was kept, as it does not add up."]
    return []


def _n_words(cell: str) -> int:
    return len(cell.split())


def _first_cell(row: Row) -> tuple[int, str]:
    return next((place, cell) for place, cell in enumerate(row) if cell)
