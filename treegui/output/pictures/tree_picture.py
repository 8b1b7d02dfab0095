"""The one painter of trees: for the screen, PNG, SVG and PDF. A slide's shapes take their places from it too."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from treegui.base.arrays import Array, Integers, Mask
from treegui.model.predictor import Predictor
from treegui.model.tree import Mark
from treegui.output.pictures.cards import BAR_HEIGHT, CORNER_RADIUS, PADDING_ACROSS, PADDING_DOWN, Card, Cards, Wording
from treegui.output.pictures.layout import SLIDE_ROOM, Room, best_layout
from treegui.output.pictures.scorecard import PointCards, side_by_side
from treegui.output.pictures.shading import mixed
from treegui.output.pictures.text import Phrase, TextPainter, wrapped
from treegui.output.pictures.theme import LIGHT, Theme

MARGIN = 12.0
_TOO_FAR_TO_READ = 0.42
_THINNEST_BRANCH, _THICKEST_BRANCH = 1.2, 8.0
_BEND = 8.0
_SHORTEST_BAR = 1.5
_BAR_INK = 0.6
_BADGES = {
    Mark.COLLAPSED: "collapsed",
    Mark.EDITED: "edited",
    Mark.LOCKED: "locked",
    Mark.UNDERSIZED: "under smallest leaf",
    Mark.HAND_BUILT: "built by hand",
}
_BADGE_SCALE = 0.72


class TreePicture:
    """A tree laid out in pixels, with no heading. It holds no Qt fonts, so any thread may make it or paint it."""

    def __init__(
        self,
        model: Predictor,
        sideways: bool | None = None,
        *,
        root: int = 0,
        stops: Mask | None = None,
        room: Room = SLIDE_ROOM,
        wording: Wording | None = None,
        was_sideways: bool | None = None,
    ) -> None:
        """It shows what is under `root`, down to any `stops`, arranged to be as legible as it can be in `room`.

        `sideways` is None to let it choose. `wording` gives a node's `CardWords`, in place of `card_words`.
        `was_sideways` is the direction that the reader last saw, which is not given up lightly.
        """
        self.model, self.tree, self.root = model, model.outline, root
        self.cards = PointCards(model) if model.is_scorecard else Cards(model, wording)
        stops = self.tree.is_leaf if stops is None else stops
        is_under_root = self.tree.under(root)
        self.nodes = np.flatnonzero(is_under_root & self.tree.visible(stops & is_under_root))
        shape = self.tree.subtree(root).pruned(stops[is_under_root]) if root else self.tree.pruned(stops)
        within_margins = (max(room[0] - 2 * MARGIN, 1), max(room[1] - 2 * MARGIN, 1))
        if isinstance(self.cards, PointCards) and not root:
            layout = side_by_side(self.cards, within_margins, sideways, was_sideways)
        else:
            layout = best_layout(
                self.cards, self.nodes, shape, within_margins, sideways=sideways, was_sideways=was_sideways
            )
        # Whether a branch is drawn into each node. A scorecard's trees stand apart.
        self.has_branch = is_under_root & (self.tree.depth > max(self.tree.depth[root], int(model.is_scorecard)))
        self.sideways, self.level_gap = layout.sideways, layout.level_gap
        self.size = QSizeF(*(layout.size + 2 * MARGIN).tolist())
        # These have a row for each of the tree's nodes, which is NaN for those that are not shown.
        self.corners, self.sizes = np.full((2, len(self.tree), 2), np.nan)
        self._line_widths = np.full(len(self.tree), np.nan)
        self.corners[self.nodes], self.sizes[self.nodes] = layout.corners + MARGIN, layout.sizes
        self._line_widths[self.nodes] = layout.line_widths
        self.exits = self.corners + self.sizes * ((1, 0.5) if self.sideways else (0.5, 1))
        self.entries = self.corners + self.sizes * ((0, 0.5) if self.sideways else (0.5, 0))
        # A node is drawn with the branch into it, so its bounds take in both.
        self._low = np.fmin(self.corners, self.exits[self.tree.parent]) - MARGIN
        self._high = np.fmax(self.corners + self.sizes, self.exits[self.tree.parent]) + MARGIN
        self._cards: dict[int, Card] = {}
        self._branches: dict[int, QPainterPath] = {}

    # Where things are

    def shows(self, node: int) -> bool:
        return not np.isnan(self.corners[node, 0])

    def box(self, node: int) -> QRectF:
        return QRectF(*self.corners[node].tolist(), *self.sizes[node].tolist())

    def node_at(self, point: QPointF) -> int | None:
        offset = (point.x(), point.y()) - self.corners
        found = np.flatnonzero(((offset >= 0) & (offset <= self.sizes)).all(axis=1))
        return int(found[0]) if len(found) else None

    def within(self, area: QRectF) -> Integers:
        low, high = self._low[self.nodes], self._high[self.nodes]
        across = (low[:, 0] < area.right()) & (high[:, 0] > area.left())
        return self.nodes[across & (low[:, 1] < area.bottom()) & (high[:, 1] > area.top())]

    def is_readable(self, scale: float) -> bool:
        return scale >= _TOO_FAR_TO_READ

    def card(self, node: int) -> Card:
        if node not in self._cards:
            self._cards[node] = self.cards.card(node, float(self._line_widths[node]))
        return self._cards[node]

    def text_scale(self, node: int) -> float:
        """Below 1 only in a tree so large that its cards are all one size, where text shrinks rather than be cut."""
        card, (width, height) = self.card(node), self.sizes[node].tolist()
        return min(1.0, width / card.width, height / card.height)

    @cached_property
    def _longest_bar(self) -> float:
        return float(np.nanmin(self.sizes[self.tree.is_leaf, 0])) - 2 * PADDING_ACROSS

    def bar(self, leaf: int) -> QRectF:
        box = self.box(leaf)
        length = max(self._longest_bar * self.cards.bar_share(leaf), _SHORTEST_BAR)
        return QRectF(box.left() + PADDING_ACROSS, box.bottom() - PADDING_DOWN - BAR_HEIGHT, length, BAR_HEIGHT)

    def branch_width(self, node: int) -> float:
        share = self.tree["weight"][node] / (self.tree["weight"][self.root] or 1)
        return float(_THINNEST_BRANCH + (_THICKEST_BRANCH - _THINNEST_BRANCH) * share)

    # Colours

    def fill(self, node: int, theme: Theme) -> QColor:
        return self.cards.shading.shade(node).on(theme) if self.tree.is_leaf[node] else QColor(theme.card)

    def outline(self, node: int, theme: Theme) -> QColor:
        if self.tree.is_leaf[node]:
            return mixed(self.cards.shading.shade(node).colour, theme.card, 0.75)
        return QColor(theme.line)

    def bar_colour(self, leaf: int, theme: Theme) -> QColor:
        return mixed(theme.ink, self.fill(leaf, theme).name(), _BAR_INK)

    # Painting

    def paint(self, painter: QPainter) -> None:
        """All of it, as for a file: on white, and without the marks of the user's work."""
        self._paint_branches(painter, self.nodes, LIGHT, path=None)
        text = TextPainter(painter, LIGHT)
        for node in self.nodes.tolist():
            self._paint_card(text, node)

    def paint_view(self, painter: QPainter, area: QRectF, scale: float, theme: Theme, path: Mask) -> None:
        """What is in `area`, in as much detail as can be read at this scale. Branches into `path` stand out."""
        nodes = self.within(area)
        if not self.is_readable(scale):
            self.paint_outline(painter, nodes, scale, theme)
            return
        self._paint_branches(painter, nodes, theme, path)
        text = TextPainter(painter, theme)
        near = area.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
        seen = [node for node in nodes.tolist() if self.box(node).intersects(near)]
        for node in seen:
            self._paint_card(text, node)
        for node in seen:
            self.paint_badge(text, node)

    def _paint_branches(self, painter: QPainter, nodes: Integers, theme: Theme, path: Mask | None) -> None:
        nodes = nodes[self.has_branch[nodes]]
        if path is not None:
            nodes = nodes[np.argsort(path[nodes], kind="stable")]  # Those that stand out go on top.
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for node in nodes.tolist():
            is_lit = path is not None and path[node]
            colour = mixed(theme.accent, theme.ground, 0.7) if is_lit else QColor(theme.line)
            painter.setPen(QPen(colour, self.branch_width(node), c=Qt.PenCapStyle.FlatCap))
            if node not in self._branches:
                self._branches[node] = self._branch(node)
            painter.drawPath(self._branches[node])

    def _branch(self, node: int) -> QPainterPath:
        """Out, across and in, with rounded corners. It crosses just before the node's level."""
        start, end = self.exits[self.tree.parent[node]], self.entries[node]
        along = np.array([1.0, 0.0] if self.sideways else [0.0, 1.0])
        second_turn = end - along * self.level_gap / 2
        first_turn = start * (1 - along) + second_turn * along
        crossing = second_turn - first_turn
        bend = crossing * min(_BEND / max(np.abs(crossing).sum(), 1e-9), 0.5)

        def point(place: Array) -> QPointF:
            return QPointF(*place.tolist())

        branch = QPainterPath(point(start))
        branch.lineTo(point(first_turn - along * _BEND))
        branch.quadTo(point(first_turn), point(first_turn + bend))
        branch.lineTo(point(second_turn - bend))
        branch.quadTo(point(second_turn), point(second_turn + along * _BEND))
        branch.lineTo(point(end))
        return branch

    def _paint_card(self, text: TextPainter, node: int) -> None:
        painter, theme, box = text.painter, text.theme, self.box(node)
        dashes = Qt.PenStyle.DashLine if self.cards.has_few_rows(node) else Qt.PenStyle.SolidLine
        painter.setPen(QPen(self.outline(node, theme), 1, dashes))
        painter.setBrush(self.fill(node, theme))
        painter.drawRoundedRect(box, CORNER_RADIUS, CORNER_RADIUS)
        if self.tree.is_leaf[node]:
            painter.fillRect(self.bar(node), self.bar_colour(node, theme))
        painter.save()
        painter.translate(box.topLeft())
        scale = self.text_scale(node)
        painter.scale(scale, scale)
        text.paint(self.card(node).lines, PADDING_ACROSS, PADDING_DOWN)
        painter.restore()

    def paint_badge(self, text: TextPainter, node: int) -> None:
        marks = Mark(int(self.tree["marks"][node]))
        if self.tree["marks"][0] & Mark.HAND_BUILT:  # Then it is news of no single split.
            marks &= ~Mark.EDITED
        if names := [name for mark, name in _BADGES.items() if mark in marks]:
            badge = Phrase(" · ".join(names), bold=True, pill=text.theme.muted)
            text.painter.save()
            text.painter.translate(self.box(node).topRight())
            text.painter.scale(_BADGE_SCALE, _BADGE_SCALE)
            text.paint(wrapped([badge], badge.width), -badge.width, -MARGIN)
            text.painter.restore()

    @cached_property
    def _shapes(self) -> tuple[Array, Array]:
        boxes = [QRectF(*box) for box in np.hstack([self.corners, self.sizes]).tolist()]
        lines = [QLineF(*ends) for ends in np.hstack([self.exits[self.tree.parent], self.entries]).tolist()]
        for node in np.flatnonzero(~self.has_branch).tolist():
            lines[node] = QLineF()
        return np.fromiter(boxes, object), np.fromiter(lines, object)

    def paint_outline(
        self, painter: QPainter, nodes: Integers, scale: float | tuple[float, float], theme: Theme
    ) -> None:
        """Plain boxes, and only one of those that share a spot on the screen."""
        spots = (self.corners[nodes] * scale / 2).astype(np.int64)
        nodes = nodes[np.unique(spots[:, 0] << 24 | spots[:, 1], return_index=True)[1]]
        boxes, lines = self._shapes
        shading, is_leaf = self.cards.shading, self.tree.is_leaf[nodes]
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
