"""The layout from left to right, in which each leaf has a row that ends in its figure and its bar.

An inner card stands within the rows of its own leaves, its *band*. The more leaves it has, the taller and so the
narrower it can be at no cost.
"""

import math
from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.base.words import shortened
from treegui.model.tree import Tree
from treegui.output.pictures.cards import Cards
from treegui.output.pictures.layout import (
    CHART_GAP,
    LARGEST_SCALE,
    LEVEL_GAP,
    MOST_TO_MEASURE,
    MOST_TO_SEARCH,
    UNMEASURED_CARD,
    UNMEASURED_LINE,
    Layout,
    Room,
)
from treegui.output.pictures.text import Line, Phrase

SMALLEST_SCALE = 0.7  # Text is then over 8 pixels high. A tree that would be smaller is laid out to be scrolled.
SCROLLED_SCALE = 0.9  # That of a tree which is scrolled.

# These lengths are in pixels.
_AMPLE_ROOM = (1250.0, 700.0)  # For 16 leaves. Any more goes to larger text.
HEADING_HEIGHT = 20.0
_ROW_GAP, _AFTER_FIGURES = 3.0, 6.0
_ONE_LINE_ROW, _TWO_LINE_ROW = 25.0, 30.0  # A leaf's figure stands before its bar, or above it.
_HIGHEST_ROW = 48.0  # Leaves that stand further apart are hard to compare.
_SHORTEST_BAR, _LONGEST_BAR = 110.0, 240.0  # Shorter bars all look alike, and longer ones take room from the words.
# The widths at which a card's text is wrapped, to find its shapes. Each further one makes the layout slower.
_LINE_WIDTHS = (520.0, 330.0, 230.0, 175.0, 145.0, 122.0, 104.0, 88.0, 72.0)
_WIDEST_INNER_CARD, _TALLEST_INNER_CARD = 190.0, 140.0  # A larger one would draw the eye from the leaves.
_UNMEASURED_BAR = 150.0
_LONGEST_HEADING = 41  # Characters. A longer one would be wider than the bars under it.


@dataclass(frozen=True)
class _Shape:
    width: float
    height: float
    line_width: float


def _shapes(cards: Cards, node: int, line_widths: tuple[float, ...]) -> list[_Shape]:
    """The different ways to wrap a card, widest first."""
    shapes: list[_Shape] = []
    longest_line = math.inf
    for line_width in line_widths:
        if line_width < longest_line:
            card = cards.card(node, line_width)
            longest_line = max(line.width for line in card.lines)
            if not shapes or card.width < shapes[-1].width:
                shapes.append(_Shape(card.width, card.height, line_width))
    return shapes


def bars_heading(cards: Cards, nodes: Integers) -> str:
    is_tested = any(cards.words(node).test_value is not None for node in nodes.tolist())
    name = shortened(cards.model.target.words.card_heading, _LONGEST_HEADING)
    return f"{name}  ● test rows" if is_tested else name


def left_to_right(cards: Cards, nodes: Integers, tree: Tree, room: Room) -> Layout:
    """`nodes` are those to show, and `tree` is the tree that they form."""
    places = cards.places[nodes]
    if len(nodes) > MOST_TO_MEASURE:
        return _unmeasured(tree, places)
    enlargement = min(max(float(np.min(np.divide(room, _AMPLE_ROOM))), 1.0), LARGEST_SCALE)
    room = (room[0] / enlargement, room[1] / enlargement)
    is_searched = len(nodes) <= MOST_TO_SEARCH
    shapes = [_shapes(cards, node, _LINE_WIDTHS if is_searched else _LINE_WIDTHS[1::3]) for node in nodes.tolist()]
    figures = max(Line.of(cards.figure(leaf)).width for leaf in nodes[tree.is_leaf].tolist())
    heading = Phrase(bars_heading(cards, nodes)).width
    two_lines = _Rows(tree, places, shapes, _TWO_LINE_ROW, 0.0, max(_SHORTEST_BAR, figures, heading))
    one_line = _Rows(
        tree, places, shapes, _ONE_LINE_ROW, figures + _AFTER_FIGURES, max(_SHORTEST_BAR, heading - figures)
    )
    if not is_searched:
        return two_lines.laid_out(two_lines.free_choices(), (room[0] / SCROLLED_SCALE, 0.0))
    scale, choices, rows = max(((*rows.best_for(room), rows) for rows in (two_lines, one_line)), key=lambda it: it[0])
    if scale >= SMALLEST_SCALE:
        return rows.laid_out(choices, (room[0] / scale, room[1] / scale))
    scale, choices = two_lines.best_for((room[0] / SCROLLED_SCALE, math.inf))
    if scale < 1:  # Its deepest branch cannot fit the width, but the others may.
        choices = [len(ways) - 1 for ways in shapes]
    return two_lines.laid_out(choices, (room[0] / SCROLLED_SCALE, 0.0))


