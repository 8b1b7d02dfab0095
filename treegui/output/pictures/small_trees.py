"""A scorecard's picture: a card with its start and its scale, over its small trees."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.words import shortened
from treegui.model.predictor import Predictor
from treegui.model.words import scorecard
from treegui.model.words.card_words import point_card_words
from treegui.output.pictures.cards import PADDING_ACROSS, Card, Cards, card_of
from treegui.output.pictures.layout import Layout, Room, top_down_layouts
from treegui.output.pictures.rows import left_to_right
from treegui.output.pictures.shading import Shade, Shading
from treegui.output.pictures.text import Phrase
from treegui.present.blocks import ABOVE, class_colours

_BETWEEN_TREES, _BETWEEN_PHRASES = 16.0, 8.0
_NARROWEST_START = 560.0
_STRONGEST = 0.5
_LARGE_ENOUGH = 0.8  # A scale at which text is about 10 pixels high.
_MOST_CLASSES, _LONGEST_NAME = 10, 30


class PointShading(Shading):
    """The more points, the deeper. Among several classes, in the colour of the one that gets most."""

    def __init__(self, model: Predictor) -> None:
        self.model, self.is_scale, outline = model, True, model.outline
        self.colours = class_colours(model.target) if len(model.base) > 1 else [ABOVE]
        self.hue = outline.value.argmax(axis=1)
        points = np.where(outline.is_leaf, outline.value.max(axis=1), 0)
        self.strength = np.maximum(_STRONGEST * points / (points.max() or 1), 0)

    @property
    def keys(self) -> list[tuple[Shade | None, str]]:
        target = self.model.target
        if len(self.colours) > 1:
            names = [shortened(name, _LONGEST_NAME) for name in target.class_names[:_MOST_CLASSES]]
            return [(Shade(colour, _STRONGEST), name) for colour, name in zip(self.colours, names, strict=False)]
        subject = shortened(target.words.subject, _LONGEST_NAME)
        return [(Shade(ABOVE, 0), "No points"), (Shade(ABOVE, _STRONGEST), f"Most points toward {subject}")]


class PointCards(Cards):
    heading = "Points"

    def __init__(self, model: Predictor, sideways: bool, root: int) -> None:
        super().__init__(model, sideways, partial(point_card_words, model), root)

    @cached_property
    def places(self) -> Integers:
        """In the order of the table of points."""
        return self.tree.leaf_number

    def _shading(self) -> Shading:
        return PointShading(self.model)

    def _number(self, node: int) -> tuple[Phrase, ...]:
        return ()

    def card(self, node: int, line_width: float) -> Card:
        if node:
            return super().card(node, line_width)
        sentences = [Phrase(sentence, gap=_BETWEEN_PHRASES) for sentence in scorecard.scale_sentences(self.model)]
        paragraphs = [(Phrase(f"{scorecard.start_text(self.model)}.", bold=True), *sentences)]
        if marks := [Phrase(mark, gap=2 * _BETWEEN_PHRASES) for mark in [scorecard.scale_marks(self.model)] if mark]:
            paragraphs.append((*marks,))
        return replace(card_of(tuple(paragraphs), line_width), width=line_width + 2 * PADDING_ACROSS)

    def description(self, node: int) -> str:
        return self.words(node).text

    searched_text = description

    def bar_parts(self, leaf: int) -> list[tuple[float, str]]:
        return [(float(self.tree.value[leaf].max()), self.shading.shade(leaf).colour)]

    @property
    def bar_ends(self) -> tuple[float, float]:
        points = self.tree.value[self.tree.is_leaf].max(axis=1)
        return min(float(points.min()), 0.0), float(points.max())

    def layout(self, room: Room) -> Layout:
        """Left to right the trees stand one under another, so that all their bars are in line."""
        start_height = self.card(0, room[0] - 2 * PADDING_ACROSS).height + _BETWEEN_TREES
        below = (room[0], max(room[1] - start_height, 1.0))
        nodes = np.arange(len(self.tree))
        trees = left_to_right(self, nodes, self.tree, below, hides_root=True) if self.sideways else self._packed(below)
        line_width = max(float(trees.size[0]), _NARROWEST_START) - 2 * PADDING_ACROSS
        start = self.card(0, line_width)
        corners = np.add(trees.corners, (0, start.height + _BETWEEN_TREES))
        sizes, line_widths = trees.sizes.copy(), trees.line_widths.copy()
        corners[0], sizes[0], line_widths[0] = (0, 0), (start.width, start.height), line_width
        return replace(trees, corners=corners, sizes=sizes, line_widths=line_widths, has_banner=True)

    def _packed(self, room: Room) -> Layout:
        """Trees that run top-down stand in rows, in their own order."""
        outline = self.tree
        nodes_of = [np.flatnonzero(outline.under(top)) for top in outline.children(0)]
        layouts = []
        for alike in zip(
            *(top_down_layouts(self, nodes, outline.subtree(nodes[0])) for nodes in nodes_of), strict=False
        ):
            sizes = np.array([layout.size for layout in alike]) + _BETWEEN_TREES
            ends = np.append(0, np.cumsum(sizes[:, 0]))
            lengths = np.unique(ends[:, None] - ends)  # Every run of neighbours may be the longest row.
            packings = [_in_rows(sizes, longest) for longest in lengths[lengths >= sizes[:, 0].max() - 1]]
            offsets = max(packings, key=lambda offsets: (room / (offsets + sizes).max(axis=0)).min())
            corners, card_sizes = np.zeros((2, len(outline), 2))
            line_widths = np.zeros(len(outline))
            for nodes, layout, offset in zip(nodes_of, alike, offsets, strict=True):
                corners[nodes], card_sizes[nodes] = layout.corners + offset, layout.sizes
                line_widths[nodes] = layout.line_widths
            layouts.append(replace(alike[0], corners=corners, sizes=card_sizes, line_widths=line_widths))
        return max(layouts, key=lambda layout: min(layout.scale_in(room), 1.0))


def scorecard_cards(model: Predictor, sideways: bool | None, room: Room, root: int) -> PointCards:
    """Unless the user chose, its trees stand side by side where one under another they would be too small to read."""
    if sideways is not None:
        return PointCards(model, sideways, root)
    both = [PointCards(model, sideways=True, root=root), PointCards(model, sideways=False, root=root)]
    return max(both, key=lambda cards: min(cards.layout(room).scale_in(room), _LARGE_ENOUGH))


def _in_rows(sizes: Floats, longest: float) -> Floats:
    """The corners of boxes that follow each other in rows no longer than `longest`."""
    corners, left, top, bottom = np.zeros(sizes.shape), 0.0, 0.0, 0.0
    for corner, (width, height) in zip(corners, sizes, strict=True):
        if left + width > longest + 1:
            left, top = 0.0, bottom
        corner[:] = left, top
        left, bottom = left + width, max(bottom, top + height)
    return corners
