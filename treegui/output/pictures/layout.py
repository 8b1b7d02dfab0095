"""Where each card goes, and the wrapping that lets a tree be read largest in the room that there is.

Left to right, each leaf has a row, which ends in its figure and its bar. An inner card stands in the rows of its own
leaves, so the more leaves it has, the taller and narrower it may be.
"""

from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.model.tree import Tree
from treegui.output.pictures.cards import Cards
from treegui.output.pictures.text import Line, Phrase
from treegui.output.pictures.tidy import places

Room = tuple[float, float]
SLIDE_ROOM = (1000.0, 467.0)  # A tree of this size has text of 11 points on a slide.
LARGEST_SCALE = 1.35  # A small tree is enlarged no further to fill its room.
SMALLEST_SCALE = 0.75  # Text is then 9 pixels high. A tree that would be smaller is laid out to be scrolled.

# These lengths are in pixels.
LEVEL_GAP, CHART_GAP, HEADING_HEIGHT = 18.0, 14.0, 22.0
_CARD_GAP, _WIDEST_LEVEL_GAP = 6.0, 40.0
_ROW_GAP = 4.0
_LOWEST_ROW, _HIGHEST_ROW = 26.0, 48.0
_TWO_LINE_ROW = 31.0  # From this height, a leaf's figure stands above its bar and not before it.
_SHORTEST_BAR, _LONGEST_BAR = 110.0, 240.0
_LINE_WIDTHS = (460.0, 300.0, 210.0, 160.0, 135.0, 115.0, 100.0, 86.0, 72.0)
_WIDEST_INNER_CARD, _TALLEST_INNER_CARD = 176.0, 120.0
_SCALES = (1.0, 0.95, 0.9, 0.85, 0.8, SMALLEST_SCALE)

_MOST_TO_SEARCH = 100  # Nodes. No wrapping lets a larger tree be read whole.
MOST_TO_MEASURE = 400  # A larger tree's cards are all one size, so that their words can wait until they are seen.
_UNMEASURED_CARD, _UNMEASURED_LINE, _UNMEASURED_FIGURE = (176.0, 56.0), 160.0, 150.0


@dataclass(frozen=True, eq=False)
class Layout:
    """For each node that is shown: its card's top left corner, its width and height, and where its text wraps."""

    level_gap: float
    corners: Floats
    sizes: Floats
    line_widths: Floats
    # Left to right, these stand beside the leaves. The figures take no width where each is above its bar.
    figure_width: float = 0.0
    bar_length: float = 0.0
    is_lined_up: bool = False  # Whether all leaves end in one line, under a heading.
    has_banner: bool = False  # Whether the root is a card above all the others, as a scorecard's start is.

    @property
    def size(self) -> Floats:
        beside = CHART_GAP + self.figure_width + self.bar_length if self.bar_length else 0.0
        ends = self.corners + self.sizes
        ends[int(self.has_banner) :, 0] += beside
        return np.asarray(ends.max(axis=0))

    def scale_in(self, room: Room) -> float:
        return float((room / self.size).min())


def deepest_level(tree: Tree, root: int, most_nodes: float) -> int:
    """Down to which there are no more than so many nodes under `root`. It is at least the next."""
    nodes_down_to = np.cumsum(np.bincount(tree.depth[tree.under(root)]))
    return max(int(np.count_nonzero(nodes_down_to <= most_nodes)) - 1, int(tree.depth[root]) + 1)


# Left to right


@dataclass(frozen=True)
class _Shape:
    width: float
    height: float
    line_width: float


def _shapes(cards: Cards, node: int, line_widths: tuple[float, ...]) -> list[_Shape]:
    """The different ways to wrap a card, widest first."""
    shapes: list[_Shape] = []
    longest_line = np.inf
    for line_width in line_widths:
        if line_width < longest_line:
            card = cards.card(node, line_width)
            longest_line = max(line.width for line in card.lines)
            if not shapes or card.width < shapes[-1].width:
                shapes.append(_Shape(card.width, card.height, line_width))
    return shapes


