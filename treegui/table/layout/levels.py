"""Headers of several rows: levels that are joined into names, and the extra rows of survey tools."""

import re
from collections.abc import Sequence
from itertools import groupby

from treegui.base.arrays import Integers
from treegui.base.words import fold
from treegui.table.grid import Merge
from treegui.table.layout.rows import YEAR, Row, count_recurring, figure_columns, is_figure, is_word, width_of

_MOST_LEVELS = 4  # Rows of one header. More would risk taking rows of data for names.
_ANSWER_TYPES = ("response", "open-ended response")  # SurveyMonkey's second row, under a question of one column.
_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")  # Qualtrics' third row.
_JOINER = " - "


class Levels:
    """The first rows that hold anything, with their places in the grid."""

    def __init__(self, rows: list[Row], lines: Integers, merges: Sequence[Merge]) -> None:
        self.rows = rows
        self.lines = lines
        self.merges = [merge for merge in merges if merge.top <= lines[len(rows) - 1]]

    def top(self, header: int) -> int:
        """The header's first row, given any of them."""
        for at in range(header, max(header - _MOST_LEVELS, 0), -1):
            if self.n_question_rows(at - 1) == 0 and not self._is_over(at - 1):
                return at
            header = at - 1
        return header

    def bottom(self, top: int) -> int:
        """The last row that is part of the names."""
        at = top
        while at < top + _MOST_LEVELS - 1 and self._is_over(at):
            at += 1
        return at

    def names(self, top: int, bottom: int) -> Row:
        """Each level's words, joined. A group's name holds for the columns up to the next one."""
        parts: list[list[str]] = [[] for _ in self.rows[top]]
        for at in range(top, bottom + 1):
            spans = self._spans(at) if at < bottom else {place: range(place, place + 1) for place in range(len(parts))}
            for place, span in spans.items():
                cell = self.rows[at][place]
                if not cell or (at > top and fold(cell) in _ANSWER_TYPES and parts[place]):
                    continue
                group = list(parts[place])
                for column in span:
                    is_named_below = any(row[column] for row in self.rows[at + 1 : bottom + 1])
                    if column == place or (is_named_below and parts[column] == group):
                        parts[column].append(cell)
        return [_JOINER.join(dict.fromkeys(words)) for words in parts]

    def misreadings(self, top: int, bottom: int) -> list[Row]:
        """The names that earlier releases may have given to an odd header's columns, and that their models ask for."""
        header, below = self.rows[top], self.rows[bottom + 1 :]
        has_figures, found = any(map(is_figure, header)), []
        if top and self._merges_across(top - 1):
            found.append(self.names(top - 1, bottom))
        if has_figures or not all(header) or count_recurring(header, below) > 1:
            found += [[""] * len(header), *below[:1]]
        return found

    def n_question_rows(self, header: int) -> int:
        """How many rows under the names only describe the columns, as Qualtrics' do."""
        names, *below = self.rows[header:]
        for n_rows, row in enumerate(below[:2], 1):
            if 2 * sum(bool(_IMPORT_ID.match(cell)) for cell in row) > width_of(row):
                return n_rows
        if len(below) < 2 or below[0] == names or width_of(below[0]) != width_of(names):
            return 0
        labels, data = below[0], below[1:]
        if not all(map(is_word, filter(None, labels))) or count_recurring(labels, data):
            return 0
        over_figures = [labels[place] for place in figure_columns(data)]
        restated = [name for name, label in zip(names, labels, strict=True) if _letters(name) == _letters(label) != ""]
        is_old_qualtrics = names[:2] == ["V1", "V2"] and labels[0] == "ResponseID"
        are_questions = len(set(over_figures)) > 1 and all(len(label.split()) > 2 for label in over_figures)
        return int(bool(over_figures and restated) or is_old_qualtrics or are_questions)

    def _spans(self, at: int) -> dict[int, range]:
        """The columns that each filled cell of a row may stand over."""
        row = self.rows[at]
        starts = [place for place, cell in enumerate(row) if cell]
        merged = {merge.left: merge.right for merge in self._merges_across(at)}
        if merged:
            return {place: range(place, min(merged.get(place, place) + 1, len(row))) for place in starts}
        return {place: range(place, end) for place, end in zip(starts, [*starts[1:], len(row)], strict=True)}

    def _merges_across(self, at: int) -> list[Merge]:
        return [merge for merge in self.merges if merge.top == self.lines[at] and merge.right > merge.left]

    def _is_over(self, at: int) -> bool:
        """Whether a row names groups of the columns that the next row names, and is not a title."""
        if at + 2 >= len(self.rows) or self.lines[at + 1] != self.lines[at] + 1:
            return False
        upper, lower, data = self.rows[at], self.rows[at + 1], self.rows[at + 2 :]
        if _is_survey_monkey(upper, lower, data):
            return True
        first_column = min(place for place, cells in enumerate(zip(upper, lower, data[0], strict=True)) if any(cells))
        is_title = (width_of(upper) == 1 and upper[first_column]) or any(cell.endswith(":") for cell in upper)
        if is_title or upper == lower:
            return False
        if _names_only_the_unnamed(upper, lower, data):
            return True
        if not _could_be_names(lower, data):
            return False
        n_groups = sum(width_of(lower[span.start : span.stop]) > 1 for span in self._spans(at).values())
        n_repeated = sum(bool(cell) and len(list(run)) > 1 for cell, run in groupby(upper))
        names_repeat = len(set(lower) - {""}) < width_of(lower)
        if n_groups and self._merges_across(at):
            return not self._is_merged_title(at, first_column)
        if not figure_columns(data):  # A row of data would pass for names too.
            return n_groups > 1 and names_repeat and not lower[first_column]
        fills_gaps = any(above and not below for above, below in zip(upper, lower, strict=True))
        if n_groups and fills_gaps and not lower[first_column]:
            return True
        return n_groups + n_repeated > 1 and (names_repeat or not upper[first_column])

    def _is_merged_title(self, at: int, first_column: int) -> bool:
        """The next row needs no help to tell the columns apart, and this one does not just group some figures."""
        upper, lower, data = self.rows[at], self.rows[at + 1], self.rows[at + 2 :]
        names = [name for name, cell in zip(lower, data[0], strict=True) if name or cell]
        if not all(names) or len(set(names)) < len(names):
            return False
        spanned = {place for span in self._spans(at).values() for place in span}
        return first_column in spanned or (width_of(upper) == 1 and not spanned <= set(figure_columns(data)))


