"""How a scorecard's total becomes a prediction.

With two classes, points count toward the outcome, whose odds are even at a total of 0. With more, each class has a
total of its own. For a number, points are in the target's units, and the total is the prediction.
"""

from dataclasses import dataclass

import numpy as np

from treegui.base.arrays import Array, Floats, Integers
from treegui.model.decisions import node_classes
from treegui.model.routing import route
from treegui.model.targets import Target
from treegui.model.tree import Tree

POINTS_TO_DOUBLE = 20  # So many points double the odds, as is usual in credit scoring.
MOST_POINTS = 10_000  # For a class, at the start or in a leaf.
_MOST_DOUBLINGS = 1000  # Any more would overflow.


@dataclass(frozen=True, eq=False)
class PointScale:
    """`bands` is a tree of one split, on a row's `standing`, with the figures of the training rows."""

    decimals: int  # Of every number of points. Below 0, they are tens, hundreds and so on.
    bands: Tree

    def band_nodes(self, standings: Floats) -> Integers:
        return route(self.bands, [standings], len(standings)).leaves

    def is_taken(self, target: Target) -> Array:
        """For each node of `bands`, whether the budget stretches to it."""
        return np.equal(node_classes(self.bands, target), target.outcome)

    def decide(self, values: Floats, band_nodes: Integers, target: Target) -> Array:
        """A row's own chances decide, but a budget goes to whole bands."""
        if target.decision.budget is None:
            return target.decide(values)
        otherwise = target.decision.decide_without(values, target.outcome)
        return np.where(self.is_taken(target)[band_nodes], target.outcome, otherwise)


def from_totals(totals: Floats, target: Target) -> Floats:
    """Each class's chance, or the number."""
    if not target.classes:
        return totals
    odds = np.exp2(np.clip(totals / POINTS_TO_DOUBLE, -_MOST_DOUBLINGS, _MOST_DOUBLINGS))
    if target.width == 2:
        odds = np.where(np.arange(2) == target.outcome, odds, 1.0)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def standing(totals: Floats, values: Floats, target: Target) -> Floats:
    """What rows are ranked and banded by: their total or, where each class has one, the chance of the outcome."""
    return np.ascontiguousarray(totals[:, 0] if totals.shape[1] == 1 else values[:, target.outcome])
