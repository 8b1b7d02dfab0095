"""Places across the tree: subtrees are pushed together until their outlines touch (Reingold and Tilford)."""

import numpy as np

from treegui.base.arrays import Floats
from treegui.model.tree import Tree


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


def places(tree: Tree, breadths: Floats) -> Floats:
    """The middle of each node, with the root's at 0. A parent is midway between its first and last child."""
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
