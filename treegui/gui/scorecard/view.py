"""A scorecard's table, in place of the tree. A click or an arrow key picks a line."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QWidget

from treegui.analysis.editing import lines
from treegui.analysis.editing.editor import card_of
from treegui.analysis.session import Selection, Session
from treegui.base.words import fold
from treegui.gui import style
from treegui.gui.style import GRID
from treegui.gui.widgets.basic import changing_menu, pop_up, unmnemonic
from treegui.model.lines import can_slope
from treegui.model.words.attributes import Attribute
from treegui.output.pictures.scorecard import ScorecardPicture
from treegui.output.pictures.text import TEXT_PIXELS
from treegui.present.scorecard import CardLine, PointsCard

_MARGIN = GRID + 4
_WIDEST = 1100  # In a wider table, it is hard to follow a line from its condition to its points.
_SMALLEST_SCALE = 0.85  # Of the text's usual size. A table that would need less scrolls sideways.


def remove_picked_line(session: Session) -> None:
    if (picked := session.selection.attribute) and session.analysis.can_be_pruned:
        line = card_of(session.analysis.model).lines[picked.line]
        session.reshape("Remove a line", lambda analysis, _: lines.without_line(analysis, line))


def _offer_lines(session: Session, menu: QMenu) -> None:
    """Each column, and for a number the choice of a step or a slope."""

    def add(column: str, is_slope: bool) -> None:
        session.reshape("Add a line", lambda analysis, _: lines.with_best_line(analysis, column, is_slope))

    analysis = session.analysis
    for feature in sorted(analysis.features if analysis.rows.are_own else (), key=lambda at: fold(at.title)):
        if can_slope(feature) and not analysis.options.in_effect("classic"):
            kinds = menu.addMenu(unmnemonic(feature.title))
            kinds.addAction("A Step", partial(add, feature.name, False))
            kinds.addAction("A Slope", partial(add, feature.name, True))
        else:
            menu.addAction(unmnemonic(feature.title), partial(add, feature.name, False))


class ScorecardView(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Scorecard")
        self.session, self.table = session, _Table(self)
        self.add_menu = changing_menu(self, partial(_offer_lines, session), "Add a Line")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWidget(self.table)
        self.card: PointsCard | None = None
        self.picture: ScorecardPicture | None = None
        self.scale = 1.0
        session.selected.connect(self._follow_selection)
        session.changed.connect(lambda: self.table.setEnabled(False))  # Until it shows the new model's lines.

    def show_card(self, card: PointsCard) -> None:
        self.card = card
        self.table.setEnabled(True)
        self._lay_out()
        self._follow_selection()

    def _lay_out(self) -> None:
        """Room is always left for the scroll bar, so that its coming and going moves nothing."""
        if self.card is None:
            return
        usual, room = style.px(style.BODY) / TEXT_PIXELS, self.width() - self.verticalScrollBar().sizeHint().width()
        self.picture = ScorecardPicture(self.card, min((room - _MARGIN) / usual, _WIDEST))
        self.scale = max(min((room - _MARGIN) / self.picture.size.width(), usual), _SMALLEST_SCALE * usual)
        size = self.picture.size * self.scale
        self.table.resize(int(size.width()) + _MARGIN, int(size.height()) + _MARGIN)
        self.table.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def boxes(self) -> list[tuple[CardLine, QRectF]]:
        """Each line that can be picked, and where it is on the table."""
        placed = self.picture.line_boxes() if self.picture else ()
        return [
            (line, QRectF(box.topLeft() * self.scale, box.size() * self.scale).translated(_MARGIN, _MARGIN / 2))
            for line, box in placed
            if line.attribute
        ]

    def place_picked(self) -> int | None:
        picked = self.session.selection.attribute
        return next((at for at, (line, _) in enumerate(self.boxes()) if _is_same(line.attribute, picked)), None)

    def pick(self, line: CardLine | None) -> None:
        if self.table.isEnabled():
            self.session.select(Selection(attribute=line.attribute if line else None, sender=self))

    def find_line(self, wanted: str) -> bool:
        """Picks the next line whose column or condition holds these folded words, if there is one."""
        blocks = self.card.blocks[1:] if self.card else ()
        found = [(line, wanted in fold(f"{block.title} {line.condition}")) for block in blocks for line in block.lines]
        start = 0 if (place := self.place_picked()) is None else place + 1
        line = next((line for line, holds in found[start:] + found[:start] if holds), None)
        if line:
            self.pick(line)
        return line is not None

    def _follow_selection(self) -> None:
        self.table.update()
        if (place := self.place_picked()) is not None:
            line, box = self.boxes()[place]
            self.ensureVisible(0, int(box.center().y()), 0, int(box.height()))
            self.setAccessibleDescription(", ".join([line.condition, *line.figures]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        boxes, place = self.boxes(), self.place_picked()
        steps = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
        if boxes and (step := steps.get(Qt.Key(event.key()))):
            self.pick(boxes[0 if place is None else min(max(place + step, 0), len(boxes) - 1)][0])
        elif event.key() == Qt.Key.Key_Delete:
            remove_picked_line(self.session)
        elif event.key() == Qt.Key.Key_Escape:
            self.pick(None)
        else:
            super().keyPressEvent(event)


def _is_same(first: Attribute | None, second: Attribute | None) -> bool:
    return bool(first and second and (first.passing, first.failing) == (second.passing, second.failing))


class _Table(QWidget):
    def __init__(self, view: ScorecardView) -> None:
        super().__init__()
        self.view = view

    def paintEvent(self, _: object) -> None:
        view, theme = self.view, style.theme()
        if view.picture is None:
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.save()
            painter.translate(_MARGIN, _MARGIN / 2)
            painter.scale(view.scale, view.scale)
            view.picture.paint(painter, theme)
            painter.restore()
            if (place := view.place_picked()) is not None:
                painter.setPen(QPen(QColor(theme.accent), 2))
                painter.drawRoundedRect(view.boxes()[place][1], 4, 4)

    def _line_at(self, y: float) -> CardLine | None:
        return next((line for line, box in self.view.boxes() if box.top() <= y < box.bottom()), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.view.setFocus()
        self.view.pick(self._line_at(event.position().y()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Away from the lines, the page offers to save or copy the picture."""
        session = self.view.session
        if not self._line_at(event.pos().y()) or not session.analysis.can_be_pruned:
            event.ignore()
            return
        menu = QMenu(self)
        menu.addAction("Remove This Line", partial(remove_picked_line, session))
        menu.addMenu(self.view.add_menu)
        pop_up(menu, event.globalPos())
