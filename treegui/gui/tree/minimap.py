"""The whole tree in small, while only part of it is in view. It stands above the tree, so that it covers nothing."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from treegui.gui import style
from treegui.gui.tree.overlay import paint_outline
from treegui.gui.tree.view import TreeView
from treegui.output.pictures.tree_picture import TreePicture

_WIDTH, _HEIGHT = 130, 34
_SMALLEST_FRAME = 2  # Pixels.


class Minimap(QWidget):
    def __init__(self, view: TreeView) -> None:
        super().__init__()
        self.view = view
        self._drawn: tuple[TreePicture, QPixmap] | None = None
        self.setAccessibleName("Map of the tree")
        self.setToolTip("The whole tree. Click or drag to move about it.")
        self.setFixedSize(_WIDTH, _HEIGHT)
        self.hide()
        view.moved.connect(self._follow)

    def _follow(self) -> None:
        self.setVisible(not self.view.shows_all)
        self.update()

    def _scales(self, picture: TreePicture) -> tuple[float, float]:
        return _WIDTH / picture.size.width(), _HEIGHT / picture.size.height()

    def _outline(self, picture: TreePicture) -> QPixmap:
        if self._drawn is None or self._drawn[0] is not picture:
            theme, outline = style.theme(), QPixmap(self.size())
            outline.fill(QColor(theme.ground))
            with QPainter(outline) as painter:
                painter.scale(*self._scales(picture))
                paint_outline(painter, picture, picture.nodes, self._scales(picture), theme)
            self._drawn = picture, outline
        return self._drawn[1]

    def paintEvent(self, _: object) -> None:
        if (picture := self.view.picture) is None:
            return
        theme, area, (across, down) = style.theme(), self.view.area(), self._scales(picture)
        frame = QRectF(self.rect()).adjusted(0, 0, -1, -1)
        width, height = max(area.width() * across, _SMALLEST_FRAME), max(area.height() * down, _SMALLEST_FRAME)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._outline(picture))
            painter.setPen(QColor(theme.line))
            painter.drawRect(frame)
            painter.setPen(QPen(QColor(theme.accent), 1.5))
            painter.drawRect(QRectF(area.x() * across, area.y() * down, width, height) & frame)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (picture := self.view.picture) and event.buttons() & Qt.MouseButton.LeftButton:
            across, down = np.clip([event.position().x() / _WIDTH, event.position().y() / _HEIGHT], 0, 1)
            self.view.centre_on(QPointF(across * picture.size.width(), down * picture.size.height()))
