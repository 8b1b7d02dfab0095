"""Merging and renaming a column's categories, once for the whole tree."""

from collections import Counter

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QHeaderView,
    QLineEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from treegui.base.errors import TreeguiError
from treegui.base.jobs import Jobs
from treegui.base.words import count, fold, one_line
from treegui.gui.widgets.basic import STRETCH, OkCancel, button, column, having, label, row
from treegui.learn.derived.choices import Merge, becomes, checked_merges
from treegui.table.categories import categories_of, label_text

_MOST_LISTED = 2000  # The commonest. The rest can still go into Other.
_RARE_SHARE, _OTHER = 0.02, "Other"
_NEW_NAME = 2  # The place of that column in the list.


def _counted(series: pd.Series) -> dict[str, int]:
    """The rows of each category. If there are too many to list, the commonest come first."""
    found = categories_of(series)
    rows = np.bincount(found.codes[found.codes >= 0], minlength=len(found.labels)).tolist()
    counts = Counter(dict(zip(map(label_text, found.labels), rows, strict=True)))
    return dict(counts.most_common() if len(counts) > _MOST_LISTED else counts)


class MergeDialog(QDialog):
    """`merge` is what the list says, or None while that makes no sense."""

    def __init__(self, parent: QWidget, series: pd.Series, merge: Merge, jobs: Jobs) -> None:
        super().__init__(parent)
        self.column_name, self.earlier = str(series.name), merge
        self.setWindowTitle(f"Merge and rename in {one_line(self.column_name)}")
        self.merge: Merge | None = None
        self.rows: dict[str, int] = {}
        self.new_names: dict[str, str] = {}
        self.table = self._table()
        self.name = QLineEdit(placeholderText="the commonest one's name")
        self.name.setAccessibleName("Name for the selected categories")
        self.join = button("Merge the selected into", self._merge_selected)
        self.fewest = QSpinBox(minimum=1, maximum=max(len(series), 2), value=max(round(_RARE_SHARE * len(series)), 2))
        self.fewest.setAccessibleName("Fewest rows")
        rare = button(f"Put into {_OTHER} those with under", self._merge_rare)
        self.result_line = label(role="muted")
        self.buttons = OkCancel(self)
        parts = (
            label("Type a new name beside a category. Those with the same name become one."),
            self.table,
            row(self.join, self.name),
            row(rare, self.fewest, label("rows", wrap=False), STRETCH, button("Reset", self._reset)),
            self.result_line,
            self.buttons,
        )
        self.setLayout(column(*parts, grows=self.table, margin=12))
        self.resize(520, 500)
        self.finished.connect(lambda _: jobs.drop(self))
        self.join.setEnabled(False)
        self.buttons.ok.setEnabled(False)
        jobs.run(self, lambda _: _counted(series), self._list)

    def _table(self) -> QTableWidget:
        table = having(QTableWidget(0, 3), showGrid=False, alternatingRowColors=True, tabKeyNavigation=False)
        table.setAccessibleName("Categories")
        table.setHorizontalHeaderLabels(["Category", "Rows", "Becomes"])
        table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(22)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setHighlightSections(False)
        table.itemChanged.connect(lambda item: self._rename({list(self.rows)[item.row()]: item.text()}))
        table.itemSelectionChanged.connect(lambda: self.join.setEnabled(bool(table.selectedItems())))
        return table

    def _list(self, rows: dict[str, int]) -> None:
        self.rows, earlier = rows, becomes(self.earlier)
        self.table.blockSignals(True)
        self.table.setRowCount(min(len(rows), _MOST_LISTED))
        for place, (old, times) in zip(range(_MOST_LISTED), rows.items(), strict=False):
            for which, text in enumerate((one_line(old), f"{times:,}", "")):
                item = QTableWidgetItem(text)
                item.setFlags(item.flags() if which == _NEW_NAME else item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.table.setItem(place, which, item)
        self.table.blockSignals(False)
        self._rename({old: earlier.get(fold(old), old) for old in rows})

    def _merge_selected(self) -> None:
        olds = list(self.rows)
        chosen = [olds[index.row()] for index in self.table.selectionModel().selectedRows()]
        name = self.name.text().strip() or self.new_names[max(chosen, key=self.rows.__getitem__)]
        self.name.clear()
        self._rename(dict.fromkeys(chosen, name))

    def _merge_rare(self) -> None:
        sizes = Counter[str]()
        for old, new in self.new_names.items():
            sizes[fold(new)] += self.rows[old]
        self._rename({old: _OTHER for old, new in self.new_names.items() if sizes[fold(new)] < self.fewest.value()})

    def _reset(self) -> None:
        self.earlier = {}
        self._rename({old: old for old in self.rows})

    def _rename(self, names: dict[str, str]) -> None:
        self.new_names |= {old: new.strip() or old for old, new in names.items()}
        self.table.blockSignals(True)
        for place, (old, new) in zip(range(_MOST_LISTED), self.new_names.items(), strict=False):
            if item := self.table.item(place, _NEW_NAME):
                face = item.font()
                face.setBold(new != old)
                item.setFont(face)
                item.setText(new)
        self.table.blockSignals(False)
        self._check()

    def _check(self) -> None:
        try:
            self.merge = (checked_merges({self.column_name: self._groups()}) or {}).get(self.column_name, {})
            left = len(set(map(fold, self.new_names.values())))
            self.result_line.setText(
                f"{count(len(self.rows), 'category', 'categories')} in the file, {left:,} in the tree."
            )
        except TreeguiError as error:
            self.merge = None
            self.result_line.setText(str(error))
        self.buttons.ok.setEnabled(self.merge is not None)

    def _groups(self) -> dict[str, list[str]]:
        """What was merged earlier, and is not in this table, stays with its category."""
        spellings: dict[str, str] = {}
        groups: dict[str, list[str]] = {}
        for old, new in self.new_names.items():
            if new != old:
                groups.setdefault(spellings.setdefault(fold(new), new), []).append(old)
        present = set(map(fold, self.rows))
        for new, olds in self.earlier.items():
            if new in groups:
                groups[new] += [old for old in olds if fold(old) not in present]
        return groups
