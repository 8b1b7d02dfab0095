"""A scorecard's picture: a card with its start and its scale, over its small trees side by side."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from treegui.base.arrays import Floats
from treegui.base.words import shortened
from treegui.model.predictor import Predictor
from treegui.model.targets import ClassTarget
from treegui.model.words import scorecard
from treegui.model.words.card_words import CardWords, point_card_words
from treegui.model.words.wording import class_name
from treegui.output.pictures.cards import PADDING_ACROSS, PADDING_DOWN, Card, Cards
from treegui.output.pictures.colours import class_colours
from treegui.output.pictures.layout import Layout, Room, best_of, plain_layouts
from treegui.output.pictures.shading import Shade, Shading
from treegui.output.pictures.text import Phrase, height_of, wrapped

_BETWEEN_TREES, _BETWEEN_PHRASES = 16.0, 8.0
_NARROWEST_START = 560.0
_FAINTEST, _STRONGEST = 0.04, 0.55
_MOST_CLASSES, _LONGEST_NAME = 10, 30
_WARM = class_colours(ClassTarget("", classes=(False, True), outcome=1))[1]  # That of any outcome of interest.


class PointShading(Shading):
    """The more points, the deeper. Among several classes, in the colour of the one that gets most."""

    def __init__(self, model: Predictor) -> None:
        self.model, outline = model, model.outline
        self.colours = class_colours(model.target) if len(model.base) > 1 else [_WARM]
        self.hue = self.decided = outline.value.argmax(axis=1)
        points = outline.value.max(axis=1)
        self.strength = np.clip(_STRONGEST * points / (points[outline.is_leaf].max() or 1), _FAINTEST, _STRONGEST)

    @property
    def keys(self) -> list[tuple[Shade | None, str]]:
        target = self.model.target
        if len(self.colours) > 1:
            names = [shortened(name, _LONGEST_NAME) for name in target.class_names[:_MOST_CLASSES]]
            return [(Shade(colour, _STRONGEST), name) for colour, name in zip(self.colours, names, strict=False)]
        subject = shortened(class_name(target, target.outcome) if target.classes else target.title, _LONGEST_NAME)
        return [(Shade(_WARM, _FAINTEST), "No points"), (Shade(_WARM, _STRONGEST), f"Most points toward {subject}")]


class PointCards(Cards):
    def __init__(self, model: Predictor) -> None:
        self.model, self.tree = model, model.outline
        self.words = cache(partial(point_card_words, model))
        self.shading = PointShading(model)

    def card(self, node: int, line_width: float) -> Card:
        return super().card(node, line_width) if node else self._start(line_width)

    def _start(self, line_width: float) -> Card:
        sentences = [Phrase(sentence, gap=_BETWEEN_PHRASES) for sentence in scorecard.scale_sentences(self.model)]
        lines = wrapped([Phrase(f"{scorecard.start_text(self.model)}.", bold=True), *sentences], line_width)
        if marks := scorecard.scale_marks(self.model):
            scale = [Phrase(mark, gap=2 * _BETWEEN_PHRASES) for mark in marks]
            lines += wrapped([Phrase("Total and chance:", muted=True), *scale], line_width)
        return Card(tuple(lines), line_width + 2 * PADDING_ACROSS, height_of(lines) + 2 * PADDING_DOWN)

    def _as_a_rule(self, condition: list[Phrase], figures: list[Phrase]) -> list[Phrase]:
        return [*condition, Phrase("→"), *figures]

    def _figures(self, node: int, words: CardWords) -> list[Phrase]:
        if not self.tree.is_leaf[node]:
            return [Phrase(words.rows, muted=True, gap=_BETWEEN_PHRASES)]
        points = scorecard.points_phrases(self.model, self.tree.value[node])
        phrases = [Phrase(text, bold=True, gap=_BETWEEN_PHRASES) for text in points]
        return [*phrases, Phrase(f"({words.rows})", muted=True)]  # Bare, they would run into the points.


def side_by_side(cards: PointCards, room: Room, sideways: bool | None, was_sideways: bool | None) -> Layout:
    """Trees that run top-down stand in rows, and those that run left to right, in columns. Each keeps its order."""
    outline = cards.tree
    nodes_of = [np.flatnonzero(outline.under(top)) for top in outline.children(0)]
    by_tree = [plain_layouts(cards, nodes, outline.subtree(nodes[0]), sideways) for nodes in nodes_of]
    layouts = []
    for alike in zip(*by_tree, strict=True):
        sizes = np.array([layout.size for layout in alike]) + _BETWEEN_TREES
        across = int(alike[0].sideways)
        ends = np.append(0, np.cumsum(sizes[:, across]))
        lengths = np.unique(ends[:, None] - ends)  # Every run of neighbours may be the longest line.
        packings = [_in_lines(sizes, across, longest) for longest in lengths[lengths >= sizes[:, across].max() - 1]]
        offsets = max(packings, key=lambda offsets: (room / (offsets + sizes).max(axis=0)).min())

        width = max((offsets + sizes)[:, 0].max() - _BETWEEN_TREES, _NARROWEST_START) - 2 * PADDING_ACROSS
        start = cards.card(0, width)
        corners, card_sizes = np.zeros((2, len(outline), 2))
        line_widths = np.full(len(outline), width)
        card_sizes[0] = start.width, start.height
        for nodes, layout, offset in zip(nodes_of, alike, offsets, strict=True):
            corners[nodes] = layout.corners + offset + (0, start.height + _BETWEEN_TREES)
            card_sizes[nodes], line_widths[nodes] = layout.sizes, layout.line_widths
        layouts.append(replace(alike[0], corners=corners, sizes=card_sizes, line_widths=line_widths))
    return best_of(layouts, room, was_sideways)


def _in_lines(sizes: Floats, across: int, longest: float) -> Floats:
    """The corners of boxes that follow each other along one axis, on lines no longer than `longest`."""
    corners, position, line_start, line_end = np.zeros(sizes.shape), 0.0, 0.0, 0.0
    for corner, size in zip(corners, sizes, strict=True):
        if position + size[across] > longest + 1:
            position, line_start = 0.0, line_end
        corner[across], corner[1 - across] = position, line_start
        position += size[across]
        line_end = max(line_end, line_start + size[1 - across])
    return corners
