"""A tree laid out in its room. It gives the drawing that the screen, the pictures, the slides and the web page show."""

from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from treegui.base.arrays import Integers, Mask
from treegui.base.words import one_line
from treegui.model.predictor import Predictor
from treegui.model.words.card_words import few_rows, has_few_rows
from treegui.model.words.wording import decision_note
from treegui.output.pictures.cards import (
    BAR_HEIGHT,
    CORNER_RADIUS,
    PADDING_ACROSS,
    PADDING_DOWN,
    Card,
    Cards,
    CardWording,
)
from treegui.output.pictures.drawing import Box, Connector, NodeDrawing, Text
from treegui.output.pictures.layout import CHART_GAP, MOST_TO_MEASURE, SLIDE_ROOM, Room, top_down
from treegui.output.pictures.painter import paint_nodes
from treegui.output.pictures.rows import HEADING_HEIGHT, bars_heading, left_to_right
from treegui.output.pictures.shading import mixed
from treegui.output.pictures.text import Line, Phrase, height_of
from treegui.output.pictures.theme import LIGHT, Theme

# Lengths are in pixels.
MARGIN = 12.0
_THINNEST_BRANCH, _THICKEST_BRANCH = 1.2, 4.5  # For no rows, and for all.
_SHORTEST_BAR, _DOT = 2.0, 8.5  # A rate of 0 still shows. The dot is a little taller than its bar.
_BAR_STRENGTH = 0.85  # A little paler than the pure colour, so that the dot stands out on it.
_BETWEEN_KEYS = 14.0
_FAR_FROM_ZERO = 5  # Times the spread of the bars' ends. From zero, such bars would all look alike.


