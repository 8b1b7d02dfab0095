"""Whether a row's figures sum up the rows above it. A row's label alone never makes it a total."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.words import exact
from treegui.table.cells import matching
from treegui.table.grid import Grid
from treegui.table.inference.numbers import read_numbers
from treegui.table.layout.rows import Reason, Row, Skipped, figure_columns, width_of

_MOST_ROWS_WITH_SUBTOTALS = 100_000  # A longer table is an export, not a report, and searching it is slow.
_MOST_LABELLED = 1000  # Rows that are checked, which bounds the time.
_LABEL_COLUMNS = 3  # A subtotal's label is in one of the first columns.
_MOST_COLUMNS_SUMMED = 10  # So that a wide table takes no longer.
_WORD = r"(sub[- ]?)?total:?|zwischensumme|sous-total|小計|소계"
_SUBTOTAL = r"(?i)(^| )(sub[- ]?)?total:?( |$)|zwischensumme|sous-total|小計|소계"
_TOLERANCE = 1e-3  # Figures may have been rounded one by one.
_CONVINCING_DIGITS = 4  # Sums that agree in fewer digits, all told, may do so by chance.


def sums_up(grid: Grid, lines: Integers, places: Iterable[int], *, may_average: bool) -> bool:
    """Whether the last of `lines` has the sum of any of these columns, or if it may, their average or their count."""
    for values in _numbers(grid, lines, places):
        parts, total = values[:-1][~np.isnan(values[:-1])], float(values[-1])
        if not len(parts):
            continue
        if _agree(total, parts.sum()):
            return True
        # As rounded for show. Half the sum, if subtotals stand among the parts.
        summaries = (parts.sum(), parts.sum() / 2, parts.mean(), np.median(parts))
        half_digit = 0.5 * 10.0 ** -len(exact(total).partition(".")[2])
        if may_average and any(
            abs(total - summary) <= max(half_digit, _TOLERANCE * abs(summary)) for summary in summaries
        ):
            return True
    return may_average and str(len(lines) - 1) in grid.row(int(lines[-1]))


def has_only_sums(grid: Grid, lines: Integers, row: Row, figures: list[int]) -> bool:
    """Whether a row with no label holds nothing but sums. With few parts, a row of data could do so by chance."""
    places = [place for place, cell in enumerate(row) if cell]
    if len(lines) < 5 or not set(places) <= set(figures):
        return False
    columns = [np.nan_to_num(values) for values in _numbers(grid, lines, places[:3])]
    are_sums = [
        np.count_nonzero(values[:-1]) >= 3 and _agree(values[-1], values[:-1].sum(), 1e-6) for values in columns
    ]
    return len(columns) == len(places[:3]) and all(are_sums)


def find_subtotals(grid: Grid, body: Integers, head: list[Row]) -> Skipped:
    """Rows labelled as totals that add up, where most of those labelled alike do. "Total knee" may add up by chance."""
    if len(body) > _MOST_ROWS_WITH_SUBTOTALS:
        return {}
    is_labelled = _labelled(grid, _SUBTOTAL)
    if not is_labelled.any() or not (figures := figure_columns(head)):
        return {}
    lines = body[is_labelled[body]][:_MOST_LABELLED]
    says_subtotal, full_width = _labelled(grid, r"(?i)^\s*sub[- ]?total:?\s*$"), max(map(width_of, head))
    widths = np.array([width_of(row) for row in grid.rows(lines)])
    is_bare = _labelled(grid, rf"(?i)^\s*({_WORD})\s*$")[lines]
    found = dict.fromkeys(lines[is_bare & (widths == 1)].tolist(), Reason.SUBTOTAL)  # Its formulas have no values.
    may_be_one = (widths > 1) & ((widths < full_width) | says_subtotal[lines])
    for alike, least_digits in ((lines[may_be_one & ~is_bare], _CONVINCING_DIGITS), (lines[may_be_one & is_bare], 1)):
        rest = body[~np.isin(body, list(found))]
        adds_up = _adding_up(grid, rest, np.searchsorted(rest, alike), figures, least_digits)
        found |= dict.fromkeys(alike[adds_up].tolist(), Reason.SUBTOTAL)
    return found


def _labelled(grid: Grid, pattern: str) -> Mask:
    found = [matching(column.text, pattern) for column in grid.columns[:_LABEL_COLUMNS]]
    return np.asarray(np.any(found, axis=0))


def _adding_up(grid: Grid, body: Integers, labelled: Integers, figures: list[int], least_digits: int) -> Mask:
    """Which of the `labelled` places in the body have a sum, in a column where most of them have one."""
    adds_up, n_digits = np.zeros(len(labelled), bool), 0
    for values in _numbers(grid, body, figures) if len(labelled) else ():
        n_parts = _parts_summed(np.nan_to_num(values), labelled)
        if 2 * np.count_nonzero(n_parts) > len(labelled) and 3 * np.count_nonzero(n_parts > 1) >= len(labelled):
            adds_up |= n_parts > 0
            n_digits += sum(len(re.sub(r"\D", "", exact(total)).lstrip("0")) for total in values[labelled[n_parts > 1]])
    return adds_up & (n_digits >= least_digits)


def _parts_summed(values: Floats, labelled: Integers) -> Integers:
    """How many rows each labelled one sums: those since the last, or, just under another total, several groups."""
    is_part = np.ones(len(values), bool)
    is_part[labelled] = False
    sums, counts = (np.append(0, np.cumsum(amounts * is_part)[labelled]) for amounts in (values, values != 0))
    n_parts = np.zeros(len(labelled), int)
    for at, place in enumerate(labelled.tolist()):
        is_nested = at > 0 and labelled[at - 1] == place - 1 and n_parts[at - 1] > 0
        starts = range(at, -1, -1) if is_nested else [at]
        start = next((start for start in starts if _agree(values[place], sums[at + 1] - sums[start])), at + 1)
        n_parts[at] = counts[at + 1] - counts[start]
    return n_parts


def _agree(total: float, expected: float, tolerance: float = _TOLERANCE) -> bool:
    return bool(total != 0 and abs(total - expected) <= tolerance * abs(total))


def _numbers(grid: Grid, lines: Integers, places: Iterable[int]) -> Iterator[Floats]:
    """Those of the columns that can be read as numbers."""
    for place in islice(places, _MOST_COLUMNS_SUMMED):
        if reading := read_numbers(grid.columns[place].pick(lines)):
            values = reading.likeliest_values().astype(float)
            yield np.where(np.isinf(values), np.nan, values)
