"""The centre of the window before there is a tree: the likely targets, and every column at a glance."""

from functools import partial

from PySide6.QtCore import QModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.likely_targets import LikelyTarget, likely_targets
from treegui.base.words import one_line, shortened
from treegui.gui import style
from treegui.gui.data.header import paint_bars, write_line
from treegui.gui.data.ticks import ColumnState, ColumnTicks
from treegui.gui.widgets.basic import button, column, empty, having, holding, label, tip, unmnemonic
from treegui.gui.widgets.cards import Flow
from treegui.gui.widgets.tables import Index
from treegui.table.read import Table

_TILE = QSize(176, 88)
_LONGEST_NAME = 26
_LINE = 16


class TablePreview(QWidget):
    def __init__(self, ticks: ColumnTicks) -> None:
        super().__init__()
        self.session, self.ticks = ticks.session, ticks
        self._table: Table | None = None
        self._offers, self.columns = Flow(), list[ColumnState]()
        self.tiles = having(QListWidget(), role="plain", accessibleName="Columns at a glance", mouseTracking=True)
        self.tiles.setFlow(QListWidget.Flow.LeftToRight)
        self.tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.tiles.setWrapping(True)
        self.tiles.setUniformItemSizes(True)
        self.tiles.setItemDelegate(_Tile(self))
        ticks.marked.connect(self._list_columns)
        self.setFocusProxy(self.tiles)
        self.tiles.clicked.connect(self._predict)
        for key in ("Return", "Enter", "Space"):
            shortcut = QShortcut(key, self.tiles, lambda: self._predict(self.tiles.currentIndex()))
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)
        question = label("What do you want to predict?", "title")
        others = label("Or click any other column:", "muted")
        self.setLayout(
            column(question, holding(self._offers), others, self.tiles, grows=self.tiles, margin=16, spacing=10)
        )

    def _list_columns(self) -> None:
        self.columns = list(self.ticks.states.values()) if self.session.analysis.fit is None else []
        self.tiles.clear()
        for state in self.columns:
            QListWidgetItem(one_line(state.title), self.tiles).setToolTip(tip(f"Predict {state.title}"))

    def _predict(self, tile: QModelIndex) -> None:
        if tile.isValid():
            self.session.predict([self.columns[tile.row()].summary.name])

    def show_table(self, table: Table) -> None:
        if table is not self._table:
            self._offer(None, [])
            self.session.jobs.run(self, partial(likely_targets, table), partial(self._offer, table))

    def _offer(self, table: Table | None, targets: list[LikelyTarget]) -> None:
        self._table = table
        targets = [target for target in targets if target.name != self.session.options.compare]
        had_focus = self.window().focusWidget() is self.focusProxy()
        self.setFocusProxy(self.tiles)
        empty(self._offers)
        for target in targets:
            title = label_of(self.session.options, target.name)
            text = f"{unmnemonic(shortened(title, _LONGEST_NAME))}\n{unmnemonic(target.about)}"
            role = "main" if target is targets[0] else ""
            offer = button(text, partial(self.session.predict, [target.name]), f"Predict {title}", role)
            offer.setStyleSheet(f"padding: 6px 14px; min-height: {style.px(34)}px")
            offer.setAutoDefault(True)  # Enter presses it.
            self._offers.addWidget(offer)
            if target is targets[0]:
                offer.show()  # A window that is not active forgets a focus that is given to a hidden widget.
                self.setFocusProxy(offer)
        if had_focus:
            self.setFocus()


class _Tile(QStyledItemDelegate):
    """A column's name, a small histogram, and what it spans."""

    def __init__(self, preview: TablePreview) -> None:
        super().__init__(preview)
        self.preview = preview

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _TILE * style.px(100) / 100

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        state, theme = self.preview.columns[index.row()], style.theme()
        card = QRectF(option.rect).adjusted(0.5, 0.5, -7.5, -7.5)
        inside = card.adjusted(8, 5, -8, -4)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_lit = option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus)
        painter.setPen(QColor(theme.accent if is_lit else theme.line))
        painter.setBrush(QColor(theme.card))
        painter.drawRoundedRect(card, 5, 5)

        line = inside.toRect()
        line.setHeight(style.px(_LINE))
        write_line(painter, line, index.data(), style.text_font(style.SMALL, bold=True), theme.ink)
        line.moveBottom(round(inside.bottom()))
        write_line(painter, line, state.extent, style.text_font(style.SMALL), theme.muted)
        paint_bars(painter, state.summary.bars, inside.adjusted(0, line.height() + 3, 0, -line.height()), is_used=True)
        painter.restore()
