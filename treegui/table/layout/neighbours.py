"""Other tables on the same sheet, below or beside the one that is read."""

from itertools import groupby

import numpy as np

from treegui.base.arrays import Integers, Mask
from treegui.table.grid import Grid
from treegui.table.layout.rows import (
    HEAD_ROWS,
    YEAR,
    Row,
    count_recurring,
    figure_columns,
    is_word,
    usual_width,
    width_of,
)

_MOST_GAPS = 50  # Empty rows that are looked under, which bounds the time.
_ROWS_AFTER_A_GAP = 12  # Enough for titles, a header and some data.
_MOST_TITLE_ROWS = 3  # More rows of one cell are notes, and not the title of a table.
_FEWEST_ROWS = 3  # Of a table. Fewer are a title or a note.
_SHORTER = 0.8  # Columns that stop this early, all together, are not the same table's.
_TIMES_AS_LONG = 3  # A block is not the main table if another is over so many times as long.


def table_below(grid: Grid, body: Integers) -> int | None:
    """The place in `body` at which another table begins: after an empty row, with a header of its own."""
    for start in (np.flatnonzero(np.diff(body) > 1)[:_MOST_GAPS] + 1).tolist():
        if start < _FEWEST_ROWS:
            continue
        block = grid.rows(body[start : start + _ROWS_AFTER_A_GAP])
        n_titles = next((at for at, row in enumerate(block) if width_of(row) > 1), len(block))
        if n_titles > _MOST_TITLE_ROWS or n_titles + 2 > len(block):
            continue
        header, *rows = block[n_titles:]
        if not all(is_word(cell) or YEAR.fullmatch(cell) for cell in header if cell):
            continue
        if _heads_another_table(header, rows, grid.rows(body[max(start - HEAD_ROWS, 0) : start])):
            return int(start)
    return None


def _heads_another_table(header: Row, rows: list[Row], above: list[Row]) -> bool:
    if count_recurring(header, above) or count_recurring(header, rows) or width_of(rows[0]) < 2:
        return False
    figures = figure_columns(above)
    words_over_figures = {header[place] for place in figures if is_word(header[place])}
    if len(words_over_figures) > 1:
        return True
    has_other_shape = usual_width(rows) != usual_width(above) and width_of(header) >= usual_width(rows)
    has_categories = any(count_recurring(row, above[:-_FEWEST_ROWS]) for row in above[-_FEWEST_ROWS:])
    has_other_values = has_categories and not any(count_recurring(row, above) for row in rows)
    if figures:
        return bool(words_over_figures) and (has_other_shape or has_other_values or figure_columns(rows) != figures)
    return has_other_values and (has_other_shape or bool(figure_columns(rows)))


def tables_beside(grid: Grid, head: list[Row]) -> list[range]:
    """The columns of other tables: beyond an empty column, solidly filled, and of quite another length."""
    is_used = [any(cells) for cells in zip(*head, strict=True)]
    runs = [list(places) for used, places in groupby(range(grid.width), is_used.__getitem__) if used]
    blocks = [range(run[0], run[-1] + 1) for run in runs if len(run) > 1]
    if len(blocks) < 2:
        return []
    filled = {block: _rows_of(grid, block) for block in blocks}
    heights = {block: int(rows.sum()) for block, rows in filled.items()}
    main = next(block for block in blocks if _TIMES_AS_LONG * heights[block] >= max(heights.values()))
    others = []
    for block in blocks:
        shorter, longer = sorted((block, main), key=heights.__getitem__)
        lines = np.flatnonzero(filled[shorter])
        is_solid = len(lines) >= _FEWEST_ROWS and lines[-1] - lines[0] < len(lines) + 1
        if is_solid and heights[shorter] < min(_SHORTER * heights[longer], heights[longer] - 2):
            others.append(block)
    return others


def _rows_of(grid: Grid, block: range) -> Mask:
    """Those with two or more cells, unlike a title or a note."""
    return np.sum([grid.columns[place].filled() for place in block], axis=0) > 1
