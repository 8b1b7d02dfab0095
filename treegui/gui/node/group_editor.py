"""The branches of a category: a click moves a category to another."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from treegui.analysis.editing.typed import regrouped
from treegui.base.words import percent
from treegui.gui.node.split_column import SplitColumn, letter
from treegui.gui.widgets.basic import column, label
from treegui.gui.widgets.tables import Content, Table
from treegui.model.tree import Split

_NARROWEST_CATEGORY = 70
_FIRST_BRANCH_COLUMN = 3


class GroupEditor(QWidget):
    changed = Signal(object)  # With the new split.

    def __init__(self) -> None:
        super().__init__()
        self.split = Split(0)
        self.levels: list[int] = []
        self.table = Table("Categories and their branches")
        self.table.wrap(0)
        self.table.picks_on_move = False
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.picked.connect(self._regroup)
        hint = label("Click under a letter to move a category.", "muted", wrap=False)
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
        totals = found.distribution.rows.sum(axis=1)
        branches = dict(zip(split.keys, split.branches or (), strict=True))
        offered = min(max(branches.values(), default=0) + 2, len(levels))  # Those in use, and a new one.

        def text(place: int, which: int) -> str:
            level = levels[place]
            if which >= _FIRST_BRANCH_COLUMN:
                return "●" if branches.get(level, split.other_branch) == which - _FIRST_BRANCH_COLUMN else "○"
            rate = (percent if target.classes else target.text)(found.distribution.means[level])
            return (found.feature.text(level), f"{totals[level]:,.0f}", rate)[which]

        rate_name = target.class_names[target.outcome][:10] if target.classes else "Mean"
        headings = ["Category", "Rows", rate_name, *map(letter, range(offered))]
        scrolled, current = table.verticalScrollBar().value(), table.currentIndex()
        table.fill(Content(headings, len(levels), text, figures=(1, 2)))
        table.give_spare_width(0, least=_NARROWEST_CATEGORY)
        if current.isValid():
            table.setCurrentIndex(table.source.index(current.row(), current.column()))
            table.verticalScrollBar().setValue(scrolled)

    def _regroup(self, place: int, which: int) -> None:
        if which >= _FIRST_BRANCH_COLUMN:
            self.changed.emit(regrouped(self.split, self.levels, self.levels[place], which - _FIRST_BRANCH_COLUMN))
