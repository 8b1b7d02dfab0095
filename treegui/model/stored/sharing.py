"""A model as it is handed on. Of many categories, which may be people's names, it keeps only those it needs."""

from dataclasses import replace

import numpy as np

from treegui.model.features import Feature, lineage
from treegui.model.kernels import UNSEEN
from treegui.model.predictor import Predictor
from treegui.model.tree import Split, Tree

_MOST_LISTED = 50  # A column of more categories may be one of names.


def as_shared(model: Predictor) -> Predictor:
    """It predicts just the same: a category that no split names takes the branch for any other, known or not."""
    kept = needed_categories(model)
    if not kept:
        return model
    features = [
        feature.with_only(kept[place]) if place in kept else feature for place, feature in enumerate(model.features)
    ]
    new_codes = {place: {old: new for new, old in enumerate(codes)} for place, codes in kept.items()}
    return replace(model, features=tuple(features), trees=tuple(_recoded(tree, new_codes) for tree in model.trees))


def open_ended(model: Predictor) -> set[int]:
    """The features in which another category is no surprise, as the shared model does not know them all."""
    return {place for place in model.used_features.tolist() if model.features[place].is_partial} | {
        *needed_categories(model)
    }


def needed_categories(model: Predictor) -> dict[int, list[int]]:
    """For each feature that can do without some of its many categories, the codes of the others."""
    needed = {}
    for place in model.used_features.tolist():
        feature = model.features[place]
        if len(feature.levels) > _MOST_LISTED and not feature.ordered and feature.derivation is None:
            codes = _named_by_splits(model, place) | _named_elsewhere(model, feature)
            if len(codes) < len(feature.levels):
                needed[place] = sorted(codes)
    return needed


def _named_by_splits(model: Predictor, place: int) -> set[int]:
    """A split that only asks whether the cell is blank needs none of the categories that it lists."""
    named: set[int] = set()
    for tree in model.trees:
        nodes = np.repeat(np.arange(len(tree)), tree["n_keys"])
        is_on_feature = tree["feature"][nodes] == place
        parting = nodes[is_on_feature & (tree.key_branch != tree["other_branch"][nodes])]
        named.update(tree.keys[np.isin(nodes, parting)].astype(int).tolist())
    return named


def _named_elsewhere(model: Predictor, feature: Feature) -> set[int]:
    """Those that formulas know; and those such as 007 beside 7, which would otherwise be matched by number."""
    recipes = [*model.recipes, *lineage(model.payoff_features)]
    operands = [operand for recipe in recipes for operand in recipe.inputs if operand.name == feature.name]
    labels = [level for operand in operands for level in operand.levels]
    labels += [level for level in feature.levels if feature.code_by_number(level) == UNSEEN]
    return {int(code) for code in map(feature.code_of, labels) if code >= 0}


def _recoded(tree: Tree, new_codes: dict[int, dict[int, int]]) -> Tree:
    def recoded(split: Split) -> Split:
        if split.feature not in new_codes or split.branches is None:
            return split
        codes = new_codes[split.feature]
        return split.with_branches({float(codes[int(key)]): to for key, to in split.branch_of.items() if key in codes})

    categories = dict(tree.categories)
    for node, levels in tree.categories.items():
        if (codes := new_codes.get(int(tree["feature"][tree.parent[node]]))) is not None:
            categories[node] = tuple(codes[level] for level in levels if level in codes)
    return replace(tree.with_splits(recoded), categories=categories)