def left_to_right(cards: Cards, nodes: Integers, tree: Tree, room: Room, hides_root: bool = False) -> Layout:
    """`nodes` are those to show, and `tree` is the tree that they form."""
    if len(nodes) > MOST_TO_MEASURE:
        return _unmeasured_rows(tree)
    is_searched = len(nodes) <= _MOST_TO_SEARCH
    shapes = [_shapes(cards, node, _LINE_WIDTHS if is_searched else _LINE_WIDTHS[::3]) for node in nodes.tolist()]
    if hides_root:
        shapes[0] = [_Shape(-LEVEL_GAP, 0.0, 0.0)]
    figure_width = max(Line.of(cards.figure(leaf)).width for leaf in nodes[tree.is_leaf].tolist())
    rows = _Rows(tree, shapes, figure_width, Phrase(bars_heading(cards, nodes)).width)
    for scale in _SCALES if is_searched else ():
        layout = rows.within((room[0] / scale, room[1] / scale))
        if layout.scale_in(room) >= scale - 1e-6:
            return layout
    return rows.within((room[0] / _SCALES[2], tree.n_leaves * _LOWEST_ROW))


def bars_heading(cards: Cards, nodes: Integers) -> str:
    is_tested = any(cards.words(node).test_value is not None for node in nodes.tolist())
    return f"{cards.heading}  ● test rows" if is_tested else cards.heading


@dataclass(frozen=True)
class _Rows:
    tree: Tree
    shapes: list[list[_Shape]]
    figure_width: float
    heading_width: float

    def within(self, room: Room) -> Layout:
        """It runs over where even the narrowest wrapping does not fit."""
        tree = self.tree
        pitch = min(max((room[1] - HEADING_HEIGHT) / tree.n_leaves, _LOWEST_ROW), _HIGHEST_ROW)
        heights = np.minimum(tree.leaves_below * pitch - _ROW_GAP, _TALLEST_INNER_CARD).tolist()
        fitting = [
            [shape for shape in shapes if shape.height <= max(height, shapes[0].height)]
            for shapes, height in zip(self.shapes, heights, strict=True)
        ]
        figure_width = 0.0 if pitch >= _TWO_LINE_ROW else self.figure_width + _CARD_GAP
        bar_length = max(_SHORTEST_BAR, self.figure_width - figure_width, self.heading_width - figure_width)
        width = room[0] - CHART_GAP - figure_width - bar_length
        chosen, lefts = self._shared_out(fitting, width)
        sizes = np.array([(shape.width, shape.height) for shape in chosen])

        right = float((lefts + sizes[:, 0]).max())
        spare = max(width - right, 0.0)
        longer_bars = min(spare / 2, max(_LONGEST_BAR - bar_length, 0.0))
        right += min(spare - longer_bars, _SHORTEST_BAR)
        is_lined_up = right * SMALLEST_SCALE <= room[0]  # Or else a leaf's words and its bar could not be seen at once.
        if is_lined_up:
            sizes[tree.is_leaf, 0] = right - lefts[tree.is_leaf]
        middles = self._middles(sizes[:, 1], pitch)
        sizes[tree.is_leaf, 1] = np.maximum(sizes[tree.is_leaf, 1], pitch - max(_ROW_GAP, pitch / 6))
        corners = np.column_stack([lefts, HEADING_HEIGHT + middles - sizes[:, 1] / 2])
        line_widths = np.array([shape.line_width for shape in chosen])
        return Layout(LEVEL_GAP, corners, sizes, line_widths, figure_width, bar_length + longer_bars, is_lined_up)

    def _shared_out(self, fitting: list[list[_Shape]], width: float) -> tuple[list[_Shape], Floats]:
        """Each card's shape and left edge. The cards on the way to a leaf share the width that is spare there."""
        tree = self.tree
        needed, levels = [shapes[-1].width for shapes in fitting], [1] * len(tree)
        for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
            needed[node] += LEVEL_GAP + max(needed[child] for child in tree.children(node))
            levels[node] += max(levels[child] for child in tree.children(node))
        chosen: list[_Shape] = []
        lefts, width = np.zeros(len(tree)), max(width, needed[0]) if needed[0] < 2 * width else 0.0
        for node, shapes in enumerate(fitting):
            if node:
                parent = tree.parent[node]
                lefts[node] = lefts[parent] + chosen[parent].width + LEVEL_GAP
            spare = max(width - lefts[node] - needed[node], 0.0)
            widest = shapes[-1].width + spare
            if not tree.is_leaf[node]:  # Cards near the root seldom use their share, so each may take two.
                widest = min(shapes[-1].width + 2 * spare / levels[node], max(_WIDEST_INNER_CARD, shapes[-1].width))
            allowed = [shape for shape in shapes if shape.width <= widest + 1e-6]
            chosen.append(min(allowed, key=lambda shape: (shape.height, shape.width)))
        return chosen, lefts

    def _middles(self, heights: Floats, pitch: float) -> Floats:
        """Each node has a band as tall as its card or its children's bands. It stands between its children in that."""
        tree, inner = self.tree, np.flatnonzero(~self.tree.is_leaf).tolist()
        bands = np.maximum(heights + _ROW_GAP, pitch)
        for node in inner[::-1]:
            bands[node] = max(bands[node], bands[tree.children(node)].sum())
        tops = np.zeros(len(tree))
        for node in inner:
            own = bands[tree.children(node)]
            tops[tree.children(node)] = tops[node] + (bands[node] - own.sum()) / 2 + np.cumsum(own) - own
        middles, reach = tops + bands / 2, (heights + _ROW_GAP) / 2
        for node in inner[::-1]:
            children = tree.children(node)
            between = (middles[children[0]] + middles[children[-1]]) / 2
            middles[node] = min(max(between, tops[node] + reach[node]), tops[node] + bands[node] - reach[node])
        return np.asarray(middles)


