"""Which columns to draw, and where their values lie."""

import math
from dataclasses import dataclass

import numpy as np

from treegui.analysis.analysis import Analysis
from treegui.base.arrays import Floats
from treegui.learn.importance import importance
from treegui.model.features import Feature

_MARGIN = 0.03  # Of the range, so that the outermost points are drawn whole.
_SPREAD = 0.38  # Less than a half, so that no point crosses the edge between two values.
_LARGEST = 1e150  # Its square can still be held.
_LARGEST_WHOLE = 2**50  # Beyond it, a float cannot hold the fraction by which a point is spread.
_FEW_VALUES = 30  # With no more distinct values, each matters, and none is cut off as extreme.
_BULK = (0.01, 0.99)  # Quantiles that an axis always shows. Values far beyond would squeeze the rest together.


@dataclass(frozen=True, eq=False)
class Axis:
    """A column, and the span of it that is drawn."""

    feature: Feature
    low: float
    high: float
    levels: tuple[int, ...] = ()  # The categories, in the order drawn.
    is_discrete: bool = False  # Whether each value has a slot of its own, as categories and whole numbers do.

    def places(self, values: Floats) -> Floats:
        """Where encoded values lie. NaN for blanks, and for those that are off the scale."""
        if self.feature.kind == "category":
            place_of = {float(level): float(place) for place, level in enumerate(self.levels)}
            return np.array([place_of.get(value, math.nan) for value in values.tolist()])
        return np.where((self.low <= values) & (values <= self.high), values, np.nan)

    def values_at(self, places: Floats) -> Floats:
        if self.feature.kind == "category":
            return np.array(self.levels or (math.nan,), float).take(np.rint(places).astype(int), mode="clip")
        return np.rint(places) if self.is_discrete else places

    def edge_at(self, threshold: float) -> float:
        """Between two whole numbers, an edge runs halfway."""
        return math.ceil(threshold) - 0.5 if self.is_discrete else threshold

    def spread(self, places: Floats, random: np.random.Generator) -> Floats:
        return places + random.uniform(-_SPREAD, _SPREAD, len(places)) if self.is_discrete else places


def category_axis(feature: Feature, values: Floats, predicted: Floats) -> Axis:
    """The categories that the rows have. Without an order of their own, those predicted alike stand together."""
    levels = np.unique(values[values >= 0]).astype(int).tolist()
    if not feature.ordered:
        levels.sort(key=lambda level: predicted[values == level].mean())
    return Axis(feature, -0.5, max(len(levels), 1) - 0.5, levels=tuple(levels), is_discrete=True)


def number_axis(feature: Feature, values: Floats, cuts: list[float], may_spread: bool) -> Axis:
    """A few far values must not squeeze the rest into a corner, unless one of the `cuts` lies among them."""
    known = np.clip(values[np.isfinite(values)], -_LARGEST, _LARGEST)
    if not len(known):
        return Axis(feature, -0.5, 0.5)
    low, high = float(known.min()), float(known.max())
    if len(np.unique(known)) > _FEW_VALUES:
        wanted = [*np.quantile(known, _BULK).tolist(), *(cut for cut in cuts if low < cut <= high)]
        reach = (max(wanted) - min(wanted)) / 4
        low, high = max(low, min(wanted) - reach), min(high, max(wanted) + reach)
    is_whole = may_spread and feature.kind == "number" and not (known % 1).any() and max(-low, high) < _LARGEST_WHOLE
    margin = _MARGIN * (high - low) or 0.5 + 1e-6 * abs(low)
    if is_whole:
        margin = max(margin, 0.5)
    return Axis(feature, low - margin, high + margin, is_discrete=is_whole)


def plottable(analysis: Analysis, node: int = 0) -> dict[str, Feature]:
    """The columns that can be an axis: the node's own, those that matter below it, those above it, then the rest."""
    model, features = analysis.model, analysis.features
    order = np.argsort(-importance(model), kind="stable").tolist()
    if node:
        tree = model.tree
        below = importance(model, tree.under(node))
        by_gain = [place for place in np.argsort(-below, kind="stable").tolist() if below[place] > 0]
        order = [*by_gain, *tree["feature"][tree.path(node)[-2::-1]].tolist(), *order]
    if split := model.split_at(node):
        order.insert(0, split.feature)
    columns: dict[str, Feature] = {}
    for place in order:
        for source, _ in sorted(features[place].source_shares(), key=lambda pair: -pair[1]):
            columns.setdefault(source.name, source)
    return columns