class TreePicture:
    """In pixels, with no heading. It holds no Qt fonts, so any thread may make it or paint it."""

    margin = MARGIN  # Empty, on every side.

    def __init__(
        self,
        model: Predictor,
        sideways: bool | None = None,
        *,
        root: int = 0,
        stops: Mask | None = None,
        room: Room = SLIDE_ROOM,
        wording: CardWording | None = None,
    ) -> None:
        """It shows what is under `root`, down to any `stops`, arranged to be as legible as it can be in `room`.

        It runs left to right unless `sideways` is False. `wording` gives a node's words, in place of `card_words`.
        """
        room = (max(room[0] - 2 * MARGIN, 1), max(room[1] - 2 * MARGIN, 1))
        self.cards = Cards(model, sideways is not False, wording, root)
        self.model, self.tree, self.root, self.sideways = model, model.tree, root, self.cards.sideways
        stops = self.tree.is_leaf if stops is None else stops
        is_under_root = self.tree.under(root)
        self.nodes = np.flatnonzero(is_under_root & self.tree.visible(stops & is_under_root))
        shape = self.tree.subtree(root).pruned(stops[is_under_root]) if root else self.tree.pruned(stops)
        layout = self.layout = (left_to_right if self.sideways else top_down)(self.cards, self.nodes, shape, room)
        self.size = QSizeF(*(layout.size + 2 * MARGIN).tolist())
        # These have a row for each of the tree's nodes, which is NaN for those that are not shown.
        self.corners, self.sizes = np.full((2, len(self.tree), 2), np.nan)
        self._line_widths = np.full(len(self.tree), np.nan)
        self.corners[self.nodes], self.sizes[self.nodes] = layout.corners + MARGIN, layout.sizes
        self._line_widths[self.nodes] = layout.line_widths
        self.exits = self.corners + self.sizes * ((1, 0.5) if self.sideways else (0.5, 1))
        self.entries = self.corners + self.sizes * ((0, 0.5) if self.sideways else (0.5, 0))
        self._ends = self.corners + self.sizes  # Of the card, and of what stands beside it.
        if self.sideways:
            self._ends[self.tree.is_leaf, 0] += CHART_GAP + layout.figure_width + layout.bar_length
        self._drawn: dict[tuple[int, Theme], NodeDrawing] = {}

    # Where things are

    @cached_property
    def reading_order(self) -> Integers:
        """Each of the tree's nodes, then all that is below it, with branches in the order in which they are drawn."""
        return np.lexsort((self.tree.depth, self.cards.places))

    def shows(self, node: int) -> bool:
        return not np.isnan(self.corners[node, 0])

    def box(self, node: int) -> QRectF:
        return QRectF(*self.corners[node].tolist(), *self.sizes[node].tolist())

    def node_at(self, point: QPointF) -> int | None:
        """A leaf's bar counts as part of it."""
        place = (point.x(), point.y())
        found = np.flatnonzero(((self.corners <= place) & (place <= self._ends)).all(axis=1))
        return int(found[0]) if len(found) else None

    def within(self, area: QRectF) -> Integers:
        """The nodes of which any part is there, the branch into them included."""
        starts = self.exits[self.tree.parent[self.nodes]]
        low, high = np.fmin(self.corners[self.nodes], starts) - MARGIN, np.fmax(self._ends[self.nodes], starts) + MARGIN
        return self.nodes[((low < (area.right(), area.bottom())) & (high > (area.left(), area.top()))).all(axis=1)]

    def card(self, node: int) -> Card:
        return self.cards.card(node, float(self._line_widths[node]))

    # The drawing

    def drawings(self, theme: Theme = LIGHT) -> list[NodeDrawing]:
        """Parents come before their children."""
        return [self.node_drawing(node, theme) for node in self.nodes.tolist()]

    def paint(self, painter: QPainter) -> None:
        """All of it, as for a file."""
        paint_nodes(painter, self.drawings(), self.heading, LIGHT)

    @property
    def legend(self) -> list[Phrase]:
        """The key to its shading and its stripes, and how the model decides."""
        has_stripes = (self.tree["rows"][self.tree.is_leaf] < few_rows(self.tree)).any()
        notes = ["Striped bars have few rows." if has_stripes else "", one_line(decision_note(self.model.target))]
        entries = [*self.cards.shading.keys, *((None, note) for note in notes if note)]
        return [Phrase(text, muted=True, swatch=shade, gap=_BETWEEN_KEYS) for shade, text in entries]

    @cached_property
    def heading(self) -> Text | None:
        """Above the bars."""
        if not self.layout.is_lined_up:
            return None
        left = float(self.exits[self.nodes, 0].max()) + CHART_GAP
        top = max(float(self.corners[self.nodes, 1].min()) - HEADING_HEIGHT, 0.0)
        return Text(left, top, (Line.of([Phrase(bars_heading(self.cards, self.nodes), muted=True)]),))

    def node_drawing(self, node: int, theme: Theme) -> NodeDrawing:
        if (node, theme) not in self._drawn:
            self._drawn[node, theme] = self._draw(node, theme)
        return self._drawn[node, theme]

    def _draw(self, node: int, theme: Theme) -> NodeDrawing:
        (left, top), (width, height), card = self.corners[node].tolist(), self.sizes[node].tolist(), self.card(node)
        shade, is_leaf = self.cards.shading.shade(node), bool(self.tree.is_leaf[node])
        is_doubtful = is_leaf and has_few_rows(self.tree, node)
        outline = theme.muted if is_doubtful else mixed(shade.colour, theme.line, shade.strength).name()
        scale = min(1.0, width / card.width, height / card.height)  # Text shrinks rather than be cut.
        text_top = (height - height_of(card.lines) * scale) / 2 if self.sideways else PADDING_DOWN
        figure, bar = self._beside(node) if self.sideways else (None, self._bar_on_card(node))
        return NodeDrawing(
            node=node,
            parent=node if node == self.root else int(self.tree.parent[node]),
            description=self.cards.words(node).text,
            connector=self._connector(node, theme) if node != self.root else None,
            card=Box(left, top, width, height, CORNER_RADIUS, shade.on(theme).name(), outline, is_dashed=is_doubtful),
            text=Text(left + PADDING_ACROSS, top + text_top, card.lines, scale),
            figure=figure if is_leaf else None,
            marks=self._marks(node, bar, theme) if is_leaf and self.tree["rows"][node] else (),
        )

    def _connector(self, node: int, theme: Theme) -> Connector:
        """It crosses just before the node's level, and is the thicker the more rows take it."""
        (start_x, start_y), (x, y) = self.exits[self.tree.parent[node]].tolist(), self.entries[node].tolist()
        gap = self.layout.level_gap / 2
        turns = ((x - gap, start_y), (x - gap, y)) if self.sideways else ((start_x, y - gap), (x, y - gap))
        share = float(self.tree["weight"][node] / (self.tree["weight"][self.root] or 1))
        width = _THINNEST_BRANCH + (_THICKEST_BRANCH - _THINNEST_BRANCH) * share
        return Connector(((start_x, start_y), *turns, (x, y)), width, mixed(theme.muted, theme.line, 0.2).name())

    def _beside(self, leaf: int) -> tuple[Text, QRectF]:
        """Its figure, and the room for its bar."""
        line, layout = Line.of(self.cards.figure(leaf)), self.layout
        left, middle = self.exits[leaf, 0].item() + CHART_GAP, self.exits[leaf, 1].item()
        if layout.figure_width:
            top, bar_top = middle - line.height / 2, middle - BAR_HEIGHT / 2
        else:
            top = middle - (line.height + BAR_HEIGHT) / 2 - 1
            bar_top = top + line.height - 0.5
        return Text(left, top, (line,)), QRectF(left + layout.figure_width, bar_top, layout.bar_length, BAR_HEIGHT)

    def _bar_on_card(self, leaf: int) -> QRectF:
        box = self.box(leaf)
        top = box.bottom() - PADDING_ACROSS - BAR_HEIGHT + 2
        return QRectF(box.left() + PADDING_ACROSS, top, self._narrowest_leaf - 2 * PADDING_ACROSS, BAR_HEIGHT - 2)

    @cached_property
    def _narrowest_leaf(self) -> float:
        return float(self.sizes[self.nodes[self.tree.is_leaf[self.nodes]], 0].min(initial=self.size.width()))

    @cached_property
    def _bar_scale(self) -> tuple[float, float, float]:
        """The values at the left end, at the bars' start, and at the right end. All bars share them."""
        leaves = self.nodes[self.tree.is_leaf[self.nodes]].tolist() if len(self.nodes) <= MOST_TO_MEASURE else []
        tested = [value for leaf in leaves if (value := self.cards.words(leaf).test_value) is not None]
        ends = [*self.cards.bar_ends, *tested]
        low, high = min(ends), max(ends)
        if len(self.tree) > 1 and low > _FAR_FROM_ZERO * (high - low) > 0:
            return low, self.cards.shading.span.usual, high
        return min(low, 0.0), 0.0, max(high, 0.0)

    def _marks(self, leaf: int, room: QRectF, theme: Theme) -> tuple[Box, ...]:
        low, start, high = self._bar_scale

        def place(value: float) -> float:
            return room.left() + (room.width() - _DOT / 2) * (value - low) / ((high - low) or 1)

        marks: list[Box] = []
        total, is_hatched = 0.0, has_few_rows(self.tree, leaf)
        for value, colour in self.cards.bar_parts(leaf):
            total += value
            left, right = sorted((place(start), place(total)))
            width = right - left if marks else max(right - left, _SHORTEST_BAR)
            fill = mixed(colour, theme.ground, _BAR_STRENGTH).name()
            outline = fill if is_hatched else None
            marks.append(Box(left, room.top(), width, room.height(), 1.5, fill, outline, is_hatched=is_hatched))
            start = total
        tested = self.cards.test_mark(leaf)
        if tested is not None and low <= tested <= high:
            left, top = place(tested) - _DOT / 2, room.center().y() - _DOT / 2
            marks.append(Box(left, top, _DOT, _DOT, _DOT / 2, theme.ink, theme.ground))
        return tuple(marks)
