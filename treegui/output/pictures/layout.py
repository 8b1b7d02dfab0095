"""Where each card goes, and the direction and wrapping that let a tree be read largest in the room that there is.

A level's *thickness* runs from root to leaves, and a card's *breadth* across that. The thinner a level, the broader
its cards must be to hold their words.
"""

from dataclasses import dataclass, replace

import numpy as np

from treegui.base.arrays import Floats, Integers
from treegui.model.tree import Tree
from treegui.output.pictures.cards import ONE_LINE, Cards
from treegui.output.pictures.tidy import places

Room = tuple[float, float]
SLIDE_ROOM = (1000.0, 467.0)  # A tree of this size has text of 11 points on a slide.

LARGEST_SCALE = 1.35  # A small tree is enlarged no further to fill its room.

_WIDEST_LEVEL_GAP = 40.0
_LINE_WIDTHS = np.array([70, 90, 105, 120, 140, 165, 195, 240, ONE_LINE])
_USUAL_LINE_WIDTH = 195.0
_MOST_TO_SEARCH = 80  # Nodes. No wrapping lets a larger tree be read whole.
_MOST_TO_MEASURE = 500  # A larger tree's cards are all one size, so that their words can wait until they are seen.
_UNMEASURED_CARD = (207.0, 56.0)
_LARGE_ENOUGH = 1.0  # Beyond this scale, larger text is not worth a less regular look.
# How much larger the text must get to be worth running left to right, and worth turning a tree that is being read.
_COST_OF_SIDEWAYS, _COST_OF_TURNING = 1.04, 1.2


@dataclass(frozen=True)
class _Direction:
    along: int  # The axis from root to leaves: 0 is x, and 1 is y.
    level_gap: float
    card_gap: float


_TOP_DOWN = _Direction(along=1, level_gap=18, card_gap=6)
_SIDEWAYS = _Direction(along=0, level_gap=22, card_gap=5)


@dataclass(frozen=True, eq=False)
class Layout:
    """For each node that is shown: its card's top left corner, its width and height, and where its text wraps."""

    sideways: bool
    level_gap: float
    corners: Floats
    sizes: Floats
    line_widths: Floats

    @property
    def size(self) -> Floats:
        return (self.corners + self.sizes).max(axis=0)

    def scale_in(self, room: Room) -> float:
        return float((room / self.size).min())


def best_layout(
    cards: Cards, nodes: Integers, tree: Tree, room: Room, *, sideways: bool | None, was_sideways: bool | None
) -> Layout:
    """`nodes` are those to show, and `tree` is the tree that they form. `sideways` is None to allow either way."""
    directions = [_TOP_DOWN, _SIDEWAYS]
    if sideways is not None:
        directions = [_SIDEWAYS if sideways else _TOP_DOWN]
    usual_widths = np.full(len(nodes), _USUAL_LINE_WIDTH)
    if len(nodes) > _MOST_TO_MEASURE:
        # It cannot be read whole, and a long list is easier to travel than a long row.
        direction = _TOP_DOWN if sideways is None and was_sideways is False else directions[-1]
        return _laid_out(tree, direction, np.tile(_UNMEASURED_CARD, (len(nodes), 1)), usual_widths)

    usual_sizes = _measured(cards, nodes, _USUAL_LINE_WIDTH)
    layouts = [_laid_out(tree, direction, usual_sizes, usual_widths) for direction in directions]
    if len(nodes) <= _MOST_TO_SEARCH and layouts[0].scale_in(room) < _LARGE_ENOUGH:
        shapes = np.stack([_measured(cards, nodes, width) for width in _LINE_WIDTHS.tolist()], axis=1)
        layouts += [_Wrapping(tree, direction, shapes).best_for(room) for direction in directions]
    return _spread(tree, best_of(layouts, room, was_sideways), room)


def best_of(layouts: list[Layout], room: Room, was_sideways: bool | None) -> Layout:
    """That with the largest text, unless it gains little for turning. Among equals, the first is the most regular."""

    def merit(layout: Layout) -> float:
        scale = min(layout.scale_in(room), _LARGE_ENOUGH)
        if was_sideways is not None:
            return scale if layout.sideways == was_sideways else scale / _COST_OF_TURNING
        return scale / _COST_OF_SIDEWAYS if layout.sideways and scale < _LARGE_ENOUGH else scale

    return max(layouts, key=merit)


def deepest_level(tree: Tree, root: int, most_nodes: float) -> int:
    """Down to which there are no more than so many nodes under `root`. It is at least the next."""
    nodes_down_to = np.cumsum(np.bincount(tree.depth[tree.under(root)]))
    return max(int(np.count_nonzero(nodes_down_to <= most_nodes)) - 1, int(tree.depth[root]) + 1)


def plain_layouts(cards: Cards, nodes: Integers, tree: Tree, sideways: bool | None) -> list[Layout]:
    """In each direction that is allowed, at some line widths from the widest down."""
    directions = [direction for direction in (_TOP_DOWN, _SIDEWAYS) if sideways in (None, direction is _SIDEWAYS)]
    sizes = {width: _measured(cards, nodes, width) for width in _LINE_WIDTHS[::-2].tolist()}
    return [
        _laid_out(tree, direction, own, np.full(len(nodes), width))
        for width, own in sizes.items()
        for direction in directions
    ]


