"""Which row holds the columns' names."""

import re
from collections.abc import Iterable

from treegui.base.arrays import Integers
from treegui.base.words import fold
from treegui.table.layout.rows import (
    YEAR,
    Row,
    count_recurring,
    figure_columns,
    fits,
    is_figure,
    is_unlike_column,
    is_word,
    width_of,
)

_BRACKETED = re.compile(r"[(\[（].*[)\]）]")
_DECIMAL = re.compile(r"\d[.,]\d")
_LONGEST_UNIT = 4  # Characters, as in mmHg. A longer word is more likely a name or a value.
_VALUES_FOR_A_RARE_ONE = 6  # A row of data may have one unknown word for so many known ones.


def find_header(rows: list[Row], lines: Integers) -> int | None:
    """The header's place among `rows`: the fullest row of names before the data. None if the data begins at once.

    `rows` are the first that hold anything, and `lines` are their places in the grid.
    """
    widths = [width_of(row) for row in rows]
    upper_quartile = sorted(widths)[len(widths) * 3 // 4]
    wide = [at for at, width in enumerate(widths) if 2 * width > upper_quartile]
    first = wide[0]
    if first and lines[first] == lines[first - 1] + 1 and _lacks_only_row_labels(rows[first - 1], rows[first]):
        return first - 1
    # The first third may still be titles.
    figures = figure_columns([rows[at] for at in wide[1:]][len(wide) // 3 :])
    if figures:
        header = _header_over_figures(rows, lines, wide, figures)
    elif _is_title_over_words(rows, lines, wide):
        header = wide[1]
    else:
        header = None if _is_like_rows_below(rows[first], rows[first + 1 :]) else first
    is_just_below = first > 0 and lines[first] == lines[first - 1] + 1
    if header in (None, first) and is_just_below and _names_some_columns(rows[first - 1], rows[first:], figures):
        return first - 1
    return header


def _names_some_columns(row: Row, below: list[Row], figures: list[int]) -> bool:
    """Whether a row with many blanks is the header, since the next row is more like data than it is."""
    is_title = (width_of(row) == 1 and width_of(below[0]) > 2) or any(cell.endswith(":") for cell in row)
    if is_title or any(is_figure(cell) and not YEAR.fullmatch(cell) for cell in row) or len(below) < 2:
        return False
    first, *rest = below
    n_values = count_recurring(row, below)
    is_sparse_data = n_values > 0 and not _has_unlike_words(row, below, n_values)
    if is_sparse_data or _are_names([first[place] for place in figures]):
        return False
    if any(row[place] for place in figures):
        return True
    return count_recurring(first, rest) > n_values and not _has_unlike_words(first, rest, 1)


def _has_unlike_words(row: Row, below: list[Row], n_values: int) -> bool:
    """Whether some words are no values of their columns. Beside many that are, one may be a rare value."""
    n_unlike = sum(is_word(cell) and is_unlike_column(cell, place, below) for place, cell in enumerate(row))
    return _VALUES_FOR_A_RARE_ONE * n_unlike > n_values


def _is_like_rows_below(row: Row, below: list[Row]) -> bool:
    """Whether most of a row's words are values of their columns.

    A repeated header proves nothing, nor does a column of ticks that are spelt as its name.
    """
    others = [other for other in below if other != row]
    columns = [{fold(cell) for cell in cells if cell} for cells in zip(*others, strict=True)]
    categories = [
        (cell, values) for cell, values in zip(row, columns, strict=False) if 1 < len(values) <= len(others) / 2
    ]
    n_values = sum(fold(cell) in values for cell, values in categories)
    return n_values >= 2 and 2 * n_values > len(categories) and not _has_unlike_words(row, others, n_values)


def _header_over_figures(rows: list[Row], lines: Integers, wide: list[int], figures: list[int]) -> int | None:
    def holds_data(at: int) -> bool:
        cells = [rows[at][place] for place in figures]
        n_figures = sum(map(is_figure, cells))
        return n_figures > 0 and n_figures >= sum(map(is_word, cells))

    # A title such as "Year:, 2024" holds a figure too, so the data begins with the first two such rows together.
    pairs = zip(wide, [*wide[1:], wide[-1]], strict=True)
    start = next((at for at, after in pairs if holds_data(at) and holds_data(after)), wide[-1])
    above = [at for at in wide if at < start]
    if all(map(holds_data, above)):
        return None if _is_data(rows[start], rows[start + 1 :], figures) else start
    if _is_named_by_years(rows[start], rows[start + 1 :], figures):
        above.append(start)

    def likeness_to_names(at: int) -> tuple[int, bool]:
        row = rows[at]
        words_over_figures = sum(is_word(row[place]) or _are_years([row[place]]) for place in figures)
        distinct_cells = len(set(row) - {""})
        stands_apart = lines[at + 1] > lines[at] + 1 or any(cell.endswith(":") for cell in row)
        return words_over_figures + distinct_cells - count_recurring(row, rows[max(start, at + 1) :]), not stands_apart

    later = [at for at in above[1:] if not is_units_row(rows[at], rows[start:], all_short=True)]
    header = max([above[0], *later], key=likeness_to_names) if later else above[0]
    names_no_figures = not any(rows[header][place] for place in figures)
    return None if names_no_figures and _is_data(rows[header], rows[header + 1 :], figures) else header


def _is_title_over_words(rows: list[Row], lines: Integers, wide: list[int]) -> bool:
    """Whether the first wide row is a title: the next is wider, and stands apart or alone has no repeated word."""
    if len(wide) < 3:
        return False
    first, second, third = wide[:3]
    if width_of(rows[second]) <= width_of(rows[first]):
        return False
    if lines[second] > lines[first] + 1:
        return True
    second_recurs = count_recurring(rows[second], rows[second + 1 :]) > 0
    third_recurs = count_recurring(rows[third], rows[third + 1 :]) > 0
    return bool(rows[first][0]) and third_recurs and not second_recurs


def _lacks_only_row_labels(row: Row, below: Row) -> bool:
    """Whether `row` is the header of a two-column table whose first column has no name."""
    return width_of(below) == 2 and not row[0] and bool(row[1]) and is_figure(below[1])


def _is_data(row: Row, below: list[Row], figures: list[int]) -> bool:
    """Whether a first row with figures in it is data, and not names such as 2023 and 2024, or 1, 2 and 3."""
    cells = [row[place] for place in figures]
    years = [place for place in figures if YEAR.fullmatch(row[place])]
    if not any(map(is_word, cells)) and _has_years(below, years):
        return True
    if _are_names(cells):
        return False
    n_values = count_recurring(row, below)
    has_values = n_values > 0 and not (_are_years(cells) and _has_unlike_words(row, below, n_values))
    return not any(map(is_word, row)) or has_values or any(map(_DECIMAL.search, cells))


def _are_names(cells: Row) -> bool:
    """Whether the cells that stand over columns of figures are names for those columns."""
    counting = [str(number) for number in range(len(cells) + 1)]
    are_counting = len(cells) > 2 and cells in (counting[:-1], counting[1:])
    words, others = list(filter(is_word, cells)), list(filter(is_figure, cells))
    if words:  # Data may have a stray word among its figures.
        return len(words) >= len(others) or _are_years(others) or not any(map(_DECIMAL.search, others))
    return (len(cells) > 1 and _are_years(cells)) or are_counting


def _is_named_by_years(row: Row, below: list[Row], figures: list[int]) -> bool:
    """Whether its figures are years, over columns that hold other figures."""
    cells = [row[place] for place in figures]
    return _are_years(cells) and not _has_years(below, figures) and not _is_data(row, below, figures)


def _has_years(rows: list[Row], places: list[int]) -> bool:
    """Whether any of these columns holds nothing else."""
    return any(_are_years([row[place] for row in rows]) for place in places)


def _are_years(cells: Row) -> bool:
    return any(cells) and all(YEAR.fullmatch(cell) for cell in cells if cell)


def is_units_row(row: Row, below: list[Row], *, all_short: bool = False) -> bool:
    """Words over columns of figures, and nothing like a value over the others. Or only marks, such as dashes."""
    if not any(map(str.isalnum, "".join(row))):
        return not count_recurring(row, below)
    figures = figure_columns(below)
    units = [row[place] for place in figures if is_word(row[place])]
    if not units or any(_is_value(row[place], place, below, place in figures) for place in range(len(row))):
        return False
    is_short = [len(unit) <= _LONGEST_UNIT or "/" in unit or bool(_BRACKETED.fullmatch(unit)) for unit in units]
    if (all_short and not all(is_short)) or count_recurring(row, below):
        return False
    labels = [cell for place, cell in enumerate(row) if place not in figures and is_word(cell)]
    are_varied = len(set(units)) > 1 and any(is_short)  # And not one row's "pending" or "tbc".
    return are_varied or all(map(_BRACKETED.fullmatch, labels)) or all(map(_BRACKETED.fullmatch, units))


def _is_value(cell: str, place: int, below: list[Row], is_over_figures: bool) -> bool:
    """A figure, or a key such as A-17 over others like it. But 1 over fractions is the unit of a ratio."""
    if is_over_figures:
        return is_figure(cell) and not (cell == "1" and any(_DECIMAL.search(row[place]) for row in below))
    return cell[-1:].isdigit() and fits(cell, place, below)


def distinct_names(header: Row, places: Iterable[int]) -> tuple[list[str], list[str]]:
    """The names of the columns at `places`, and notes on those that had to be made up."""
    names, notes = [], []
    in_header, taken = set(header), set()
    for place in places:
        given = header[place].strip()
        name = base = given or f"Column {place + 1}"
        copy = 1
        while name in taken or (name != given and name in in_header):
            copy += 1
            name = f"{base} ({copy})"
        if not given:
            notes.append(f"Column {place + 1} has cells but no name; it is called {name!r}.")
        elif name != given:
            notes.append(f"Column {place + 1} repeats the name {given!r}; it is called {name!r}.")
        taken.add(name)
        names.append(name)
    return names, notes
