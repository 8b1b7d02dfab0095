"""Moving thresholds to the roundest values that the rows can hardly tell from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from treegui.base.arrays import Floats, Integers, Mask
from treegui.base.progress import Progress
from treegui.learn.figures import remeasured
from treegui.learn.problem import Problem
from treegui.model.features import Feature
from treegui.model.routing import route
from treegui.model.tree import Split, Tree
from treegui.table.units import CLOCK_STEPS

_MOST_MOVED = 0.1  # Of the rows on a cut's smaller side. With more, it would describe another group.
# How much a move may add to the error, as a multiple of one row's mean error. So an exact tree allows nothing.
# The first bounds a threshold's 95% confidence set (Hansen's critical value). The second is for a value that is
# rounder than it need be.
_COST_OF_ROUND_ENOUGH, _COST_OF_ROUNDER = 7.35, 1.0
_ROUND_ENOUGH = 0.05  # A multiple of a step of this share of the column's range is easy enough to read.
_WIDE_GAP, _MIDDLE_OF_GAP = 0.05, 0.3  # In a gap of that share of the range, a cut stays this near the middle.
_CALENDAR_UNITS = ("Y", "M", "D", "h", "m", "s")


@dataclass(frozen=True)
class Rounding:
    """What it did to the tree on show, on the training rows."""

    thresholds: int
    rows_moved: int
    skill_before: float
    skill_after: float


def rounded(
    tree: Tree, problem: Problem, collapsed: Mask, fixed: Mask, min_leaf: float, progress: Progress
) -> tuple[Tree, Rounding]:
    """From the top down, every split but the `fixed`. Those on show are judged by what the tree on show predicts."""
    rounder = _Rounder(tree, problem, collapsed, min_leaf)
    before, error_before = rounder.shown_as[rounder.leaves], rounder.error_shown()
    pending = [(0, np.arange(len(problem.rows)))]
    for node, places in pending:
        progress.report("Rounding the thresholds", len(pending) / len(tree))
        if tree.is_leaf[node] or not len(places):
            continue
        if not (fixed[node] or tree["by_category"][node]):
            for key in range(tree["n_keys"][node]):
                rounder.round_cut(node, key, places)
        branch = route(Tree.stump(rounder.tree.split(node)), problem.columns, problem.rows[places]).leaves - 1
        pending += [(child, places[branch == at]) for at, child in enumerate(tree.children(node))]

    is_shown = np.repeat(tree.visible(collapsed) & ~collapsed, tree["n_keys"])
    rounder.tree, rounder.leaves = remeasured(rounder.tree, problem)
    whole = rounder.errors(np.arange(len(problem.rows)), np.zeros(len(problem.rows), int)).sum() or 1
    return rounder.tree, Rounding(
        thresholds=int((rounder.tree.keys != tree.keys)[is_shown].sum()),
        rows_moved=round(problem.sizes[rounder.shown_as[rounder.leaves] != before].sum()),
        skill_before=1 - error_before / whole,
        skill_after=1 - rounder.error_shown() / whole,
    )


def rounded_split(split: Split, problem: Problem, min_leaf: float) -> Split:
    """One split, judged as if its branches were leaves."""
    if split.branches is not None:
        return split
    stump = remeasured(Tree.stump(split), problem)[0]
    rounder = _Rounder(stump, problem, np.zeros(len(stump), bool), min_leaf)
    for key in range(len(split.keys)):
        rounder.round_cut(0, key, np.arange(len(problem.rows)))
    return replace(split, keys=rounder.tree.split(0).keys)


class _Rounder:
    def __init__(self, tree: Tree, problem: Problem, collapsed: Mask, min_leaf: float) -> None:
        self.tree, self.problem, self.min_leaf = replace(tree, keys=tree.keys.copy()), problem, min_leaf
        self.leaves = route(tree, problem.columns, problem.rows).leaves
        self.rows_in_leaf = np.bincount(self.leaves, problem.sizes, len(tree))
        self.weights = problem.learning_weights_or_ones
        self.is_open = tree.visible(collapsed) & ~collapsed
        self.shown_as = np.arange(len(tree))
        for node in np.flatnonzero(~tree.visible(collapsed)):
            self.shown_as[node] = self.shown_as[tree.parent[node]]

    def errors(self, places: Integers, nodes: Integers) -> Floats:
        """Each row's weighted squared error, were it predicted by its node."""
        misses = self.problem.answers.take(places, axis=0) - self.tree.mean.take(nodes, axis=0)
        return np.asarray(self.weights[places] * np.einsum("ij,ij,j->i", misses, misses, self.problem.scale**2))

    def error_shown(self) -> float:
        return float(self.errors(np.arange(len(self.leaves)), self.shown_as[self.leaves]).sum())

    def round_cut(self, node: int, key: int, places: Integers) -> None:
        """`places` are the node's rows."""
        split = self.tree.split(node)
        edges = (-math.inf, *split.keys, math.inf)
        cut, column = split.keys[key], self.problem.columns[split.feature][self.problem.rows[places]]
        is_beside = (column >= edges[key]) & (column < edges[key + 2])
        places, values = places[is_beside], column[is_beside]
        below, above = values[values < cut], values[values >= cut]
        if not len(below) or not len(above):
            return
        predictor = self.shown_as if self.is_open[node] else np.arange(len(self.tree))
        per_row = self.errors(places, predictor[self.leaves[places]]).sum() / self.problem.sizes[places].sum()

        for value, is_coarse in _candidates(self.problem.features[split.feature], cut, below, above):
            allowed = per_row * (_COST_OF_ROUNDER if is_coarse else _COST_OF_ROUND_ENOUGH)
            moved = places[(values < cut) != (values < value)]
            if len(moved) > _MOST_MOVED * min(len(below), len(above)):
                continue
            if not len(moved) or self._move(moved, self._with_cut(node, key, value), predictor, allowed):
                self.tree = self._with_cut(node, key, value)
                return

    def _with_cut(self, node: int, key: int, value: float) -> Tree:
        keys = self.tree.keys.copy()
        keys[self.tree.first_key[node] + key] = value
        return replace(self.tree, keys=keys)

    def _move(self, moved: Integers, tree: Tree, predictor: Integers, allowed: float) -> bool:
        """Give the rows their leaves in `tree`, unless that costs too much or leaves a leaf too small."""
        old, new = self.leaves[moved], route(tree, self.problem.columns, self.problem.rows[moved]).leaves
        sizes = self.problem.sizes[moved]
        rows_in_leaf = self.rows_in_leaf + np.bincount(new, sizes, len(tree)) - np.bincount(old, sizes, len(tree))
        cost = self.errors(moved, predictor[new]).sum() - self.errors(moved, predictor[old]).sum()
        if cost > allowed or rows_in_leaf[old].min() < self.min_leaf:
            return False
        self.leaves[moved], self.rows_in_leaf = new, rows_in_leaf
        return True