def _names_only_the_unnamed(upper: Row, lower: Row, data: list[Row]) -> bool:
    """Whether the lower row only names columns of figures that the upper row left without a name."""
    places, figures = [place for place, cell in enumerate(lower) if cell], figure_columns(data)
    are_names = all(not upper[place] and is_word(lower[place]) and place in figures for place in places)
    return are_names and not count_recurring(lower, data)


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", fold(cell))


def _is_survey_monkey(upper: Row, lower: Row, data: list[Row]) -> bool:
    if lower[0] or not upper[0] or any(is_figure(cell) for cell in lower[:2]):
        return False
    typed = [place for place, cell in enumerate(lower) if fold(cell) in _ANSWER_TYPES]
    if typed:
        return not any(row[place] == lower[place] for place in typed for row in data)
    return _letters(upper[0]) == "respondentid" and all(row[0] for row in data)


def _could_be_names(row: Row, data: list[Row]) -> bool:
    over_figures = [row[place] for place in figure_columns(data) if row[place]]
    are_words = all(is_word(cell) or YEAR.fullmatch(cell) for cell in over_figures)
    n_years = sum(bool(YEAR.fullmatch(cell)) for cell in over_figures)
    return are_words and n_years != 1 and len(set(row) - {""}) > 1 and not count_recurring(row, data[1:])