def _unmeasured_rows(tree: Tree) -> Layout:
    width, height = _UNMEASURED_CARD
    sizes = np.where(tree.is_leaf[:, None], (2 * width, _TWO_LINE_ROW - _ROW_GAP), (width, height))
    middles = (tree.leaf_number - 1 + tree.leaves_below / 2) * _TWO_LINE_ROW
    corners = np.column_stack([tree.depth * (width + LEVEL_GAP), middles - sizes[:, 1] / 2])
    line_widths = np.where(tree.is_leaf, 2 * _UNMEASURED_LINE, _UNMEASURED_LINE)
    return Layout(LEVEL_GAP, corners, sizes, line_widths, bar_length=_UNMEASURED_FIGURE)


# Top-down


def top_down(cards: Cards, nodes: Integers, tree: Tree, room: Room) -> Layout:
    """With the longest lines that let it be read at full size, or else those that let it be largest."""
    if len(nodes) > MOST_TO_MEASURE:
        width, height = _UNMEASURED_CARD
        return _in_levels(tree, np.tile((width, height + LEVEL_GAP), (len(nodes), 1)), _UNMEASURED_LINE, LEVEL_GAP)
    best = max(top_down_layouts(cards, nodes, tree), key=lambda layout: min(layout.scale_in(room), 1.0))
    spare = room[1] / min(best.scale_in(room), LARGEST_SCALE) - best.size[1]
    level_gap = min(best.level_gap + spare / max(tree.depth[-1], 1), _WIDEST_LEVEL_GAP)
    return replace(_in_levels(tree, best.sizes, 0.0, level_gap), line_widths=best.line_widths)


def top_down_layouts(cards: Cards, nodes: Integers, tree: Tree) -> list[Layout]:
    """At some line widths, from the widest down."""
    layouts = []
    for line_width in _LINE_WIDTHS[2::2] if len(nodes) <= _MOST_TO_SEARCH else [_UNMEASURED_LINE]:
        measured = [cards.card(node, line_width) for node in nodes.tolist()]
        sizes = np.array([(card.width, card.height) for card in measured])
        layouts.append(_in_levels(tree, sizes, line_width, LEVEL_GAP))
    return layouts


def _in_levels(tree: Tree, sizes: Floats, line_width: float, level_gap: float) -> Layout:
    """Each level starts on one line, and siblings are of one height."""
    sizes, tallest_child, tallest = sizes.copy(), np.zeros(len(tree)), np.zeros(tree.depth[-1] + 1)
    np.maximum.at(tallest, tree.depth, sizes[:, 1])
    np.maximum.at(tallest_child, tree.parent[1:], sizes[1:, 1])
    sizes[1:, 1] = tallest_child[tree.parent[1:]]
    tops = np.cumsum(tallest + level_gap) - tallest - level_gap
    lefts = places(tree, sizes[:, 0] + _CARD_GAP) - sizes[:, 0] / 2
    return Layout(
        level_gap, np.column_stack([lefts - lefts.min(), tops[tree.depth]]), sizes, np.full(len(tree), line_width)
    )
