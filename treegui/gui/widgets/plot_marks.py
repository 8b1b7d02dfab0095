"""The shapes and dots of a plot."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QTransform

from treegui.base.arrays import Floats
from treegui.output.pictures.theme import Theme, font

_LEAST_ROOM = 0.5  # Of a badge's size. In less, it would seem to belong to a neighbour.


class _InPixels(pg.GraphicsObject):
    """Drawn in the scene's pixels, with an ordinary pen. Many readers of SVG stretch any other with the axes."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_scene = self.sceneTransform()
        painter.setWorldTransform(to_scene.inverted()[0] * painter.worldTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_in_scene(painter, to_scene)

    def paint_in_scene(self, painter: QPainter, to_scene: QTransform) -> None:
        raise NotImplementedError


class Shape(_InPixels):
    def __init__(self, path: QPainterPath, fill: QColor | str | None, outline: QPen | None) -> None:
        super().__init__()
        self._path, self._brush, self._pen = path, pg.mkBrush(fill), outline or QPen(Qt.PenStyle.NoPen)

    def paint_in_scene(self, painter: QPainter, to_scene: QTransform) -> None:
        painter.setBrush(self._brush)
        painter.setPen(self._pen)
        painter.drawPath(to_scene.map(self._path))


class Dots(_InPixels):
    def __init__(self, x: Floats, y: Floats, colours: Sequence[QColor], hollow: Sequence[bool], size: float) -> None:
        super().__init__()
        points = map(QPointF, x.tolist(), y.tolist())
        self._dots, self._radius = list(zip(points, colours, hollow, strict=True)), size / 2

    def paint_in_scene(self, painter: QPainter, to_scene: QTransform) -> None:
        for point, colour, is_hollow in self._dots:
            painter.setPen(QPen(colour, 1.2) if is_hollow else Qt.PenStyle.NoPen)
            painter.setBrush(Qt.BrushStyle.NoBrush if is_hollow else colour)
            painter.drawEllipse(to_scene.map(point), self._radius, self._radius)


class ScreenDots(Dots):
    """Painted once for each view of them. Qt's own cache is lost whenever the plot is drawn anew."""

    _view: tuple[QTransform, QRectF, float] | None = None

    def paint_in_scene(self, painter: QPainter, to_scene: QTransform) -> None:
        area = QRectF(to_scene.mapRect(self.boundingRect()).toAlignedRect())
        density = painter.device().devicePixelRatio()
        if self._view != (to_scene, area, density):
            self._view, self._painted = (to_scene, area, density), QPixmap((area.size() * density).toSize())
            self._painted.setDevicePixelRatio(density)
            self._painted.fill(Qt.GlobalColor.transparent)
            with QPainter(self._painted) as on_pixmap:
                on_pixmap.setRenderHint(QPainter.RenderHint.Antialiasing)
                on_pixmap.translate(-area.topLeft())
                super().paint_in_scene(on_pixmap, to_scene)
        painter.drawPixmap(area.topLeft(), self._painted)


class Badges(_InPixels):
    """Short texts, such as the numbers of groups, each on a rounded ground."""

    def __init__(self, texts: Sequence[tuple[QRectF, str]], theme: Theme) -> None:
        """Each stands in the top left corner of its rectangle, if that has room for it."""
        super().__init__()
        self._texts, self._theme = texts, theme

    def paint_in_scene(self, painter: QPainter, to_scene: QTransform) -> None:
        painter.setFont(font(12, bold=True))
        for area, text in self._texts:
            room, badge = to_scene.mapRect(area), QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 10, 18)
            if room.width() < badge.width() * _LEAST_ROOM or room.height() < badge.height() * _LEAST_ROOM:
                continue
            inset = QPointF(min((room.width() - badge.width()) / 2, 4), min((room.height() - badge.height()) / 2, 4))
            badge.moveTopLeft(room.topLeft() + inset)
            painter.setPen(QColor(self._theme.line))
            painter.setBrush(QColor(self._theme.card))
            painter.drawRoundedRect(badge, 9, 9)
            painter.setPen(QColor(self._theme.ink))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
