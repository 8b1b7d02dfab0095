"""The data table's header: each column's tick, name, chart, range and blanks, and the way to its menu."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QFont, QFontMetrics, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QToolTip

from treegui.base.words import one_line
from treegui.gui import style
from treegui.gui.data.ticks import ColumnState, ColumnTicks
from treegui.gui.style import GRID, px
from treegui.gui.widgets import icons
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.shading import mixed

_HEIGHT, _ICON, _LINE, _WIDEST_BAR = 92, 16, 18, 56
_WIDEST_FOR_LAST_LINE = 200
_NARROWEST, _WIDEST = 104, 260  # A chart needs the first. A name that needs more than the second is cut short.


def paint_bars(painter: QPainter, bars: Sequence[int], box: QRectF, is_used: bool) -> None:
    theme = style.theme()
    colour = mixed(theme.muted, theme.ground, 0.6 if is_used else 0.25)
    for place, rows in enumerate(bars):
        width = min(box.width() / len(bars), _WIDEST_BAR)
        height = max(box.height() * rows / max(bars), 1) if rows else 0
        painter.fillRect(QRectF(box.left() + place * width, box.bottom() - height, width - 1, height), colour)


def write_line(painter: QPainter, box: QRect, text: str, font: QFont, colour: str) -> None:
    """Cut short to fit."""
    painter.setFont(font)
    painter.setPen(QColor(colour))
    fitted = painter.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, fitted)


class ColumnHeader(QHeaderView):
    """`names` has the table's column for each section, or None where the model adds one, which has a `notes` line."""

    menu_asked = Signal(int, QPoint)

    def __init__(self, ticks: ColumnTicks) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.ticks = ticks
        self.names: list[str | None] = []
        self.notes: list[str] = []
        self._pressed_a_control = False
        self.setSectionsClickable(True)
        ticks.marked.connect(self.viewport().update)

    def column_state(self, section: int) -> ColumnState | None:
        name = self.names[section] if 0 <= section < len(self.names) else None
        return None if name is None else self.ticks.states.get(name)

    def _last_line(self, section: int) -> str:
        if (state := self.column_state(section)) is None:
            return self.notes[section] if section < len(self.notes) else ""
        if state.has_words or (state.why_unused and state.why_unused.is_unasked):
            return state.remark
        return state.extent

    def sizeHint(self) -> QSize:
        return QSize(super().sizeHint().width(), px(_HEIGHT))

    def sectionSizeFromContents(self, section: int) -> QSize:
        title = str(self.model().headerData(section, Qt.Orientation.Horizontal) or "")
        width = QFontMetrics(style.text_font(bold=True)).horizontalAdvance(title.strip()) + 2 * GRID + px(_ICON)
        if section < len(self.names) and self.names[section] is not None:
            width = max(width + px(_ICON) + GRID, px(_NARROWEST))
        last_line = QFontMetrics(style.text_font(style.SMALL)).horizontalAdvance(self._last_line(section))
        width = max(width, min(last_line + 3 * GRID, px(_WIDEST_FOR_LAST_LINE)))
        return QSize(min(width, px(_WIDEST)), px(_HEIGHT))

    def _box(self, section: int) -> QRect:
        return QRect(self.sectionViewportPosition(section), 0, self.sectionSize(section), self.height())

    def tick_box(self, section: int) -> QRect:
        return QRect(self._box(section).left() + GRID, GRID + 1, px(_ICON), px(_ICON))

    def menu_box(self, section: int) -> QRect:
        return QRect(self._box(section).right() - px(_ICON) - GRID // 2, GRID + 1, px(_ICON), px(_ICON))

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        theme, surfaces, state = style.theme(), style.surfaces(), self.column_state(section)
        painter.fillRect(rect, QColor(surfaces.chosen if state and state.is_target else surfaces.frame))
        painter.setPen(QColor(surfaces.rule))
        painter.drawPolyline([rect.topRight(), rect.bottomRight(), rect.bottomLeft()])
        inside = rect.adjusted(GRID, GRID, -GRID, -GRID + 2)
        name = QRect(inside.left(), inside.top(), inside.width(), px(_LINE))
        last = QRect(inside.left(), inside.bottom() - px(_LINE) + 1, inside.width(), px(_LINE))
        title, is_used = str(self.model().headerData(section, Qt.Orientation.Horizontal)).strip(), True
        if state:
            is_used = state.why_unused is None or state.is_target
            mark = {True: "ticked", False: "unticked", None: "target" if state.is_target else "minus"}[state.is_ticked]
            icons.paint(painter, mark, self.tick_box(section), theme.accent if is_used else theme.muted)
            name.adjust(px(_ICON) + GRID // 2, 0, GRID // 2 - px(_ICON), 0)
            chart = QRectF(inside.left(), name.bottom() + 6, inside.width(), last.top() - name.bottom() - 8)
            paint_bars(painter, state.summary.bars, chart, is_used)
        write_line(painter, last, self._last_line(section), style.text_font(style.SMALL), theme.muted)
        write_line(painter, name, title, style.text_font(bold=True), theme.ink if is_used else theme.muted)
        if self.sortIndicatorSection() == section:
            is_rising = self.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
            icons.paint(painter, "rising" if is_rising else "falling", self.menu_box(section), theme.accent)
        elif state:
            icons.paint(painter, "down", self.menu_box(section).adjusted(1, 1, -1, -1), theme.muted)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        section = self.logicalIndexAt(at)
        state = self.column_state(section) if event.button() == Qt.MouseButton.LeftButton else None
        self._pressed_a_control = True
        if state and state.is_ticked is not None and self.tick_box(section).adjusted(-4, -8, 4, 6).contains(at):
            self.ticks.tick([state.summary.name], not state.is_ticked)
        elif state and self.menu_box(section).adjusted(-4, -8, 0, 6).contains(at):
            self.menu_asked.emit(section, self.mapToGlobal(self.menu_box(section).bottomLeft()))
        else:
            self._pressed_a_control = False
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._pressed_a_control:
            super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (section := self.logicalIndexAt(event.pos())) >= 0:
            self.menu_asked.emit(section, event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (state := self.column_state(self.logicalIndexAt(event.pos()))):
            advice = "Tick it to let the model use it. Click its name to sort, or its arrow for more."
            QToolTip.showText(event.globalPos(), tip(f"{state.description}\n\n{advice}"), self)
            return True
        return super().viewportEvent(event)
