"""Where each node goes: subtrees are pushed together until their outlines touch (Reingold and Tilford)."""

from itertools import pairwise

import numpy as np

from treegui.base.arrays import Floats
from treegui.tree.tree import Tree


class _Outline:
    """A subtree's first and last place on each level, deepest first, each to be moved by `shift`."""

    __slots__ = ("first", "last", "shift")

    def __init__(self) -> None:
        self.first: list[float] = []
        self.last: list[float] = []
        self.shift = 0.0

    def clearance(self, after: "_Outline") -> float:
        levels = zip(reversed(self.last), reversed(after.first), strict=False)
        return max(last - first for last, first in levels) + self.shift - after.shift + 1

    def joined(self, after: "_Outline") -> "_Outline":
        """The deeper one is kept, so the work is only as long as the shallower."""
        if len(self.first) >= len(after.first):
            self.last[-len(after.last) :] = [place + after.shift - self.shift for place in after.last]
            return self
        after.first[-len(self.first) :] = [place + self.shift - after.shift for place in self.first]
        return after


def places(tree: Tree, root: int = 0) -> Floats:
    """Each node's place across the tree, from 0, or NaN if it is not under `root`. Neighbours are at least 1 apart."""
    if root:
        across = np.full(len(tree), np.nan)
        across[tree.under(root)] = places(tree.subtree(root))
        return across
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
        outline.first.append(-outline.shift)
        outline.last.append(-outline.shift)
        outlines[node] = outline
    across = tree.sum_down(np.array(offsets))
    return np.asarray(across - across.min())


def zigzag(across: Floats, depth: Floats) -> tuple[Floats, Floats]:
    """To halve a tree's width, every other node of a crowded level steps down.

    Gives each node's step, 0 or 1, and how many of the levels above it are crowded.
    """
    steps, crowded_above = np.zeros((2, len(across)))
    for level in np.unique(depth[~np.isnan(depth)]):
        nodes = np.flatnonzero(depth == level)
        for before, node in pairwise(nodes.tolist()):
            steps[node] = across[node] - across[before] < 2 - 1e-9 and not steps[before]
        crowded_above[depth > level] += steps[nodes].any()
    return steps, crowded_above
