"""The branches of a category: a click moves a category to another."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from treegui.analysis.editing.typed import regrouped
from treegui.gui import style
from treegui.gui.node.split_column import SplitColumn, letter
from treegui.gui.widgets.basic import column, label
from treegui.gui.widgets.tables import Content, Table
from treegui.model.tree import Split

_NARROWEST_CATEGORY, _BRANCH_WIDTH = 70, 24
_FIRST_BRANCH_COLUMN = 2
_MOST_LINES = 5


class GroupEditor(QWidget):
    changed = Signal(object)  # With the new split.

    def __init__(self) -> None:
        super().__init__()
        self.split = Split(0)
        self.levels: list[int] = []
        self.table = Table("Categories and their branches")
        self.table.wrap(0)
        self.table.picks_on_move = False
        self.table.picked.connect(self._regroup)
        hint = label("Click a circle to move a category.", "note")
        self.setLayout(column(self.table, hint, grows=self.table, spacing=4))

    def begin(self, found: SplitColumn) -> None:
        """Categories are listed in their own order if they have one, and otherwise by rate."""
        levels = np.flatnonzero(found.distribution.rows.any(axis=1))
        if not found.feature.ordered:
            levels = levels[np.argsort(-found.distribution.means[levels])]
        self.levels = levels.tolist()
        self.table.fill(Content())

    def show_split(self, found: SplitColumn, split: Split) -> None:
        self.split = split
        table, levels, target = self.table, self.levels, found.rows.problem.targets[0]
        overall = float(found.rows.analysis.model.tree.mean[0, target.outcome])
        totals = found.distribution.rows.sum(axis=1)
        branches = dict(zip(split.keys, split.branches or (), strict=True))
        offered = min(max(branches.values(), default=0) + 2, len(levels))  # Those in use, and a new one.

        def text(place: int, which: int) -> str:
            level = levels[place]
            if which >= _FIRST_BRANCH_COLUMN:
                return "●" if branches.get(level, split.other_branch) == which - _FIRST_BRANCH_COLUMN else "○"
            rate = target.figure_text(found.distribution.means[level], overall)
            return rate if which else f"{found.feature.text(level)} ({totals[level]:,.0f})"

        rate_name = target.words.short_figure_heading
        headings = ["Category (rows)", rate_name, *map(letter, range(offered))]
        scrolled, current = table.verticalScrollBar().value(), table.currentIndex()
        table.fill(Content(headings, len(levels), text, figures=(1,)))
        for place in range(_FIRST_BRANCH_COLUMN, len(headings)):
            table.setColumnWidth(place, style.px(_BRANCH_WIDTH))
        others = table.horizontalHeader().length() - table.columnWidth(0) + table.verticalScrollBar().sizeHint().width()
        table.setColumnWidth(0, max(table.width() - others, style.px(_NARROWEST_CATEGORY)))
        table.fit_height(_MOST_LINES)
        if current.isValid():
            table.setCurrentIndex(table.source.index(current.row(), current.column()))
            table.verticalScrollBar().setValue(scrolled)

    def _regroup(self, place: int, which: int) -> None:
        if which >= _FIRST_BRANCH_COLUMN:
            self.changed.emit(regrouped(self.split, self.levels, self.levels[place], which - _FIRST_BRANCH_COLUMN))
