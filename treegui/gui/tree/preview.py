"""The centre of the window before there is a tree: the likely targets, and every column at a glance."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QShortcut
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from treegui.analysis.columns.changes import label_of
from treegui.analysis.columns.column_choice import overview_of
from treegui.analysis.columns.likely_targets import LikelyTarget, likely_targets
from treegui.analysis.session import Session
from treegui.base.progress import Progress
from treegui.base.words import count, shortened
from treegui.gui import style
from treegui.gui.data.header import paint_bars, write_line
from treegui.gui.widgets.basic import button, column, empty, holding, label, tip, unmnemonic
from treegui.gui.widgets.cards import Flow
from treegui.table.read import Table
from treegui.table.summary import ColumnSummary

Index = QModelIndex | QPersistentModelIndex
_TILE = QSize(176, 88)
_LONGEST_NAME = 26
_LINE = 16


class TablePreview(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._table: Table | None = None
        self._offers = Flow()
        self._summaries = _Summaries(self)
        self.tiles = QListView(flow=QListView.Flow.LeftToRight, resizeMode=QListView.ResizeMode.Adjust)
        self.tiles.setAccessibleName("Columns at a glance")
        self.tiles.setWrapping(True)
        self.tiles.setUniformItemSizes(True)
        self.tiles.setMouseTracking(True)
        self.tiles.setFrameShape(QListView.Shape.NoFrame)
        self.tiles.viewport().setAutoFillBackground(False)
        self.tiles.setModel(self._summaries)
        self.tiles.setItemDelegate(_Tile(self._summaries))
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

    def _predict(self, tile: QModelIndex) -> None:
        if tile.isValid():
            self.session.predict([self._summaries.columns[tile.row()].name])

    def show_table(self, table: Table) -> None:
        if table is self._table:
            return
        self._draw(None, ([], []))

        def look(progress: Progress) -> tuple[list[LikelyTarget], Sequence[ColumnSummary]]:
            return likely_targets(table, progress), overview_of(table, progress).summaries

        self.session.jobs.run(self, look, partial(self._draw, table))

    def _draw(self, table: Table | None, found: tuple[list[LikelyTarget], Sequence[ColumnSummary]]) -> None:
        self._table = table
        targets, summaries = found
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
        self._summaries.show(summaries, [label_of(self.session.options, summary.name) for summary in summaries])


class _Summaries(QAbstractListModel):
    columns: Sequence[ColumnSummary] = ()
    titles: Sequence[str] = ()

    def show(self, columns: Sequence[ColumnSummary], titles: Sequence[str]) -> None:
        self.beginResetModel()
        self.columns, self.titles = columns, titles
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        name = self.titles[index.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"Predict {name}")
        return name if role == Qt.ItemDataRole.DisplayRole else None


class _Tile(QStyledItemDelegate):
    """A column's name, a small histogram, and what it spans."""

    def __init__(self, summaries: _Summaries) -> None:
        super().__init__(summaries)
        self.summaries = summaries

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return _TILE * style.px(100) / 100

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        summary, theme = self.summaries.columns[index.row()], style.theme()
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
        about = summary.extent or summary.kind
        if summary.blanks:
            about += f" · {count(summary.blanks, 'blank')}"
        line.moveBottom(round(inside.bottom()))
        write_line(painter, line, about, style.text_font(style.SMALL), theme.muted)
        paint_bars(painter, summary.bars, inside.adjusted(0, line.height() + 3, 0, -line.height()), is_used=True)
        painter.restore()