def _candidates(feature: Feature, cut: float, below: Floats, above: Floats) -> Iterator[tuple[float, bool]]:
    """Values near a cut, roundest first, and whether each is rounder than need be. They keep clear of a gap's edges."""
    low, high, span = below.max(), above.min(), above.max() / 2 - below.min() / 2
    gap, reach = high / 2 - low / 2, math.inf  # Halved, so that nothing overflows.
    if gap >= _WIDE_GAP * span:
        spacing = np.diff(np.unique(np.append(below, above)) / 2)
        is_one_step = gap <= 1.001 * spacing.min() and (len(spacing) > 1 or gap == 0.5)
        reach = gap if is_one_step else 2 * _MIDDLE_OF_GAP * gap
    if feature.kind == "date":
        pairs = _moments_around(cut)
    else:
        pairs = _times_around(cut, span) if feature.counts_seconds else _numbers_around(cut, span)
    for pair in pairs:
        for value in sorted(pair, key=lambda value: abs(value / 2 - cut / 2)):
            if math.isinf(reach) or (low < value <= high and abs(value - (low / 2 + high / 2)) <= 1.001 * reach):
                yield value, pair[1] / 2 - pair[0] / 2 > _ROUND_ENOUGH * span


def round_edges(feature: Feature, values: Floats, weights: Floats | None, n_bands: int, slack: float = 0.1) -> Floats:
    """The edges of bands that hold about as many rows each: the roundest value near each quantile.

    An edge may move past the share `slack` of a band's rows. More gives rounder edges, and less even bands.
    """
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) < 2:
        return np.zeros(0)
    running = np.cumsum(np.bincount(places, weights))
    middles, reach = np.arange(1, n_bands) / n_bands, slack / n_bands
    lows, highs = (np.searchsorted(running / running[-1], middles + side * reach) for side in (-1, 1))
    lows = np.minimum(lows, len(distinct) - 2)
    ends = zip(distinct[lows], distinct[np.maximum(highs, lows + 1)], strict=True)
    return np.unique([roundest_between(feature, float(low), float(high)) for low, high in ends])


def roundest_between(feature: Feature, low: float, high: float) -> float:
    """Above `low`, and at most `high`."""
    middle, span = float(low / 2 + high / 2), high / 2 - low / 2
    for pair in _moments_around(middle) if feature.kind == "date" else _numbers_around(middle, span):
        for value in sorted(pair, key=lambda value: abs(value / 2 - middle / 2)):
            if low < value <= high:
                return value
    return float(high)


def _numbers_around(cut: float, span: float) -> Iterator[tuple[float, float]]:
    """The multiples on either side, of steps such as 100, 50, 10, 5 and 1."""
    exact, largest = Decimal(repr(cut)), Decimal(repr(float(span))).adjusted() + 1
    for power in range(largest, largest - 17, -1):
        for step in (Decimal(1).scaleb(power), Decimal(5).scaleb(power - 1)):
            floor = (exact / step).to_integral_value(ROUND_FLOOR) * step
            yield float(floor) + 0.0, float(floor + step) + 0.0


def _times_around(cut: float, span: float) -> Iterator[tuple[float, float]]:
    """Steps of a clock, and then parts of a second."""
    for step in CLOCK_STEPS:
        floor = float(math.floor(cut / step) * step)
        yield floor, floor + step
    yield from _numbers_around(cut, min(span, 0.1))


def _moments_around(cut: float) -> Iterator[tuple[float, float]]:
    for unit in _CALENDAR_UNITS:
        start = np.datetime64(math.floor(cut), "s").astype(f"datetime64[{unit}]")
        first, second = np.array([start, start + np.timedelta64(1, unit)]).astype("datetime64[s]").astype(float)  # type: ignore[call-overload]
        yield float(first), float(second)
