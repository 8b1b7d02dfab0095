"""A tree's splits, drawn on a plane.

A split on an axis cuts the plane. One on another column cannot be drawn, so its branches lie over each other, and
the splits in both go on cutting. Each patch then has the mean prediction of the rows in it.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from treegui.analysis.regions.axes import Axis
from treegui.base.arrays import Floats, Integers
from treegui.model.features import Feature
from treegui.model.predictor import Predictor
from treegui.model.routing import route
from treegui.model.tree import Split, Tree

Polygon = list[tuple[float, float]]
_MOST_SPLITS, _MOST_PATCHES = 400, 1500  # More would be too small to see, and slow to cut out.


class Line(NamedTuple):
    """The value a·x + b·y + c, whose levels are straight lines."""

    a: float
    b: float
    c: float


@dataclass(frozen=True, eq=False)
class Patch:
    outline: Polygon
    points: Integers  # Which of the points lie in it.
    values: Floats  # Their mean probabilities, or number.
    node: int  # The leaf that most of them reach.


@dataclass(frozen=True)
class Edge:
    """One cut of a node's split, at `value` along axis 0 or 1, and where it runs on the other."""

    node: int
    key: int | None  # Which threshold it is. An edge between categories has none.
    axis: int
    value: float
    span: tuple[float, float]


@dataclass(frozen=True)
class _Bands:
    """A split on the plane. The `cuts` in the value of `line` part it into bands."""

    node: int
    line: Line
    cuts: list[float]
    axis: int | None = None  # None if it is oblique.


def can_outline(model: Predictor, axes: list[Axis]) -> bool:
    """Whether each split is either a straight line on the plane, or has nothing to do with it."""
    names = {axis.feature.name for axis in axes}
    for feature in (model.features[place] for place in model.used_features):
        sources = {source.name for source in feature.sources}
        if not feature.is_column and sources & names and _oblique_line(feature, axes) is None:
            return False
    return model.has_leaves


def patches_of(
    model: Predictor, root: int, axes: list[Axis], places: list[Floats], leaves: Integers
) -> tuple[list[Patch], list[Edge]]:
    """For the points at `places`, which pass through `root` to `leaves`. With one axis, y runs from 0 to 1."""
    tree = model.tree
    splits = _splits_on(model, root, axes)
    passes = np.array([tree.under(bands.node)[leaves] for bands in splits], bool).reshape(len(splits), len(leaves))
    x, y = places[0], places[-1]
    band_of = np.zeros(passes.shape, int)
    for place, bands in enumerate(splits):
        a, b, c = bands.line
        band_of[place] = np.searchsorted(bands.cuts, a * x + b * y + c, side="right")

    patches, edges = [], []
    queue = [(_whole_plane(axes), np.arange(len(leaves)))]
    for outline, points in queue:
        # The split that sends most of these points different ways. A parent comes before its children.
        passing, bands_here = passes[:, points], band_of[:, points]
        first = bands_here.min(axis=1, where=passing, initial=np.iinfo(int).max)
        parted = passing.sum(axis=1) * (bands_here.max(axis=1, where=passing, initial=0) > first)
        if not parted.any() or len(queue) > _MOST_PATCHES:
            reached = leaves[points]
            node = int(np.bincount(reached).argmax()) if len(points) else root
            values = tree.value[reached].mean(axis=0) if len(points) else tree.value[root]
            patches.append(Patch(outline, points, values[model.outputs[0]], node))
            continue
        chosen = int(parted.argmax())
        bands, (a, b, c) = splits[chosen], splits[chosen].line
        edges += _edges(bands, outline, tree)
        for band, (low, high) in enumerate(pairwise([-math.inf, *bands.cuts, math.inf])):
            part = _clipped(_clipped(outline, bands.line, low), Line(-a, -b, -c), -high)
            inside = points[bands_here[chosen] == band]
            if len(part) > 2 and len(inside):
                queue.append((part, inside))
    return patches, edges


