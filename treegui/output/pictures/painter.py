"""The one painter of a tree's drawing: for the screen, PNG, SVG and PDF."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from treegui.output.pictures.drawing import Box, Connector, NodeDrawing, Text
from treegui.output.pictures.text import TextPainter
from treegui.output.pictures.theme import Theme

# These lengths are in pixels.
_BEND = 5.0  # The radius of a branch's corners.
_STRIPE_PITCH, _STRIPE_WIDTH = 5.0, 1.6
_THINNEST_LIT = 2.0  # A thinner branch would not show its colour.


def paint_nodes(
    painter: QPainter, nodes: Sequence[NodeDrawing], heading: Text | None, theme: Theme, lit: Collection[int] = ()
) -> None:
    """The branches into the `lit` nodes stand out, on top of the others."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for drawn in sorted(nodes, key=lambda drawn: drawn.node in lit):
        if connector := drawn.connector:
            is_lit = drawn.node in lit
            width = max(connector.width, _THINNEST_LIT) if is_lit else connector.width
            painter.setPen(QPen(QColor(theme.accent if is_lit else connector.colour), width, c=Qt.PenCapStyle.FlatCap))
            painter.drawPath(_rounded(connector))
    text_painter = TextPainter(painter, theme)
    for drawn in nodes:
        for box in (drawn.card, *drawn.marks):
            _paint_box(painter, box)
    for text in filter(None, [heading, *(text for drawn in nodes for text in (drawn.text, drawn.figure))]):
        text_painter.paint_scaled(text.lines, text.left, text.top, text.scale)


def _rounded(connector: Connector) -> QPainterPath:
    start, first, second, end = (QPointF(*point) for point in connector.points)

    def toward(corner: QPointF, other: QPointF) -> QPointF:
        return corner + (other - corner) * min(_BEND / max((other - corner).manhattanLength(), 1e-9), 0.5)

    path = QPainterPath(start)
    for before, corner, after in ((start, first, second), (first, second, end)):
        path.lineTo(toward(corner, before))
        path.quadTo(corner, toward(corner, after))
    path.lineTo(end)
    return path


def _paint_box(painter: QPainter, box: Box) -> None:
    area = QRectF(box.left, box.top, box.width, box.height)
    if box.is_hatched:
        _paint_stripes(painter, area, QColor(box.fill))
        return
    style = Qt.PenStyle.DashLine if box.is_dashed else Qt.PenStyle.SolidLine
    painter.setPen(QPen(QColor(box.outline), 1, style) if box.outline else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor(box.fill))
    painter.drawRoundedRect(area, box.radius, box.radius)


def _paint_stripes(painter: QPainter, area: QRectF, colour: QColor) -> None:
    """As lines, since Qt's patterns are bitmaps, which do not scale."""
    stripes = []
    for foot in np.arange(area.left() - area.height() + _STRIPE_PITCH, area.right(), _STRIPE_PITCH).tolist():
        left, right = max(foot, area.left()), min(foot + area.height(), area.right())
        stripes.append(QLineF(left, area.bottom() - (left - foot), right, area.bottom() - (right - foot)))
    painter.setPen(QPen(colour, _STRIPE_WIDTH, c=Qt.PenCapStyle.FlatCap))
    painter.drawLines(stripes)
    painter.setPen(QPen(colour, 0.8))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area)
