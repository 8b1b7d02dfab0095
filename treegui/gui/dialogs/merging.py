"""Merging and renaming a column's categories, once for the whole tree."""

from collections import Counter

import numpy as np
import pandas as pd
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from treegui.base.jobs import Jobs
from treegui.base.words import count, fold, one_line
from treegui.gui import style
from treegui.gui.dialogs.dialog import PreviewDialog
from treegui.gui.widgets.basic import STRETCH, button, having, label, row
from treegui.gui.widgets.fields import text_field
from treegui.learn.derived.choices import Merge, becomes, checked_merges
from treegui.table.categories import categories_of, label_text

_MOST_LISTED = 2000  # The commonest. The rest can still go into Other.
_RARE_SHARE = 0.02  # Of the rows. It only sets the number that the user is first offered.
_OTHER = "Other"
_NEW_NAME = 2  # The place of that column in the list.


def _counted(series: pd.Series) -> dict[str, int]:
    """The rows of each category. If there are too many to list, the commonest come first."""
    found = categories_of(series)
    rows = np.bincount(found.codes[found.codes >= 0], minlength=len(found.labels)).tolist()
    counts = Counter(dict(zip(map(label_text, found.labels), rows, strict=True)))
    return dict(counts.most_common() if len(counts) > _MOST_LISTED else counts)


class MergeDialog(PreviewDialog):
    """`merge` is what the list says, or None while that makes no sense."""

    def __init__(self, parent: QWidget, series: pd.Series, merge: Merge, jobs: Jobs) -> None:
        super().__init__(parent, jobs, f"Merge and rename in {series.name}")
        self.column_name, self.earlier = str(series.name), merge
        self.merge: Merge | None = None
        self.rows: dict[str, int] = {}
        self.new_names: dict[str, str] = {}
        self.table = self._table()
        self.name = text_field("Name for the selected categories", hint="the commonest one's name")
        self.join = button("Merge the selected into", self._merge_selected)
        self.fewest = QSpinBox(minimum=1, maximum=max(len(series), 2), value=max(round(_RARE_SHARE * len(series)), 2))
        self.fewest.setAccessibleName("Fewest rows")
        rare = button(f"Put into {_OTHER} those with under", self._merge_rare)
        self.result_line = label(role="muted")
        self.lay_out(
            label("Type a new name beside a category. Those with the same name become one."),
            self.table,
            row(self.join, self.name),
            row(rare, self.fewest, label("rows", wrap=False), STRETCH, button("Reset", self._reset)),
            self.result_line,
            self.fault,
            grows=self.table,
            height=520,
        )
        self.join.setEnabled(False)
        self.run(lambda _: _counted(series), self._list)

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
        self.table.setRowCount(min(len(rows), _MOST_LISTED))
        for place, (old, times) in zip(range(_MOST_LISTED), rows.items(), strict=False):
            for which, text in enumerate((one_line(old), f"{times:,}", "")):
                item = QTableWidgetItem(text)
                item.setFlags(item.flags() if which == _NEW_NAME else item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                with QSignalBlocker(self.table):
                    self.table.setItem(place, which, item)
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
        with QSignalBlocker(self.table):
            for place, (old, new) in zip(range(_MOST_LISTED), self.new_names.items(), strict=False):
                if item := self.table.item(place, _NEW_NAME):
                    item.setFont(style.text_font(bold=new != old))
                    item.setText(new)
        in_file, n_left = count(len(self.rows), "category", "categories"), len(set(map(fold, self.new_names.values())))
        self.result_line.setText(f"{in_file} in the file, {n_left:,} in the tree.")
        self.merge = None
        with self.checking():
            self.merge = (checked_merges({self.column_name: self._groups()}) or {}).get(self.column_name, {})
            self.allow(True)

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
