"""A scorecard's small trees under one root, so that they can be drawn, picked and pruned as one tree is.

The root stands for the starting score. It tests nothing, so no row is ever routed down an outline.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from treegui.model.tree import Mark, Split, Tree


def joined(trees: Sequence[Tree], start: Sequence[float] = ()) -> Tree:
    fork = Tree.stump(Split(0, keys=tuple(range(len(trees) - 1)), blank_branch=0))
    fork = fork.having(rows=trees[0]["rows"][0], weight=trees[0]["weight"][0], marks=Mark.EXPANDED, strength=1)
    outline = fork.grafted(dict(enumerate(trees, start=1)))
    points = np.nan_to_num(outline.value)
    if len(start):
        if not points.size:  # No tree has its points yet, as when the only one has just been edited.
            points = np.zeros((len(outline), len(start)))
        points[0] = start
    return replace(outline, mean=points, value=points)


def parted(outline: Tree) -> tuple[Tree, ...]:
    return tuple(outline.subtree(top) for top in outline.children(0))
