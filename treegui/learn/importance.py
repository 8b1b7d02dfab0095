"""How much a model depends on each column."""

from collections.abc import Sequence
from functools import singledispatch

import numpy as np

from treegui.base.arrays import Floats, Mask
from treegui.learn.figures import gains
from treegui.model.features import Feature
from treegui.model.kinds import Scorecard
from treegui.model.predictor import Predictor
from treegui.model.tree import Tree


def importance(model: Predictor, among: Mask | None = None) -> Floats:
    """Each feature's share of the squared error that the model's splits remove from its training rows.

    `among` are the nodes of a single tree that count, if not all.
    """
    totals, beyond_chance = np.zeros((2, len(model.features)))
    for tree in model.trees:
        removed = split_importance(model, tree)
        counted = ~tree.is_leaf if among is None else among & ~tree.is_leaf
        totals += np.bincount(tree["feature"][counted], removed[counted], len(totals))
        if model.gain_by_chance:  # Deep trees would otherwise favour any column of many values.
            variance = tree.sum_up(removed) / np.maximum(tree["rows"], 1)  # Nearly all of a node's is removed below it.
            removed = np.maximum(removed - model.gain_by_chance * variance, 0)
            beyond_chance += np.bincount(tree["feature"][counted], removed[counted], len(totals))
    totals = beyond_chance if beyond_chance.any() else totals
    return totals / (totals.sum() or 1)


def by_column(features: Sequence[Feature]) -> list[list[int]]:
    """The places of each column's features. Only a list or a text has several."""
    places: dict[tuple[str, bool], list[int]] = {}
    for place, feature in enumerate(features):
        places.setdefault((feature.column.name, feature.is_text_part), []).append(place)
    return list(places.values())


def column_importance(model: Predictor) -> list[tuple[Feature, float]]:
    """The columns that have any, most important first."""
    shares = importance(model)
    found = [(model.features[places[0]].column, float(shares[places].sum())) for places in by_column(model.features)]
    return sorted((pair for pair in found if pair[1] > 0), key=lambda pair: -pair[1])


@singledispatch
def split_importance(model: Predictor, tree: Tree) -> Floats:
    """The squared error that each node's split removes, in one of the model's trees."""
    scale = np.ones(tree.mean.shape[1])
    if len(model.targets) > 1 and tree.variance.size:
        for target, part in zip(model.targets, model.outputs, strict=True):
            scale[part] = 1 / target.spread_in(tree, part.start)
    of_means = gains(tree, tree["weight"], tree.mean * scale, entropy=False)
    return np.asarray(model.target.split_gains(tree, of_means) * tree["weight"][0])


@split_importance.register
def _of_a_line(model: Scorecard, tree: Tree) -> Floats:
    """A line's is known, and belongs to its last question."""
    removed = np.zeros(len(tree))
    if len(tree) > 1:
        entry = model.entries[model.trees.index(tree)]
        removed[tree.follow(entry.path[:-1])] = entry.line.importance * tree["weight"][0]
    return removed
