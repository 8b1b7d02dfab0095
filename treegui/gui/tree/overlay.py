"""What only the screen adds to a tree's drawing: the marks of the user's work, and plain boxes from far away."""

from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from treegui.base.arrays import Array, Integers
from treegui.model.tree import Mark
from treegui.output.pictures.shading import mixed
from treegui.output.pictures.theme import Theme, font
from treegui.output.pictures.tree_picture import TreePicture

_BADGES = {
    Mark.COLLAPSED: "pruned",
    Mark.EDITED: "edited",
    Mark.LOCKED: "locked",
    Mark.UNDERSIZED: "under the smallest group",
    Mark.HAND_BUILT: "built by hand",
    Mark.BUDGET: "budget",
}
_BADGE_PIXELS, _BADGE_HEIGHT, _BADGE_PADDING = 9, 12.0, 5.0
_SHAPES: WeakKeyDictionary[TreePicture, tuple[Array, Array]] = WeakKeyDictionary()


def badge_text(picture: TreePicture, node: int) -> str:
    marks = Mark(int(picture.tree["marks"][node]))
    if picture.tree["marks"][0] & Mark.HAND_BUILT:  # Every split is then edited, so the badge would say nothing.
        marks &= ~Mark.EDITED
    return " · ".join(name for mark, name in _BADGES.items() if mark in marks)


def paint_badge(painter: QPainter, picture: TreePicture, node: int, theme: Theme) -> None:
    """On the card's top edge, at its right."""
    if text := badge_text(picture, node):
        painter.setFont(font(_BADGE_PIXELS, bold=True))
        corner, width = picture.box(node).topRight(), QFontMetricsF(painter.font()).horizontalAdvance(text)
        width += 2 * _BADGE_PADDING
        badge = QRectF(corner.x() - width - 2 * _BADGE_PADDING, corner.y() - _BADGE_HEIGHT * 0.65, width, _BADGE_HEIGHT)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.muted))
        painter.drawRoundedRect(badge, _BADGE_HEIGHT / 2, _BADGE_HEIGHT / 2)
        painter.setPen(QColor(theme.ground))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def _shapes(picture: TreePicture) -> tuple[Array, Array]:
    if picture not in _SHAPES:
        boxes = [QRectF(*box) for box in np.hstack([picture.corners, picture.sizes]).tolist()]
        lines = [QLineF(*ends) for ends in np.hstack([picture.exits[picture.tree.parent], picture.entries]).tolist()]
        lines[picture.root] = QLineF()
        _SHAPES[picture] = np.fromiter(boxes, object), np.fromiter(lines, object)
    return _SHAPES[picture]


def paint_outline(
    painter: QPainter, picture: TreePicture, nodes: Integers, scale: float | tuple[float, float], theme: Theme
) -> None:
    """Plain boxes, and only one of those that share a spot on the screen."""
    spots = (picture.corners[nodes] * scale / 2).astype(np.int64)
    nodes = nodes[np.unique(spots[:, 0] << 24 | spots[:, 1], return_index=True)[1]]
    boxes, lines = _shapes(picture)
    shading, is_leaf = picture.cards.shading, picture.tree.is_leaf[nodes]
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(QColor(theme.line), 0))
    painter.setBrush(QColor(theme.card))
    painter.drawLines(lines[nodes].tolist())
    painter.drawRects(boxes[nodes[~is_leaf]].tolist())
    leaves = nodes[is_leaf]
    for hue in np.unique(shading.hue[leaves]).tolist():
        painter.setPen(QPen(QColor(shading.colours[hue]), 0))
        painter.setBrush(mixed(shading.colours[hue], theme.ground, 0.6))
        painter.drawRects(boxes[leaves[shading.hue[leaves] == hue]].tolist())
    painter.restore()
