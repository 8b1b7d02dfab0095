"""What helps to read the tree's view: the key to its shading, and a map while only part of it is in view."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from treegui.gui import style
from treegui.gui.tree.overlay import paint_outline
from treegui.gui.tree.view import KEY_HEIGHT, TreeView, text_scale
from treegui.gui.widgets.basic import tip
from treegui.output.pictures.text import LINE_HEIGHT, Line, Phrase, TextPainter, wrapped
from treegui.output.pictures.theme import Theme
from treegui.output.pictures.tree_picture import MARGIN, TreePicture

_MAP_WIDTH, _MAP_HEIGHT = 64, 42
_SMALLEST_FRAME = 2  # Pixels.


class Legend(QWidget):
    """In a narrow view the last keys are left to the tooltip."""

    def __init__(self, view: TreeView) -> None:
        super().__init__(view)
        self.view = view
        self._keys: list[Phrase] = []
        self._lines: list[Line] = []
        self.setAccessibleName("Key")
        view.moved.connect(self._place)

    def show_keys(self, keys: list[Phrase]) -> None:
        self._keys = keys
        self.setToolTip(tip("\n".join(key.text for key in keys)))
        self.setAccessibleDescription(", ".join(key.text for key in keys))
        self._place()

    def _place(self) -> None:
        view, right = self.view, float(self.view.width())
        if view.shows_all and view.picture and (heading := view.picture.heading):  # The bars' heading is on this line.
            right = view.to_screen(QPointF(heading.left, 0)).x()
        room = right / text_scale() - 2 * MARGIN
        self._lines = wrapped(self._keys, room)[:1]
        width = sum(line.width for line in self._lines) + 2 * MARGIN
        self.setGeometry(0, 0, style.px(width) if self.view.shows_all else self.view.width(), style.px(KEY_HEIGHT))
        self.update()

    def paintEvent(self, _: object) -> None:
        theme, scale = style.theme(), text_scale()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.ground))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            TextPainter(painter, theme).paint(self._lines, MARGIN, KEY_HEIGHT - LINE_HEIGHT - 2)


class Minimap(QWidget):
    def __init__(self, view: TreeView) -> None:
        super().__init__()
        self.view = view
        self._drawn: tuple[tuple[TreePicture, Theme], QPixmap] | None = None
        self.setAccessibleName("Map of the tree")
        self.setToolTip("The whole tree. Click or drag to move about it.")
        self.setFixedSize(_MAP_WIDTH, _MAP_HEIGHT)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # So that its coming and going moves nothing.
        self.setSizePolicy(policy)
        self.hide()
        view.moved.connect(self.follow)

    def follow(self) -> None:
        self.setVisible(not self.view.shows_all and not self.view.isHidden())
        self.update()

    def _scales(self, picture: TreePicture) -> tuple[float, float]:
        return _MAP_WIDTH / picture.size.width(), _MAP_HEIGHT / picture.size.height()

    def _outline(self, picture: TreePicture) -> QPixmap:
        if self._drawn is None or self._drawn[0] != (picture, style.theme()):
            theme, outline = style.theme(), QPixmap(self.size())
            outline.fill(QColor(theme.ground))
            with QPainter(outline) as painter:
                painter.scale(*self._scales(picture))
                paint_outline(painter, picture, picture.nodes, self._scales(picture), theme)
            self._drawn = (picture, theme), outline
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
            across, down = np.clip([event.position().x() / _MAP_WIDTH, event.position().y() / _MAP_HEIGHT], 0, 1)
            self.view.centre_on(QPointF(across * picture.size.width(), down * picture.size.height()))
