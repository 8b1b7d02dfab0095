"""The part of the import dialog that says how one column is read: its kind, its categories' order and its codes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QListWidget, QListWidgetItem

from treegui.base.words import one_line
from treegui.gui.widgets.basic import button, column, having, holding, label, row
from treegui.gui.widgets.fields import Choice
from treegui.table.blanked import codes_text
from treegui.table.categories import categories_of, label_text
from treegui.table.choices import KINDS, Kind
from treegui.table.inference.scales import natural_order
from treegui.table.kinds import kind_of
from treegui.table.notation import style_of
from treegui.table.read import Table

_ORDERED = "ordered category"
_MOST_TO_ORDER = 200  # Nobody would put more categories in order by hand.
_ROWS_COUNTED = 5000  # They are counted on the window's thread, which a whole column could hold up.


def kind_name(values: pd.Series) -> str:
    return _ORDERED if getattr(values.dtype, "ordered", False) else kind_of(values)


class ColumnKind:
    """Adds its rows to `form`, and tells `change` of each new kind or order, and whether to keep the codes."""

    def __init__(self, form: QFormLayout, change: Callable[[str, Kind | list[str] | bool], None]) -> None:
        self._change = change
        self._table: Table | None = None
        self.column = Choice("Column", lambda _: self._show_column())
        self.kind = Choice("Kind", self._choose_kind)
        form.addRow("Column", self.column)
        form.addRow("Read it as", self.kind)
        self.keep_codes = QCheckBox()
        self.keep_codes.clicked.connect(lambda is_kept: change(str(self.column.value), is_kept))
        form.addRow(self.keep_codes)
        self.keep_codes.hide()

        self.order = having(QListWidget(), accessibleName="Order of the categories")
        self.order.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.order.model().rowsMoved.connect(lambda *_: self._reorder())
        up, down = button("Up", partial(self._move, -1)), button("Down", partial(self._move, 1))
        self.ordering = holding(column(self.order, row(label("Lowest first", "muted"), up, down)))
        self.ordering.hide()

    def show_table(self, table: Table) -> None:
        self._table = table
        names = table.frame.columns.tolist()
        current = self.column.value if self.column.value in names else names[0]
        self.column.offer_names(names, current)
        self._show_column()

    def pick(self, place: int) -> None:
        self.column.setCurrentIndex(place)
        self._show_column()

    def _show_column(self) -> None:
        if self._table is None:
            return
        values = self._table.frame[str(self.column.value)]
        is_ordered = kind_name(values) == _ORDERED
        kinds: list[str] = list(KINDS)
        if is_ordered or values.iloc[:_ROWS_COUNTED].nunique() <= _MOST_TO_ORDER:
            kinds.append(_ORDERED)
        self.kind.offer([(kind.capitalize(), kind) for kind in kinds], kind_name(values))
        style = style_of(values)
        self.keep_codes.setText(f"Keep {codes_text(style)} as written")
        self.keep_codes.setChecked(bool(style.kept_codes))
        self.keep_codes.setVisible(style.has_codes)
        self.ordering.setVisible(is_ordered)
        if is_ordered:
            self._list_order([label_text(category) for category in values.cat.categories])

    def _list_order(self, order: list[str]) -> None:
        current = self.order.currentRow()
        self.order.clear()
        for text in order:
            item = QListWidgetItem(one_line(text), self.order)
            item.setData(Qt.ItemDataRole.UserRole, text)
        self.order.setCurrentRow(current)

    def _choose_kind(self, kind: Any) -> None:
        if self._table is None:
            return
        name = str(self.column.value)
        if kind == _ORDERED:
            labels = [label_text(category) for category in categories_of(self._table.frame[name]).labels]
            self._change(name, natural_order(labels) or labels)
        else:
            self._change(name, kind)

    def _move(self, by: int) -> None:
        place = self.order.currentRow()
        if place >= 0 and 0 <= place + by < self.order.count():
            self.order.insertItem(place + by, self.order.takeItem(place))
            self.order.setCurrentRow(place + by)
            self._reorder()

    def _reorder(self) -> None:
        order = [self.order.item(place).data(Qt.ItemDataRole.UserRole) for place in range(self.order.count())]
        self._change(str(self.column.value), order)