def _spread(tree: Tree, layout: Layout, room: Room) -> Layout:
    """Room that is left over from root to leaves goes between the levels."""
    direction = _SIDEWAYS if layout.sideways else _TOP_DOWN
    scale = min(layout.scale_in(room), LARGEST_SCALE)
    spare = room[direction.along] / scale - layout.size[direction.along]
    level_gap = min(direction.level_gap + spare / max(tree.depth[-1], 1), _WIDEST_LEVEL_GAP)
    return _laid_out(tree, replace(direction, level_gap=level_gap), layout.sizes, layout.line_widths)


def _measured(cards: Cards, nodes: Integers, line_width: float) -> Floats:
    measured = [cards.card(node, line_width) for node in nodes.tolist()]
    return np.array([(card.width, card.height) for card in measured])


class _Wrapping:
    """Finds a thickness for each level. Each card then takes the least breadth that it can within that.

    `shapes` has each node's width and height at each of the line widths.
    """

    def __init__(self, tree: Tree, direction: _Direction, shapes: Floats) -> None:
        self.tree, self.direction, self.shapes = tree, direction, shapes
        self.thickness, self.breadth = shapes[:, :, direction.along], shapes[:, :, 1 - direction.along]
        self.thinnest = _greatest_by_level(tree, self.thickness.min(axis=1))

    def best_for(self, room: Room) -> Layout:
        """From the thickest levels, it keeps thinning the one that adds least breadth, while that can help."""
        along = self.direction.along
        best = layout = self._within(np.full(len(self.thinnest), np.inf))
        while room[along] / layout.size[along] <= layout.scale_in(room) < _LARGE_ENOUGH:
            thinner = self._steps_from(layout)
            if not thinner:
                break
            layout = self._cheapest(thinner, layout)
            best = max(best, layout, key=lambda candidate: candidate.scale_in(room))
        return self._relaxed(best, room)

    def _relaxed(self, layout: Layout, room: Room) -> Layout:
        """Siblings that have room to spare take longer lines, up to the usual."""
        scale = min(layout.scale_in(room), _LARGE_ENOUGH)
        chosen = np.searchsorted(_LINE_WIDTHS, layout.line_widths)
        usual = int(np.searchsorted(_LINE_WIDTHS, _USUAL_LINE_WIDTH))
        for siblings in [range(1), *map(self.tree.children, np.flatnonzero(~self.tree.is_leaf).tolist())]:
            for width in range(usual, chosen[siblings].min(), -1):
                trial = chosen.copy()
                trial[siblings] = np.maximum(chosen[siblings], width)
                if self._with(trial).scale_in(room) >= scale:
                    chosen = trial
                    break
        return self._with(chosen)

    def _steps_from(self, layout: Layout) -> list[Layout]:
        """Each way to make one level a little thinner."""
        limits = _greatest_by_level(self.tree, layout.sizes[:, self.direction.along])
        steps = []
        for level in np.flatnonzero(limits > self.thinnest).tolist():
            own = self.thickness[self.tree.depth == level]
            thinner = limits.copy()
            thinner[level] = own[own < limits[level]].max()
            steps.append(self._within(thinner))
        return steps

    def _cheapest(self, steps: list[Layout], before: Layout) -> Layout:
        def breadth_for_thickness(step: Layout) -> float:
            change = step.size - before.size
            return float(change[1 - self.direction.along] / -change[self.direction.along])

        return min(steps, key=breadth_for_thickness)

    def _within(self, limits: Floats) -> Layout:
        fits = self.thickness <= limits[self.tree.depth, None]
        return self._with(np.lexsort((self.thickness, np.where(fits, self.breadth, np.inf)))[:, 0])

    def _with(self, chosen: Integers) -> Layout:
        """`chosen` is each node's place among the line widths."""
        sizes = self.shapes[np.arange(len(chosen)), chosen]
        return _laid_out(self.tree, self.direction, sizes, _LINE_WIDTHS[chosen])


def _laid_out(tree: Tree, direction: _Direction, sizes: Floats, line_widths: Floats) -> Layout:
    """Each level starts on one line. Left to right its cards are of one width, and top-down siblings of one height."""
    along, across, sideways = direction.along, 1 - direction.along, direction.along == _SIDEWAYS.along
    thickness = _greatest_by_level(tree, sizes[:, along])
    sizes = sizes.copy()
    if sideways:
        sizes[:, along] = thickness[tree.depth]
    else:
        tallest_child = np.zeros(len(tree))
        np.maximum.at(tallest_child, tree.parent[1:], sizes[1:, along])
        sizes[1:, along] = tallest_child[tree.parent[1:]]
    pitch = thickness + direction.level_gap
    corners = np.empty_like(sizes)
    corners[:, along] = (np.cumsum(pitch) - pitch)[tree.depth]
    corners[:, across] = places(tree, sizes[:, across] + direction.card_gap) - sizes[:, across] / 2
    return Layout(sideways, direction.level_gap, corners - corners.min(axis=0), sizes, line_widths)


def _greatest_by_level(tree: Tree, values: Floats) -> Floats:
    greatest = np.zeros(tree.depth[-1] + 1)
    np.maximum.at(greatest, tree.depth, values)
    return greatest
