"""One table view for everything. Cells are asked for as they come into sight, so size costs nothing."""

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
    QPointF,
    QRegularExpression,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from treegui.base.words import one_line, shortened
from treegui.gui import style
from treegui.gui.widgets.basic import breakable, tip
from treegui.output.pictures.shading import mixed
from treegui.present.blocks import ABOVE
from treegui.table.categories import label_text, plain_label
from treegui.table.notation import ColumnStyle, styles_of
from treegui.table.units import show_value

Index = QModelIndex | QPersistentModelIndex
_DISPLAY, _ALIGNMENT, _GROUND, _TIP = (
    int(getattr(Qt.ItemDataRole, name))
    for name in ("DisplayRole", "TextAlignmentRole", "BackgroundRole", "ToolTipRole")
)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_GAP = "\N{NO-BREAK SPACE}" * 2  # Keeps a figure clear of the words in the next column.
_MEASURED_HEADINGS = 300  # More, or the cells of more columns, would take long enough to notice.
_LONGEST_CELL = 1000
_PADDING = 4
_ROW_HEIGHT, _WIDEST, _MEASURED_ROWS, _MEASURED_COLUMNS, _WRAPPED_ROWS = 26, 320, 20, 50, 200


@dataclass(frozen=True)
class Content:
    """`figures` are the columns to align right. `tint` says how strongly a cell is marked, from -1 (bad) to 1."""

    headings: Sequence[str] = ()
    n_rows: int = 0
    text: Callable[[int, int], str] = lambda row, column: ""
    figures: Collection[int] = ()
    tint: Callable[[int, int], float] | None = None
    helps: Sequence[str] = ()  # For each heading.

    @classmethod
    def of(cls, headings: Sequence[str], rows: Sequence[Sequence[str]], **more: Any) -> "Content":
        return cls(headings, len(rows), lambda row, column: rows[row][column], **more)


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


def laid_out(text: str, font: QFont, cell_width: int, bold: Collection[str] = ()) -> QTextLayout:
    """Wrapped, with the `bold` phrases in bold wherever they occur as whole words."""
    text = breakable(text)
    layout, option, top = QTextLayout(text, font), QTextOption(), 0.0
    if bold:
        layout.setFormats(_bold_ranges(text, bold))
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(cell_width - 2 * _PADDING)
        line.setPosition(QPointF(0, top))
        top += line.height()
    layout.endLayout()
    return layout


def _bold_ranges(text: str, phrases: Collection[str]) -> list[QTextLayout.FormatRange]:
    longest_first = (QRegularExpression.escape(phrase) for phrase in sorted(phrases, key=len, reverse=True))
    pattern = breakable("|".join(longest_first))
    matches, ranges = QRegularExpression(rf"(?<![^ (])(?:{pattern})(?= )").globalMatch(text), []
    while matches.hasNext():
        match, found, look = matches.next(), QTextLayout.FormatRange(), QTextCharFormat()
        look.setFontWeight(QFont.Weight.Bold)
        found.start, found.length, found.format = match.capturedStart(), match.capturedLength(), look
        ranges.append(found)
    return ranges


