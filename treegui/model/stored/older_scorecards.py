"""Scorecards used to be stored as a few deeper trees, whose leaves had the points. They are read as lines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from treegui.base.arrays import Floats, Mask
from treegui.model.lines import Line
from treegui.model.stored.lines import with_path
from treegui.model.tree import Mark, Tree


def as_lines(
    base: Sequence[float], trees: Sequence[Tree], collapsed: Sequence[Mask]
) -> tuple[tuple[float, ...], list[Line], list[float]]:
    """The start, the lines and their strengths. Questions that were `collapsed` become lines of a strength below 0."""
    start, shown, hidden = np.array(base), list[Line](), list[Line]()
    for tree, is_collapsed in zip(trees, collapsed, strict=True):
        lowest, lines = _lines_of_leaves(tree.pruned(is_collapsed))
        start = start + lowest
        shown += lines
        hidden += _lines_of_collapsed(tree, is_collapsed)
    ranks = np.argsort(np.argsort([line.importance for line in shown]))
    strengths = [*(ranks + 1.0), *(-np.arange(1, len(hidden) + 1) / (len(hidden) + 1))]
    return tuple(start.tolist()), [*shown, *hidden], strengths


def _lines_of_leaves(tree: Tree) -> tuple[Floats, list[Line]]:
    """The points of its lowest leaf, and a line for each that differs or has a name."""
    lowest, lines = tree.value[tree.leaves[tree.value[tree.leaves].sum(axis=1).argmin()]], []
    for leaf in tree.leaves.tolist():
        points, weight = tree.value[leaf] - lowest, float(tree["weight"][leaf])
        if leaf and (points.any() or leaf in tree.names):
            share = weight / (tree["weight"][0] or 1)
            line = Line(
                points=tuple(points.tolist()),
                rows=int(tree["rows"][leaf]),
                weight=weight,
                average=tuple((points * share).tolist()),
                importance=float((points**2).sum() * share * (1 - share)),
            )
            lines.append(with_path(line, tree, leaf))
    return lowest, lines


def _lines_of_collapsed(tree: Tree, collapsed: Mask) -> Iterator[Line]:
    """A line without points for each later branch of a question that is not on show."""
    by_user = tree.sum_down(tree.marked(Mark.COLLAPSED)) > 0
    for node in np.flatnonzero((tree.sum_down(collapsed) > 0) & ~tree.is_leaf).tolist():
        for child in tree.children(node)[1:]:
            yield replace(with_path(Line(), tree, child), is_edited=False, is_removed=bool(by_user[node]))