def _whole_plane(axes: list[Axis]) -> Polygon:
    x = axes[0]
    bottom, top = (axes[1].low, axes[1].high) if len(axes) > 1 else (0.0, 1.0)
    return [(x.low, bottom), (x.high, bottom), (x.high, top), (x.low, top)]


def _splits_on(model: Predictor, root: int, axes: list[Axis]) -> list[_Bands]:
    """Those under `root` that can be drawn, the largest first."""
    tree, found = model.tree, []
    on_axis = {axis.feature.name: place for place, axis in enumerate(axes)}
    nodes = np.flatnonzero(tree.under(root) & ~tree.is_leaf)
    for node in nodes[np.argsort(-tree["rows"][nodes], kind="stable")].tolist():
        split = tree.split(node)
        feature = model.features[split.feature]
        if feature.is_column and feature.name in on_axis:
            found.append(_bands_along(node, split, axes[on_axis[feature.name]], on_axis[feature.name]))
        elif line := _oblique_line(feature, axes):
            found.append(_Bands(node, line, list(split.keys)))
        if len(found) == _MOST_SPLITS:
            break
    return found


def _bands_along(node: int, split: Split, axis: Axis, place: int) -> _Bands:
    line = Line(a=0.0, b=1.0, c=0.0) if place else Line(a=1.0, b=0.0, c=0.0)
    if axis.feature.kind != "category":
        return _Bands(node, line, [axis.edge_at(cut) for cut in split.keys], axis=place)
    branches = route(Tree.stump(split), {split.feature: np.array(axis.levels, float)}, len(axis.levels)).leaves
    return _Bands(node, line, (np.flatnonzero(np.diff(branches)) + 0.5).tolist(), axis=place)


def _oblique_line(feature: Feature, axes: list[Axis]) -> Line | None:
    """A derived feature as a sum over the axes, if it is one."""
    terms = None if feature.derivation is None else feature.derivation.linear_terms()
    on_axis = {axis.feature.name: place for place, axis in enumerate(axes) if axis.feature.kind != "category"}
    if terms is None or any(made_from.derivation or made_from.name not in on_axis for made_from in feature.inputs):
        return None
    slopes, offset = [0.0, 0.0], 0.0
    for source, term in zip(feature.inputs, terms, strict=True):
        slopes[on_axis[source.name]] += term.weight
        offset -= term.centre * term.weight
    return Line(a=slopes[0], b=slopes[1], c=offset)


def _edges(bands: _Bands, outline: Polygon, tree: Tree) -> list[Edge]:
    if bands.axis is None:
        return []
    along, across = [corner[bands.axis] for corner in outline], [corner[1 - bands.axis] for corner in outline]
    has_thresholds = tree.split(bands.node).branches is None
    return [
        Edge(bands.node, key if has_thresholds else None, bands.axis, cut, span=(min(across), max(across)))
        for key, cut in enumerate(bands.cuts)
        if min(along) < cut < max(along)
    ]


def _clipped(outline: Polygon, line: Line, least: float) -> Polygon:
    """The part of a convex outline where the line's value is at least so much."""
    if least == -math.inf or not outline:
        return outline
    a, b, c = line
    heights = [a * x + b * y + c - least for x, y in outline]
    if max(heights) <= 0:
        return []
    part = []
    for at, ((x, y), height) in enumerate(zip(outline, heights, strict=True)):
        (last_x, last_y), last_height = outline[at - 1], heights[at - 1]
        if min(height, last_height) < 0 < max(height, last_height):
            share = last_height / (last_height - height)
            between = (last_x + share * (x - last_x), last_y + share * (y - last_y))
            if not b:  # An edge that is square to an axis lies exactly on its threshold.
                between = ((least - c) / a, between[1])
            elif not a:
                between = (between[0], (least - c) / b)
            part.append(between)
        if height >= 0:
            part.append((x, y))
    return part
