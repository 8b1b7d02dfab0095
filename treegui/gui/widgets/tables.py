"""The table that all others build on. Cells are asked for as they come into sight, so size costs nothing."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import pandas as pd
from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSignalBlocker,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from treegui.base.words import one_line, shortened
from treegui.gui import style
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import ABOVE
from treegui.table.categories import label_text, plain_label
from treegui.table.notation import ColumnStyle, styles_of
from treegui.table.units import show_value

Index = QModelIndex | QPersistentModelIndex
_DISPLAY, _ALIGNMENT = int(Qt.ItemDataRole.DisplayRole), int(Qt.ItemDataRole.TextAlignmentRole)
_GROUND, _TIP = int(Qt.ItemDataRole.BackgroundRole), int(Qt.ItemDataRole.ToolTipRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_GAP = "\N{NO-BREAK SPACE}" * 2  # Keeps a figure clear of the words in the next column.
_MEASURED_HEADINGS, _MEASURED_COLUMNS, _MEASURED_ROWS = 300, 50, 20  # More would take long enough to notice.
_LONGEST_CELL = 1000  # Characters. No cell shows more, and Qt would lay them all out.
_ROW_HEIGHT, _WIDEST = 26, 320


@dataclass(frozen=True)
class Content:
    """`figures` are the columns to align right. `tint` says how strongly a cell is marked, from -1 (bad) to 1."""

    headings: Sequence[str] = ()
    n_rows: int = 0
    text: Callable[[int, int], str] = lambda row, column: ""
    figures: Collection[int] = ()
    tint: Callable[[int, int], float] | None = None
    helps: Sequence[str] = ()  # For each heading.


def _with_commas(number: str) -> str:
    return re.sub(r"^-?\d+", lambda whole: f"{int(whole[0]):,}" if int(whole[0]) else whole[0], number)


def frame_content(frame: pd.DataFrame, large: Collection[str] = ()) -> Content:
    """The `large` columns are written with commas between their thousands."""

    @cache
    def values(place: int) -> Any:
        return frame.iloc[:, place].array

    @lru_cache(maxsize=4096)
    def text(row: int, place: int) -> str:
        value = values(place)[row]
        if pd.isna(value):
            return ""
        style = styles.get(frame.columns[place], ColumnStyle())
        if style.is_quotient and isinstance(value, float):
            value = round(value, 2) if abs(value) >= 1 else float(f"{value:.3g}")
        if place in figures and (unit := style.unit):
            return show_value(value.total_seconds() if isinstance(value, pd.Timedelta) else value, unit)
        text = label_text(plain_label(value))
        return _with_commas(text) if frame.columns[place] in large else text

    figures = {place for place, dtype in enumerate(frame.dtypes) if dtype.kind in "iufm"}
    styles = styles_of(frame)
    return Content(frame.columns.tolist(), len(frame), text, figures)


class _Model(QAbstractTableModel):
    content = Content()
    indent = ""

    def rowCount(self, parent: Index | None = None) -> int:
        return self.content.n_rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.content.headings)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        content = self.content
        if role == _DISPLAY:
            text = shortened(content.text(index.row(), index.column()), _LONGEST_CELL)
            return self._padded(text, index.column())
        if role == _ALIGNMENT and index.column() in content.figures:
            return _RIGHT
        if role == _GROUND and content.tint and (share := content.tint(index.row(), index.column())):
            return mixed(style.theme().accent if share > 0 else ABOVE, style.theme().ground, 0.3 * abs(share))
        if role == _TIP and len(text := content.text(index.row(), index.column())) > 12:
            return tip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.content.headings):
            return None
        if role == _ALIGNMENT:
            return (_RIGHT if section in self.content.figures else _LEFT) | Qt.TextFlag.TextWordWrap
        if role == _TIP and self.content.helps:
            return tip(self.content.helps[section])
        return self._padded(one_line(self.content.headings[section]), section) if role == _DISPLAY else None

    def _padded(self, text: str, column: int) -> str:
        return text + _GAP if column in self.content.figures else self.indent + text


class Table(QTableView):
    picked = Signal(int, int)  # By the user, with the mouse or the keys.
    sort_asked = Signal()
    copy_asked = Signal()

    def __init__(
        self, name: str, sortable: bool = False, many: bool = False, header: QHeaderView | None = None
    ) -> None:
        """With `many`, several rows can be selected.

        A table with a `header` of its own is ruled between its columns too.
        """
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.source, self.picks_on_move = _Model(self), True
        self.sorted_by: tuple[int, bool] | None = None
        self.has_column_rules = header is not None
        self.source.indent = _GAP if header else ""
        if header:
            self.setHorizontalHeader(header)
        self.setModel(self.source)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(style.px(_ROW_HEIGHT))
        header = self.horizontalHeader()
        # Left to share the table's selection, a header asks of every row whether it is selected each time it paints.
        header.setSelectionModel(QItemSelectionModel(self.source, self))
        header.setHighlightSections(False)
        header.setMinimumSectionSize(24)
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(sortable)
        header.setSortIndicatorClearable(True)
        if sortable:
            header.sortIndicatorChanged.connect(self._sort)

    @property
    def content(self) -> Content:
        return self.source.content

    def fill(self, content: Content, keep_place: bool = False, changed: int | None = None) -> None:
        """A sortable table keeps its widths while its headings stay. With `keep_place`, the rows are the same too,
        and perhaps all but the first few columns, which have `changed`.
        """
        is_new = list(content.headings) != list(self.content.headings)
        if keep_place and not is_new:
            self.source.content = content
            right = self.width() if changed is None else self.columnViewportPosition(changed)
            self.viewport().update(0, 0, max(right, 0), self.height())
            return
        self.source.beginResetModel()
        self.source.content = content
        self.source.endResetModel()
        if is_new or not self.horizontalHeader().isSortIndicatorShown():
            self.fit_columns()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setPen(QColor(style.surfaces().rule))
            self.draw_rules(painter)

    def draw_rules(self, painter: QPainter) -> None:
        """A hairline under each row in sight."""
        row = self.rowAt(0)
        while 0 <= row < self.content.n_rows and (top := self.rowViewportPosition(row)) < self.viewport().height():
            bottom = top + self.rowHeight(row) - 1
            painter.drawLine(0, bottom, self.viewport().width(), bottom)
            row += 1
        column = self.columnAt(0) if self.has_column_rules else -1
        while 0 <= column < len(self.content.headings) and (left := self.columnViewportPosition(column)) < self.width():
            right = left + self.columnWidth(column) - 1
            painter.drawLine(right, 0, right, min(self.viewport().height(), self.verticalHeader().length()))
            column += 1

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model() is not None:
            self.verticalHeader().setDefaultSectionSize(style.px(_ROW_HEIGHT))
            self.fit_columns()

    def fit_columns(self) -> None:
        content, metrics, header = self.content, self.fontMetrics(), self.horizontalHeader()
        rows = range(0, content.n_rows, content.n_rows // _MEASURED_ROWS + 1)
        for column, heading in enumerate(content.headings[:_MEASURED_HEADINGS]):
            cells = [content.text(row, column)[:80] for row in rows if column < _MEASURED_COLUMNS]
            with_arrow = f"{heading}   " if header.isSortIndicatorShown() else heading
            widest = max(map(metrics.horizontalAdvance, [with_arrow, *cells]))
            if self.has_column_rules:
                widest = max(widest, header.sectionSizeHint(column) - 24)
            self.setColumnWidth(column, min(widest + 16 + metrics.horizontalAdvance(self.source.indent), _WIDEST))

    def point_at(self, row: int) -> None:
        self.setCurrentIndex(self.source.index(row, max(self.columnAt(1), 0)))

    def selected_spans(self) -> list[slice]:
        return [slice(part.top(), part.bottom() + 1) for part in self.selectionModel().selection()]  # type: ignore[attr-defined]

    def forget_sorting(self) -> None:
        with QSignalBlocker(header := self.horizontalHeader()):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.sorted_by = None

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.sorted_by = None if column < 0 else (column, order == Qt.SortOrder.AscendingOrder)
        self.sort_asked.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._pick(self.indexAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before, is_typing = self.currentIndex(), event.text() and event.text().isprintable()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_asked.emit()
        elif not is_typing or event.matches(QKeySequence.StandardKey.SelectAll):  # Typing would search every row.
            super().keyPressEvent(event)
        moved = self.currentIndex() != before and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Space or (moved and self.picks_on_move):
            self._pick(self.currentIndex())

    def _pick(self, index: Index) -> None:
        if index.isValid():
            self.picked.emit(index.row(), index.column())
