"""Where each card goes, and the layout from the top down. That from left to right is in `rows.py`."""

from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.model.tree import Tree
from treegui.output.pictures.cards import Cards

Room = tuple[float, float]
SLIDE_ROOM = (1000.0, 467.0)  # A tree of this size has text of 11 points on a slide.
LARGEST_SCALE = 1.35  # A small tree is enlarged no further to fill its room.

# These lengths are in pixels.
LEVEL_GAP, CHART_GAP = 17.0, 14.0
_CARD_GAP, _WIDEST_LEVEL_GAP = 6.0, 40.0
_LINE_WIDTHS = (210.0, 135.0, 100.0, 72.0)  # Those at which the cards' text is tried. More would be slower.

MOST_TO_SEARCH = 100  # Nodes. A larger tree must be scrolled in any case, so few line widths are tried for it.
MOST_TO_MEASURE = 400  # A larger tree's cards are all one size, so that only those in sight need their words.
UNMEASURED_CARD, UNMEASURED_LINE = (176.0, 56.0), 160.0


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

    @property
    def size(self) -> Floats:
        beside = CHART_GAP + self.figure_width + self.bar_length if self.bar_length else 0.0
        ends = self.corners + self.sizes
        ends[:, 0] += beside
        return np.asarray(ends.max(axis=0))

    def scale_in(self, room: Room) -> float:
        return float((room / self.size).min())


def top_levels(tree: Tree, root: int, most_nodes: float) -> Mask:
    """The nodes at which to stop, so that at most so many are shown under `root`. Its children are always shown."""
    is_under = tree.under(root)
    nodes_down_to = np.cumsum(np.bincount(tree.depth[is_under]))
    deepest = max(np.count_nonzero(nodes_down_to <= most_nodes) - 1, tree.depth[root] + 1)
    return np.asarray(tree.is_leaf | (is_under & (tree.depth == deepest)))


def top_down(cards: Cards, nodes: Integers, tree: Tree, room: Room) -> Layout:
    """With the longest lines that let it be read at full size, or else those that let it be largest."""
    if len(nodes) > MOST_TO_MEASURE:
        width, height = UNMEASURED_CARD
        return _in_levels(tree, np.tile((width, height + LEVEL_GAP), (len(nodes), 1)), UNMEASURED_LINE, LEVEL_GAP)
    best = max(_at_line_widths(cards, nodes, tree), key=lambda layout: min(layout.scale_in(room), 1.0))
    spare = room[1] / min(best.scale_in(room), LARGEST_SCALE) - best.size[1]
    level_gap = min(best.level_gap + spare / max(tree.depth[-1], 1), _WIDEST_LEVEL_GAP)
    return replace(_in_levels(tree, best.sizes, 0.0, level_gap), line_widths=best.line_widths)


def _at_line_widths(cards: Cards, nodes: Integers, tree: Tree) -> list[Layout]:
    """At some line widths, from the widest down."""
    layouts = []
    for line_width in _LINE_WIDTHS if len(nodes) <= MOST_TO_SEARCH else [UNMEASURED_LINE]:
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
    lefts = _middles(tree, sizes[:, 0] + _CARD_GAP) - sizes[:, 0] / 2
    return Layout(
        level_gap, np.column_stack([lefts - lefts.min(), tops[tree.depth]]), sizes, np.full(len(tree), line_width)
    )


class _Outline:
    """A subtree's first and last edge on each level, deepest first, each to be moved by `shift`."""

    __slots__ = ("first", "last", "shift")

    def __init__(self) -> None:
        self.first: list[float] = []
        self.last: list[float] = []
        self.shift = 0.0

    def clearance(self, after: "_Outline") -> float:
        levels = zip(reversed(self.last), reversed(after.first), strict=False)
        return max(last - first for last, first in levels) + self.shift - after.shift

    def joined(self, after: "_Outline") -> "_Outline":
        """The deeper one is kept, so the work is only as long as the shallower."""
        if len(self.first) >= len(after.first):
            self.last[-len(after.last) :] = [place + after.shift - self.shift for place in after.last]
            return self
        after.first[-len(self.first) :] = [place + self.shift - after.shift for place in self.first]
        return after


def _middles(tree: Tree, breadths: Floats) -> Floats:
    """The middle of each node, with the root's at 0. A parent is midway between its first and last child.

    Subtrees are pushed together until their outlines touch, as Reingold and Tilford do.
    """
    halves = (breadths / 2).tolist()
    offsets = [0.0] * len(tree)
    outlines: dict[int, _Outline] = {}
    first_child, n_children = tree.first_child.tolist(), tree["n_children"].tolist()
    for node in range(len(tree) - 1, -1, -1):
        children = range(first_child[node], first_child[node] + n_children[node])
        outline = outlines.pop(children[0]) if children else _Outline()
        for child in children[1:]:
            after = outlines.pop(child)
            offsets[child] = outline.clearance(after)
            after.shift += offsets[child]
            outline = outline.joined(after)
        middle = offsets[children[-1]] / 2 if children else 0.0
        for child in children:
            offsets[child] -= middle
        outline.shift -= middle
        outline.first.append(-outline.shift - halves[node])
        outline.last.append(-outline.shift + halves[node])
        outlines[node] = outline
    return tree.sum_down(np.array(offsets))
