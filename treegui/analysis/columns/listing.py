"""Which of the table's rows are listed, in what order, and what the model says of each."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis, once_for_each_analysis
from treegui.analysis.columns.changes import label_of
from treegui.analysis.editing.edits import Picked
from treegui.analysis.editing.lines import rows_meeting
from treegui.analysis.session import Selection
from treegui.base.arrays import Array, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.progress import Progress
from treegui.base.words import fold, percent
from treegui.learn.prepare.columns import columns_of
from treegui.learn.prepare.inputs import left_out_for
from treegui.model.words.wording import prediction_text
from treegui.table.filters import Filter
from treegui.table.read import Table

_TRAINING, _TEST = 1, 2  # Bits, since a row that stands for many can have some on each side.
_LARGE = 10_000  # Smaller numbers are easy to read without commas, and may be years.
_USES = ("", "training", "test", "both")


class Added(Enum):
    """The columns that are shown beside the table's own."""

    ROW = auto()
    PREDICTION = auto()
    CHANCE = auto()
    GROUP = auto()
    USE = auto()


@dataclass(frozen=True)
class AddedColumn:
    title: str
    note: str
    text: Callable[[int], str]  # Of one of the table's rows.
    keys: Callable[[Integers], Array]  # To sort these rows by.
    is_figure: bool = True


@dataclass(frozen=True)
class Order:
    column: Added | str
    is_rising: bool


@dataclass(frozen=True)
class Listing:
    analysis: Analysis
    added: dict[Added, AddedColumn]
    rows: Integers  # Those listed, in order.
    lit: Mask | None  # For each of the table's rows, whether it stands out. None if all those listed would.
    n_filtered: int  # How many meet the filter,
    n_selected: int | None  # and how many of those are selected.
    start: int  # The place in `rows` to scroll to.
    found_column: str | None  # One whose name holds the words sought, where no row does.

    @property
    def columns(self) -> list[Added | str]:
        """What was observed stands next to what is predicted."""
        names = self.analysis.prepared.frame.columns.tolist()
        targets = [name for name in self.analysis.targets if name in names]
        return list(dict.fromkeys([Added.ROW, *targets, *self.added, *names]))


def listing(
    analysis: Analysis,
    selection: Selection,
    narrowed_to: Selection,
    order: Order | None,
    sought: str,
    progress: Progress,
) -> Listing:
    added, is_listed = _added_columns(analysis, progress), analysis.is_in_filter
    lit, narrowed = _selected(analysis, selection), _selected(analysis, narrowed_to)
    rows: Integers = np.flatnonzero(is_listed if narrowed is None else is_listed & narrowed)
    found_column = None
    if sought:
        holding = rows[_holds(analysis, sought, progress)[rows]]
        found_column = None if len(holding) else _column_named(analysis, sought)
        rows = holding if found_column is None else rows
    if order is not None:
        rows = _sorted(analysis, rows, added, order)

    is_sought = np.zeros(0, bool) if lit is None else lit[rows]
    if selection.row is not None:
        is_sought = rows == selection.row
    return Listing(
        analysis=analysis,
        added=added,
        rows=rows,
        lit=None if lit is None or lit[rows].all() else lit,
        n_filtered=int(is_listed.sum()),
        n_selected=None if lit is None else int((lit & is_listed).sum()),
        start=int(is_sought.argmax()) if len(is_sought) else 0,
        found_column=found_column,
    )


@once_for_each_analysis  # A forest takes seconds to predict a large table, so that is not done for each sort or search.
def _added_columns(analysis: Analysis, progress: Progress) -> dict[Added, AddedColumn]:
    added = {Added.ROW: AddedColumn("Row", "", lambda row: f"{row + 1:,}", lambda rows: rows)}
    if analysis.fit and analysis.rows.exist:
        added |= _predicted_columns(analysis, progress)
    if setup := analysis.rows.setup:
        uses = np.zeros(len(analysis.frame), np.int8)
        uses[setup.problem.rows] = _TRAINING
        uses[setup.held_out] |= _TEST
        added[Added.USE] = AddedColumn("Used for", "", lambda row: _USES[uses[row]], uses.take, is_figure=False)
    return added


def _predicted_columns(analysis: Analysis, progress: Progress) -> dict[Added, AddedColumn]:
    model, problem, target = analysis.model, analysis.problem, analysis.model.target
    results = model.results(problem.columns, problem.table_size, progress)
    decisions = results.decisions
    columns = {
        Added.PREDICTION: AddedColumn(
            "Prediction",
            "by the model",
            lambda row: prediction_text(model, decisions, row),
            decisions[0].take,
            is_figure=not target.outcome_places,
        )
    }
    if target.outcome_places:
        chances, note = results.values[np.arange(problem.table_size), decisions[0]], "of that prediction"
        if target.has_outcome:
            chances, note = results.values[:, target.outcome].copy(), f"of {target.class_names[target.outcome]}"
        columns[Added.CHANCE] = AddedColumn("Chance", note, lambda row: percent(chances[row]), chances.take)
    if results.groups is not None:
        numbers = model.banded.tree.leaf_number[results.groups]
        columns[Added.GROUP] = AddedColumn("Group", "in the model", lambda row: str(numbers[row]), numbers.take)
    return columns


def large_amounts(table: Table) -> list[str]:
    """The columns of numbers that are hard to read without commas. A year is not one, and nor is an identifier."""
    numbers = [column for column in columns_of(table).values() if column.kind == "number"]
    large = [column for column in numbers if column.series.dtype.kind in "iuf" and column.series.abs().ge(_LARGE).any()]
    return [column.name for column in large if left_out_for(column.role) is None]


def _selected(analysis: Analysis, selection: Selection) -> Mask | None:
    if selection.rows is not None:
        return np.bincount(selection.rows, minlength=len(analysis.frame)) > 0
    if selection.attribute and analysis.rows.exist:
        return rows_meeting(analysis, selection.attribute)
    picked = Picked.of(analysis, selection.branches)
    if picked is None or not picked.node or not analysis.rows.exist:
        return None
    return analysis.model.tree.under(picked.node)[analysis.leaves]


def _holds(analysis: Analysis, sought: str, progress: Progress) -> Mask:
    """For each row, whether one of its cells holds these words, or is this number or date."""
    frame = analysis.prepared.frame
    found = np.zeros(len(frame), bool)
    for name, column in columns_of(analysis.prepared).items():
        progress.check()
        if column.kind == "text":
            found |= column.series.str.contains(sought, case=False, regex=False, na=False).to_numpy(bool)
        elif column.kind == "category" or any(map(str.isdigit, sought)):
            with suppress(TreeguiError):  # The words are no number, or no date.
                found |= Filter(name, "contains" if column.kind == "category" else "=", (sought,)).holds(frame)
    return found


def _column_named(analysis: Analysis, sought: str) -> str | None:
    names = analysis.prepared.frame.columns
    return next((name for name in names if fold(sought) in fold(f"{name} {label_of(analysis.options, name)}")), None)


def _sorted(analysis: Analysis, rows: Integers, added: dict[Added, AddedColumn], order: Order) -> Integers:
    """Blanks come last either way."""
    keys: pd.Series
    if isinstance(order.column, Added):
        keys = pd.Series(added.get(order.column, added[Added.ROW]).keys(rows))
    elif column := columns_of(analysis.prepared).get(order.column):
        keys = column.series.take(rows).str.lower() if column.kind == "text" else column.series.take(rows)
    else:
        return rows
    return rows[keys.reset_index(drop=True).sort_values(ascending=order.is_rising, kind="stable").index.to_numpy()]