class _Rows:
    """A tree with one form of row. A *choice* is a place among a node's shapes."""

    def __init__(
        self,
        tree: Tree,
        places: Integers,
        shapes: list[list[_Shape]],
        pitch: float,
        figure_width: float,
        bar_length: float,
    ) -> None:
        """Siblings stand in the order of their `places`. `pitch` is the least height of a row."""
        self.tree, self.shapes, self.pitch = tree, shapes, pitch
        self.figure_width, self.bar_length = figure_width, bar_length
        self.chart_width = CHART_GAP + figure_width + bar_length
        self.children = [sorted(tree.children(node), key=places.item) for node in range(len(tree))]
        self.inner = np.flatnonzero(~tree.is_leaf).tolist()

    def _chosen(self, choices: list[int]) -> list[_Shape]:
        return [shapes[choice] for shapes, choice in zip(self.shapes, choices, strict=True)]

    def _bands(self, chosen: list[_Shape], pitch: float) -> list[float]:
        bands = [max(shape.height + _ROW_GAP, pitch) for shape in chosen]
        for node in reversed(self.inner):
            bands[node] = max(bands[node], sum(bands[child] for child in self.children[node]))
        return bands

    def _widths(self, chosen: list[_Shape]) -> list[float]:
        """From each card's left edge to the right edge of its furthest leaf."""
        widths = [shape.width for shape in chosen]
        for node in reversed(self.inner):
            widths[node] += LEVEL_GAP + max(widths[child] for child in self.children[node])
        return widths

    def free_choices(self) -> list[int]:
        """Each card's narrowest shape that makes the tree no taller."""
        heights = np.minimum(self.tree.leaves_below * self.pitch - _ROW_GAP, _TALLEST_INNER_CARD).tolist()
        return [
            max(place for place, shape in enumerate(shapes) if shape.height <= max(height, shapes[0].height))
            for shapes, height in zip(self.shapes, heights, strict=True)
        ]

    def best_for(self, room: Room) -> tuple[float, list[int]]:
        """The largest scale, up to 1, and its choices.

        While the width holds the scale down, a card on the widest way through the tree is narrowed: that which saves
        most width for the height that it adds.
        """
        choices = self.free_choices()
        best = (0.0, choices)
        while True:
            chosen = self._chosen(choices)
            widths, bands = self._widths(chosen), self._bands(chosen, self.pitch)
            across, down = room[0] / (widths[0] + self.chart_width), room[1] / (bands[0] + HEADING_HEIGHT)
            if min(across, down, 1.0) > best[0]:
                best = (min(across, down, 1.0), choices.copy())
            way = [0]
            while children := self.children[way[-1]]:
                way.append(max(children, key=widths.__getitem__))
            steps = [
                (max(shape.height + _ROW_GAP - bands[node], 1.0) / (chosen[node].width - shape.width), node, place)
                for node in way
                for place, shape in enumerate(self.shapes[node])
                if place > choices[node]
            ]
            if across >= min(down, 1.0) or not steps:
                return best
            _, node, choices[node] = min(steps)

    def laid_out(self, choices: list[int], room: Room) -> Layout:
        """Spare width goes to longer lines and then to the bars, and spare height to the rows.

        A room of no height is that of a tree to be scrolled.
        """
        tree, width = self.tree, room[0] - self.chart_width
        needed = self._widths(self._chosen(choices))[0]
        # In a tree that is wider than its room, a leaf's words and its bar could then not be seen at once.
        is_lined_up = (needed + self.chart_width) * SMALLEST_SCALE <= room[0] * SCROLLED_SCALE
        chosen, lefts = self._widened(choices, max(width, needed) if is_lined_up else width)
        sizes = np.array([(shape.width, shape.height) for shape in chosen])
        right = float((lefts + sizes[:, 0]).max())
        spare = max(width - right, 0.0)
        longer_bars = min(spare / 2, max(_LONGEST_BAR - self.bar_length, 0.0))
        right += min(spare - longer_bars, _SHORTEST_BAR)
        if is_lined_up:
            sizes[tree.is_leaf, 0] = right - lefts[tree.is_leaf]
        pitches = np.arange(_HIGHEST_ROW, self.pitch, -1.0).tolist() if room[1] else []
        pitch = next((it for it in pitches if self._bands(chosen, it)[0] + HEADING_HEIGHT <= room[1]), self.pitch)
        sizes[tree.is_leaf, 1] = np.maximum(sizes[tree.is_leaf, 1], pitch - max(_ROW_GAP, pitch / 7))
        tops = HEADING_HEIGHT + self._middles(chosen, pitch, is_scrolled=not room[1]) - sizes[:, 1] / 2
        line_widths = np.array([shape.line_width for shape in chosen])
        bar_length = self.bar_length + longer_bars
        return Layout(
            LEVEL_GAP, np.column_stack([lefts, tops]), sizes, line_widths, self.figure_width, bar_length, is_lined_up
        )

    def _widened(self, choices: list[int], width: float) -> tuple[list[_Shape], Floats]:
        """Each card's shape and left edge. The cards on the way to a leaf share the width that is spare there."""
        tree, chosen = self.tree, self._chosen(choices)
        needed, levels, lefts = self._widths(chosen), [1] * len(tree), np.zeros(len(tree))
        for node in reversed(self.inner):
            levels[node] += max(levels[child] for child in self.children[node])
        for node, parent in enumerate(tree.parent.tolist()):
            lefts[node] = lefts[parent] + chosen[parent].width + LEVEL_GAP if node else 0.0
            least = chosen[node].width
            widest = least + max(width - lefts[node] - needed[node], 0.0)
            if self.children[node]:  # Few cards use their whole share, so each may take two.
                widest = min(least + 2 * (widest - least) / levels[node], max(_WIDEST_INNER_CARD, least))
            allowed = [shape for shape in self.shapes[node] if shape.width <= widest + 1e-6]
            chosen[node] = min(allowed, key=lambda shape: (shape.height, shape.width))
        return chosen, lefts

    def _middles(self, chosen: list[_Shape], pitch: float, is_scrolled: bool) -> Floats:
        """A card stands between its first and last child, as far as its band allows.

        In a tree that is scrolled it stands beside its first, since from between them neither might be in sight.
        """
        bands, tops = np.array(self._bands(chosen, pitch)), np.zeros(len(chosen))
        for node in self.inner:
            below = bands[self.children[node]]
            tops[self.children[node]] = tops[node] + (bands[node] - below.sum()) / 2 + np.cumsum(below) - below
        middles = tops + bands / 2
        for node in reversed(self.inner):
            between = (middles[self.children[node][0]] + middles[self.children[node][0 if is_scrolled else -1]]) / 2
            reach = (chosen[node].height + _ROW_GAP) / 2
            middles[node] = min(max(between, tops[node] + reach), tops[node] + bands[node] - reach)
        return np.asarray(middles)


def _unmeasured(tree: Tree, places: Integers) -> Layout:
    width, height = UNMEASURED_CARD
    sizes = np.where(tree.is_leaf[:, None], (2 * width, _TWO_LINE_ROW - _ROW_GAP), (width, height))
    rows = np.searchsorted(np.sort(places[tree.is_leaf]), places)
    corners = np.column_stack([tree.depth * (width + LEVEL_GAP), rows * _TWO_LINE_ROW])
    line_widths = np.where(tree.is_leaf, 2 * UNMEASURED_LINE, UNMEASURED_LINE)
    return Layout(LEVEL_GAP, corners, sizes, line_widths, bar_length=_UNMEASURED_BAR)
