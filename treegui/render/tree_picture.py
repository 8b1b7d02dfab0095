"""The one painter of trees: for the screen, PNG, SVG and PDF."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.words import figure, shortened
from treegui.render.cards import Cards, mixed
from treegui.render.colours import SHADES, value_span
from treegui.render.fonts import Type
from treegui.render.layout import places, zigzag
from treegui.render.theme import LIGHT, Theme
from treegui.tree.predictor import Predictor
from treegui.tree.wording import decision_note, title

HANDLE_RADIUS = 8.0
_MARGIN, _HEADING = 14.0, 34.0
_AFAR, _TOO_FAR_TO_READ = 0.68, 0.3
_GAP, _SIDEWAYS_GAP = 22.0, 32.0
_MOST_IN_LEGEND, _MOST_TO_ZIGZAG = 10, 150


class TreePicture:
    """A tree laid out in pixels. `corners` has each card's top left."""

    def __init__(
        self,
        model: Predictor,
        sideways: bool = False,
        across: Floats | None = None,
        note: str = "",
        type_: Type | None = None,
    ) -> None:
        """`across` is the tree's `places`, if they were found beforehand. The `note` goes in the heading.

        A `type_` kept from the last picture spares measuring the same words again.
        """
        self.model, self.tree, self.sideways, self.note = model, model.tree, sideways, note
        self.cards = Cards(model, type_ or Type())
        self._branches: dict[int, QPainterPath] = {}
        self.card = np.array([self.cards.width, self.cards.height])
        across = self.across = places(self.tree) if across is None else across
        self.root = int(np.isnan(across).argmin())
        self.corners, self._drops = self._laid_out(self.tree.depth - self.tree.depth[self.root] + 0 * across)
        self.corners += (_MARGIN, _MARGIN + _HEADING)
        width, height = np.nanmax(self.corners, axis=0) + self.card + _MARGIN
        wanted = self._legend()[-1][0] + _MARGIN
        self.corners[:, 0] += max(wanted - width, 0) / 2
        self.size = QSizeF(max(width, wanted), height)
        self.exits = self.corners + self.card * ((1, 0.5) if sideways else (0.5, 1))
        self._entries = self.corners + self.card * ((0, 0.5) if sideways else (0.5, 0))
        # A node is drawn with the branch into it, so its bounds take in both.
        self._low = np.fmin(self.corners, self.exits[self.tree.parent]) - _MARGIN
        self._high = np.fmax(self.corners + self.card, self.exits[self.tree.parent]) + _MARGIN

    def _laid_out(self, depth: Floats) -> tuple[Floats, Floats]:
        """Each card's corner, and how far it is below its level. A flat tree zigzags if that suits a slide better."""
        (width, height), across, level = self.card, self.across, np.zeros(len(depth))
        if self.sideways:
            return np.column_stack([depth * (width + _SIDEWAYS_GAP), across * (height + 11)]), level
        plain = np.column_stack([across * (width + 10), depth * (height + _GAP)])
        if np.count_nonzero(~np.isnan(across)) <= _MOST_TO_ZIGZAG:
            drops, lowered = np.multiply(zigzag(across, depth), height + 12)
            folded = np.column_stack([across * (width / 2 + 12), plain[:, 1] + lowered + drops])
            before, after = (((np.nanmax(one, axis=0) + self.card) / (16, 9)).max() for one in (plain, folded))
            if before > 1.45 * after and plain[:, 0].max(where=~np.isnan(across), initial=0) > 1500:
                return folded, drops
        return plain, level

    def twin(self) -> "TreePicture":
        """The same again, for another thread to paint."""
        return TreePicture(self.model, self.sideways, self.across, self.note)

    def shows(self, node: int) -> bool:
        return not np.isnan(self.across[node])

    def box(self, node: int) -> QRectF:
        return QRectF(*self.corners[node].tolist(), *self.card.tolist())

    def node_at(self, point: QPointF) -> int | None:
        offset = (point.x(), point.y()) - self.corners
        found = np.flatnonzero(((offset >= 0) & (offset <= self.card)).all(axis=1))
        return int(found[0]) if len(found) else None

    def within(self, area: QRectF) -> Integers:
        low, high = self._low, self._high
        across = (low[:, 0] < area.right()) & (high[:, 0] > area.left())
        return np.flatnonzero(across & (low[:, 1] < area.bottom()) & (high[:, 1] > area.top()))

    def paint(self, painter: QPainter) -> None:
        """All of it in full detail, as for a file."""
        self._paint_heading(painter, LIGHT)
        self._paint_nodes(painter, np.flatnonzero(~np.isnan(self.across)), LIGHT, False, None)

    def paint_view(self, painter: QPainter, area: QRectF, scale: float, theme: Theme, path: Mask) -> None:
        """What is in `area`, in as much detail as can be read at this scale. Branches into `path` stand out."""
        nodes = self.within(area)
        if scale < _TOO_FAR_TO_READ:
            self.paint_outline(painter, nodes, scale, theme)
        else:
            painter.save()
            painter.scale(*[1.4 if scale < _AFAR else 1] * 2)
            self._paint_heading(painter, theme)
            painter.restore()
            self._paint_nodes(painter, nodes, theme, scale < _AFAR, path, area)

    def is_readable(self, scale: float) -> bool:
        return scale >= _TOO_FAR_TO_READ

    def _paint_nodes(
        self,
        painter: QPainter,
        nodes: Integers,
        theme: Theme,
        from_afar: bool,
        path: Mask | None,
        area: QRectF | None = None,
    ) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for node in nodes[nodes > self.root].tolist():
            lit = path is not None and path[node]
            width = 1.5 + from_afar + 12 * self.tree["weight"][node] / (self.tree["weight"][0] or 1)
            colour = mixed(theme.accent, theme.ground, 0.7) if lit else QColor(theme.line)
            painter.setPen(QPen(colour, width + lit, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin))
            if node not in self._branches:
                self._branches[node] = self._branch(node)
            painter.drawPath(self._branches[node])
        for node in nodes.tolist():
            if area is None or self.box(node).adjusted(-9, -9, 9, 9).intersects(area):
                painter.save()
                painter.translate(*self.corners[node].tolist())
                self.cards.paint(painter, node, theme, from_afar)
                painter.restore()

    def _branch(self, node: int) -> QPainterPath:
        """Out, across and in, with rounded corners. It crosses just before the node's level."""
        first, last = self.exits[self.tree.parent[node]], self._entries[node]
        along = np.array([1.0, 0.0] if self.sideways else [0.0, 1.0])
        end = last - along * self._drops[node]
        start = first * (1 - along) + (end - (_SIDEWAYS_GAP if self.sideways else _GAP)) * along
        out, across = (end - start) * along / 2, (end - start) * (1 - along)
        bend = across * min(14 / max(np.abs(across).sum(), 1e-9), 0.5)
        points = [
            QPointF(*one.tolist()) for one in (start, start + out, start + out + bend, end - out - bend, end - out, end)
        ]
        branch = QPainterPath(QPointF(*first.tolist()))
        branch.lineTo(points[0])
        branch.quadTo(points[1], points[2])
        branch.lineTo(points[3])
        branch.quadTo(points[4], points[5])
        branch.lineTo(*last.tolist())
        return branch

    @cached_property
    def _shapes(self) -> tuple[Array, Array]:
        boxes = [QRectF(x, y, self.cards.width, self.cards.height) for x, y in self.corners.tolist()]
        lines = [QLineF(*ends) for ends in np.hstack([self.exits[self.tree.parent], self._entries]).tolist()]
        lines[self.root] = QLineF()
        return np.fromiter(boxes, object), np.fromiter(lines, object)

    def paint_outline(
        self, painter: QPainter, nodes: Integers, scale: float | tuple[float, float], theme: Theme
    ) -> None:
        """Plain boxes, and only one of those that share a spot on the screen."""
        spots = (self.corners[nodes] * scale / 2).astype(np.int64)
        nodes = nodes[np.unique(spots[:, 0] << 24 | spots[:, 1], return_index=True)[1]]
        boxes, lines = self._shapes
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(theme.line), 0))
        painter.drawLines(lines[nodes].tolist())
        for colour in np.unique(self.cards.colour[nodes]).tolist():
            painter.setPen(QPen(QColor(self.cards.colours[colour]), 0))
            painter.setBrush(mixed(self.cards.colours[colour], theme.ground, 0.6))
            painter.drawRects(boxes[nodes[self.cards.colour[nodes] == colour]].tolist())
        painter.restore()

    def _legend(self) -> list[tuple[float, str, str | None]]:
        """Where each word of the heading starts, and the colour of its key. The last entry marks the end."""
        target, type_ = self.model.target, self.cards.type
        heading = shortened(title(self.model), 80)
        named = zip(target.class_names[:_MOST_IN_LEGEND], self.cards.colours, strict=False)
        entries: list[tuple[str, str | None]] = [(shortened(name, 30), colour) for name, colour in named]
        entries += [(f"and {target.width - _MOST_IN_LEGEND} more", None)] * (target.width > _MOST_IN_LEGEND)
        if not target.classes:
            low, high = value_span(self.model)
            entries = [(figure(low), None), (figure(high), "scale")] * (low < high)
        entries += [(shortened(note, 90), None) for note in (decision_note(target), self.note) if note]
        x = _MARGIN + type_.width(heading, 17, True) + 22
        placed: list[tuple[float, str, str | None]] = [(_MARGIN, heading, None)]
        for text, key in entries:
            x += {None: 0, "scale": 2 * SHADES}.get(key, 16)
            placed.append((x, text, key))
            x += type_.width(text, 13) + 14
        return [*placed, (x, "", None)]

    def _paint_heading(self, painter: QPainter, theme: Theme) -> None:
        for place, (x, text, key) in enumerate(self._legend()[:-1]):
            painter.setPen(Qt.PenStyle.NoPen)
            if key == "scale":
                for shade, colour in enumerate(self.cards.colours):
                    painter.fillRect(QRectF(x - 7 + 2 * (shade - SHADES), _MARGIN + 6, 2.6, 10), QColor(colour))
            elif key:
                painter.setBrush(QColor(key))
                painter.drawEllipse(QPointF(x - 10, _MARGIN + 11), 5.5, 5.5)
            painter.setPen(QColor(theme.ink))
            painter.setFont(self.cards.type.of(13 if place else 17, not place)[0])
            painter.drawText(QPointF(x, _MARGIN + 16), text)
