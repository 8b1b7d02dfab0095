"""The columns in a list, each with its tick. A long list has a search, all or none, and an order."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from treegui.analysis.columns.suggestions import column_usefulness
from treegui.base.words import fold
from treegui.gui import style
from treegui.gui.data.column_actions import ColumnActions
from treegui.gui.data.header import paint_bars, write_line
from treegui.gui.data.ticks import ColumnState, ColumnTicks
from treegui.gui.style import GRID, px
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import button, column, pop_up, row, tip
from treegui.gui.widgets.fields import Choice, search_field
from treegui.gui.widgets.tables import Index

_BARS_WIDTH, _TEXT_FROM, _ROW_HEIGHT, _FEWEST_IN_SIGHT = 48, 26, 40, 4
_ORDERS = [("In the file's order", False), ("Most useful first", True)]


class ColumnList(QListWidget):
    def __init__(self, ticks: ColumnTicks, actions: ColumnActions) -> None:
        super().__init__()
        self.session, self.ticks, self.column_actions = ticks.session, ticks, actions
        self.names: list[str] = []
        self._sought, self._is_sorted = "", False
        self._sorted_for: tuple[object, ...] = ()
        self._usefulness: dict[str, float] = {}
        self._formulas: set[str] = set()
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setAccessibleName("Columns that the tree may use")
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.itemChanged.connect(self._ticked)
        ticks.listed.connect(self._list)
        ticks.marked.connect(self._mark)
        self.session.asked.connect(self._measure_usefulness)

    def sizeHint(self) -> QSize:
        return self.minimumSize()

    def column_state(self, place: int) -> ColumnState:
        return self.ticks.states[self.names[place]]

    def _list(self) -> None:
        self.names = list(self.ticks.states)
        if self._usefulness:
            self.names.sort(key=lambda name: (name not in self.session.targets, -self._usefulness.get(name, 0)))
        self.clear()
        self.addItems([""] * len(self.names))
        if self.names:
            self.setMinimumHeight(px(_ROW_HEIGHT) * min(len(self.names), _FEWEST_IN_SIGHT))
            self.show_only(self._sought)
            self._point_at_new_column()

    def _point_at_new_column(self) -> None:
        formulas, before = set(self.session.analysis.options.derive or ()), self._formulas
        self._formulas = formulas
        for place, name in enumerate(self.names):
            if formulas - before == {name}:
                self.scrollToItem(self.item(place))

    def _mark(self) -> None:
        with QSignalBlocker(self):
            for place in range(self.count()):
                item, state = self.item(place), self.column_state(place)
                tick = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked, None: None}[state.is_ticked]
                item.setData(Qt.ItemDataRole.CheckStateRole, tick)
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{state.title}, {state.remark}")
                item.setToolTip(tip(f"{state.description}\nRight-click for more."))
        self.viewport().update()

    # Finding and sorting

    def show_only(self, sought: str) -> None:
        self._sought = sought
        for place, name in enumerate(self.names):
            self.setRowHidden(place, fold(sought) not in fold(f"{name} {self.column_state(place).title}"))

    def sort_by_usefulness(self, is_wanted: bool) -> None:
        self._is_sorted, self._sorted_for = is_wanted, ()
        self.session.jobs.drop(self)
        if not is_wanted:
            self._sort({})
        elif not self.session.analysis.rows.have_outcome:
            self.session.say("The columns will be sorted once there is one to predict.")
        self._measure_usefulness()

    def _measure_usefulness(self) -> None:
        """Not again for every tick, which would move the columns from under the pointer."""
        analysis = self.session.analysis
        question = (self.ticks.table, analysis.targets, analysis.options.where)
        if self._is_sorted and analysis.rows.have_outcome and question != self._sorted_for:
            self._sorted_for = question
            self.session.jobs.run(self, partial(column_usefulness, analysis), self._sort, "Sorting")

    def _sort(self, usefulness: dict[str, float]) -> None:
        self._usefulness = usefulness
        self._list()
        self._mark()

    # Ticks and the menu

    def _ticked(self, item: QListWidgetItem) -> None:
        """A tick within the selection goes for all of it."""
        is_ticked = item.checkState() == Qt.CheckState.Checked
        others = [index.row() for index in self.selectedIndexes()] if item.isSelected() else []
        self.ticks.tick([self.names[self.row(item)], *self._for_bulk(others, is_ticked)], is_ticked)

    def tick_listed(self, is_ticked: bool) -> None:
        self.ticks.tick(self._for_bulk(list(range(self.count())), is_ticked), is_ticked)

    def _for_bulk(self, places: list[int], is_ticked: bool) -> list[str]:
        return self.ticks.for_bulk([self.names[at] for at in sorted(places) if not self.isRowHidden(at)], is_ticked)

    def _show_menu(self, at: QPoint) -> None:
        if (place := self.indexAt(at).row()) >= 0:
            pop_up(self.menu_for(self.names[place]), self.viewport().mapToGlobal(at))

    def menu_for(self, name: str) -> QMenu:
        self.column_actions.offer(menu := QMenu(self), self.ticks.states[name])
        return menu


class _Row(QStyledItemDelegate):
    def __init__(self, columns: ColumnList) -> None:
        super().__init__(columns)
        self.columns = columns

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, px(_ROW_HEIGHT))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        state, theme = self.columns.column_state(index.row()), style.theme()
        box = QRect(option.rect).adjusted(px(_TEXT_FROM), 3, -GRID, -3)
        line = QRect(box.x(), box.y(), box.width() - _BARS_WIDTH - GRID, box.height() // 2)
        painter.save()
        if state.is_target:
            mark = QRectF(option.rect.x() + 3, box.center().y() - px(8), px(16), px(16))
            icons.paint(painter, "target", mark, theme.accent)
        write_line(painter, line, state.title, style.text_font(bold=state.is_target), theme.ink)
        write_line(painter, line.translated(0, line.height()), state.remark, style.text_font(style.SMALL), theme.muted)
        chart = QRectF(box.right() - _BARS_WIDTH, box.y() + 6, _BARS_WIDTH, box.height() - 12)
        paint_bars(painter, state.summary.bars, chart, state.is_ticked is not False)
        painter.restore()


class ColumnTools(QWidget):
    def __init__(self, columns: ColumnList) -> None:
        super().__init__()
        self.columns = columns
        self.search = search_field("Find a column")
        self.search.textChanged.connect(columns.show_only)
        self.order = Choice("Order of the columns", columns.sort_by_usefulness)
        self.order.offer(_ORDERS, False)
        self.order.setToolTip(tip("A column's usefulness is its importance in a small forest, on the training rows."))
        tick = button("All", partial(columns.tick_listed, True), "Tick the columns listed")
        untick = button("None", partial(columns.tick_listed, False), "Untick the columns listed")
        self.setLayout(column(self.search, row(self.order, tick, untick, grows=self.order, spacing=4), spacing=4))
        self.hide()
        columns.ticks.listed.connect(self._refresh)
        columns.session.opened.connect(self._start_afresh)

    def _refresh(self) -> None:
        if self.columns.names or self.columns.ticks.table is None:
            self.setVisible(self.columns.ticks.are_many)
        if self.isHidden():
            self.search.clear()

    def _start_afresh(self) -> None:
        self.search.clear()
        self.order.pick(False)
        self.columns.sort_by_usefulness(False)
