"""Which of the table's rows are listed, in what order, and which of them the selection picks out."""

from dataclasses import dataclass
from enum import Enum, IntFlag

import numpy as np
import pandas as pd

from treegui.analysis.analysis import Analysis
from treegui.analysis.editing.picked import Picked
from treegui.analysis.session import Selection
from treegui.base.arrays import Integers, Mask
from treegui.learn.prepare.columns import columns_of


class Use(IntFlag):
    """A row that stands for many can have some on each side."""

    NONE = 0
    TRAINING = 1
    HELD_OUT = 2
    BOTH = 3


class Added(Enum):
    """The columns that are shown before the table's own."""

    ROW = "Row"
    USE = "Role"
    LEAF = "Leaf"
    PREDICTION = "Prediction"


@dataclass(frozen=True)
class Order:
    column: Added | str
    is_rising: bool


@dataclass(frozen=True)
class Listing:
    analysis: Analysis
    rows: Integers  # Those listed, in order.
    uses: Integers  # For each of the table's rows.
    lit: Mask | None  # For each of the table's rows, whether it stands out. None if all those listed would.
    n_filtered: int  # How many meet the filter,
    n_selected: int | None  # and how many of those are selected.
    start: int  # The place in `rows` to scroll to.


def added_columns(analysis: Analysis) -> list[Added]:
    added = [Added.ROW, Added.USE] if analysis.rows.have_outcome else [Added.ROW]
    return [*added, Added.LEAF, Added.PREDICTION] if analysis.has_tree and analysis.rows.exist else added


def listing(analysis: Analysis, selection: Selection, narrowed_to: Selection, order: Order | None) -> Listing:
    is_listed = analysis.is_in_filter
    uses = np.zeros(len(is_listed), np.int8)
    if setup := analysis.rows.setup:
        uses[setup.problem.rows] = Use.TRAINING
        uses[setup.held_out] |= int(Use.HELD_OUT)
    lit, narrowed = _selected(analysis, selection), _selected(analysis, narrowed_to)
    rows: Integers = np.flatnonzero(is_listed if narrowed is None else is_listed & narrowed)
    if order is not None:
        rows = _sorted(analysis, rows, uses, order)

    is_sought = np.zeros(0, bool) if lit is None else lit[rows]
    if selection.row is not None:
        is_sought = rows == selection.row
    return Listing(
        analysis=analysis,
        rows=rows,
        uses=uses,
        lit=None if lit is None or lit[rows].all() else lit,
        n_filtered=int(is_listed.sum()),
        n_selected=None if lit is None else int((lit & is_listed).sum()),
        start=int(is_sought.argmax()) if len(is_sought) else 0,
    )


def _selected(analysis: Analysis, selection: Selection) -> Mask | None:
    if selection.rows is not None:
        return np.bincount(selection.rows, minlength=len(analysis.frame)) > 0
    picked = Picked.of(analysis, selection.branches)
    if picked is None or not picked.node or not analysis.rows.exist:
        return None
    return picked.analysis.model.tree.under(picked.node)[picked.analysis.leaves]


def _sorted(analysis: Analysis, rows: Integers, uses: Integers, order: Order) -> Integers:
    """Blanks come last either way."""
    if isinstance(order.column, str) and order.column in analysis.prepared.frame:
        column = columns_of(analysis.prepared)[order.column]
        keys = column.series.take(rows).str.lower() if column.kind == "text" else column.series.take(rows)
    elif order.column is Added.USE:
        keys = pd.Series(uses[rows])
    elif order.column is Added.LEAF and Added.LEAF in added_columns(analysis):
        keys = pd.Series(analysis.model.tree.leaf_number[analysis.leaves[rows]])
    elif order.column is Added.PREDICTION and Added.PREDICTION in added_columns(analysis):
        keys = pd.Series(analysis.model.node_predictions[0].rank().to_numpy()[analysis.leaves[rows]])
    else:
        keys = pd.Series(rows)
    return rows[keys.reset_index(drop=True).sort_values(ascending=order.is_rising, kind="stable").index.to_numpy()]