class _Wrapping(QStyledItemDelegate):
    """Qt's own cells cut a word that is wider than they are, as a column's name often is. This breaks it."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        is_selected = option.state & QStyle.StateFlag.State_Selected
        painter.save()
        painter.setPen(
            option.palette.color(QPalette.ColorRole.HighlightedText if is_selected else QPalette.ColorRole.Text)
        )
        lines = laid_out(index.data(), option.font, option.rect.width())
        painter.setClipRect(option.rect)
        spare = max(option.rect.height() - lines.boundingRect().height(), 0)
        lines.draw(painter, QPointF(option.rect.left() + _PADDING, option.rect.top() + spare / 2))
        painter.restore()


class Table(QTableView):
    picked = Signal(int, int)  # By the user, with the mouse or the keys.
    sort_asked = Signal()
    copy_asked = Signal()

    def __init__(
        self,
        name: str,
        sortable: bool = False,
        stretched: int | None = None,
        many: bool = False,
        header: QHeaderView | None = None,
    ) -> None:
        """The `stretched` column takes the spare width. With `many`, several rows can be selected.

        A table with a `header` of its own is ruled between its columns too.
        """
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.source, self.stretched, self.picks_on_move = _Model(self), stretched, True
        self.wrapped: int | None = None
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
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Where a column wraps, each row is as tall as its text, if there are few enough to measure."""
        if self.wrapped is None or self.wrapped >= len(self.content.headings) or self.content.n_rows > _WRAPPED_ROWS:
            return
        self.setWordWrap(True)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for row in range(self.content.n_rows):
            text = shortened(self.content.text(row, self.wrapped), _LONGEST_CELL)
            lines = laid_out(text, self.font(), self.columnWidth(self.wrapped))
            self.setRowHeight(row, max(round(lines.boundingRect().height()) + 8, style.px(_ROW_HEIGHT)))

    def wrap(self, column: int) -> None:
        """Show a column's text whole, on as many lines as it needs."""
        if self.wrapped is None:
            # A stretched column takes its width only after the table has, and after it says so.
            self.horizontalHeader().sectionResized.connect(self._follow_width, Qt.ConnectionType.QueuedConnection)
        self.wrapped = column
        self.setItemDelegateForColumn(column, _Wrapping(self))

    def _follow_width(self, column: int) -> None:
        if column == self.wrapped:
            self._fit_rows()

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_rows()

    def fit_columns(self) -> None:
        content, metrics, header = self.content, self.fontMetrics(), self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        rows = range(0, content.n_rows, content.n_rows // _MEASURED_ROWS + 1)
        for column, heading in enumerate(content.headings[:_MEASURED_HEADINGS]):
            cells = [content.text(row, column)[:80] for row in rows if column < _MEASURED_COLUMNS]
            with_arrow = f"{heading}   " if header.isSortIndicatorShown() else heading
            widest = max(map(metrics.horizontalAdvance, [with_arrow, *cells]))
            if self.has_column_rules:
                widest = max(widest, header.sectionSizeHint(column) - 24)
            self.setColumnWidth(
                column,
                min(
                    widest + 16 + metrics.horizontalAdvance(self.source.indent),
                    _WIDEST if self.stretched in (None, len(content.headings) - 1) else 170,
                ),
            )
        if self.stretched is not None and self.stretched < len(content.headings):
            header.setSectionResizeMode(self.stretched, QHeaderView.ResizeMode.Stretch)

    def whole_height(self) -> int:
        return self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + 2

    def fit_height(self, most: int) -> None:
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + style.px(_ROW_HEIGHT) * min(self.content.n_rows, most) + 2
        )

    def point_at(self, row: int) -> None:
        self.setCurrentIndex(self.source.index(row, max(self.columnAt(1), 0)))

    def selected_spans(self) -> list[slice]:
        return [slice(part.top(), part.bottom() + 1) for part in self.selectionModel().selection()]  # type: ignore[attr-defined]

    def forget_sorting(self) -> None:
        self.horizontalHeader().blockSignals(True)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().blockSignals(False)
        self.sorted_by = None

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        self.sorted_by = None if column < 0 else (column, order == Qt.SortOrder.AscendingOrder)
        self.sort_asked.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._pick(self.indexAt(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_asked.emit()
        elif not (event.text() and event.text().isprintable()) or event.matches(
            QKeySequence.StandardKey.SelectAll
        ):  # Typing would search every row.
            super().keyPressEvent(event)
        moved = self.currentIndex() != before and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() == Qt.Key.Key_Space or (moved and self.picks_on_move):
            self._pick(self.currentIndex())

    def _pick(self, index: Index) -> None:
        if index.isValid():
            self.picked.emit(index.row(), index.column())
