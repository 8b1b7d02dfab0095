"""A tree in a model's JSON: a flat list of nodes, in level order."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from treegui.model.deciding.nodes import UNSET, set_decisions, with_set_decisions
from treegui.model.features import Feature
from treegui.model.stored.values import Json, filled, finite, finites, labels, require, seconds
from treegui.model.tree import Mark, Split, Tree


def node_documents(tree: Tree, features: tuple[Feature, ...], whole: bool = False) -> Iterator[Json]:
    decisions = set_decisions(tree).tolist()
    rows, weights, marks, strengths = (tree[field].tolist() for field in ("rows", "weight", "marks", "strength"))
    values, means, variances = tree.value.tolist(), tree.mean.tolist(), tree.variance.tolist()
    for node in range(len(tree)):
        children = list(tree.children(node))
        split = tree.split(node) if children else None
        kept = Mark(marks[node]) if whole else Mark(marks[node]) & (Mark.EDITED | Mark.LOCKED | Mark.BUDGET)
        yield filled(
            id=node,
            name=tree.names.get(node),
            decision=None if decisions[node] == UNSET else decisions[node],
            split=split and _split_document(split, features[split.feature]),
            categories=[_parted_by(tree, node, features).levels[level] for level in tree.categories.get(node, ())],
            children=children,
            rows=rows[node],
            weight=weights[node] if weights[node] != rows[node] else None,
            value=values[node],
            observed=means[node] if means[node] != values[node] else None,
            variance=variances[node],
            sides=None if tree.sides is None else tree.sides[node].tolist(),
            amounts=None if tree.amounts is None else tree.amounts[node].tolist(),
            marks=[str(mark.name).lower() for mark in kept],
            strength=strengths[node] if whole and children else None,
        )


def _parted_by(tree: Tree, node: int, features: tuple[Feature, ...]) -> Feature:
    """The feature of the split above a node."""
    return features[tree["feature"][tree.parent[node]]]


def _split_document(split: Split, feature: Feature) -> Json:
    test: Json
    if split.branches is None:
        test = {"cuts": [feature.text(cut) if feature.kind == "date" else cut for cut in split.keys]}
    else:
        test = {"groups": [[] for _ in range(split.n_children)], "other": split.other_branch}
        for code, branch in split.branch_of.items():
            test["groups"][branch].append(feature.levels[int(code)])
    return {"column": feature.name, **test, "blank": split.blank_branch, **filled(saw_blanks=split.saw_blanks)}


def read_tree(nodes: list[Json], features: tuple[Feature, ...], width: int) -> Tree:
    places = {feature.name: place for place, feature in enumerate(features)}
    tree = Tree.of([_split(node["split"], features, places) if "split" in node else None for node in nodes])
    linked = all(node.get("children", []) == list(tree.children(place)) for place, node in enumerate(nodes))
    rooted = len(tree.parent) == len(tree) and (tree.parent[1:] < np.arange(1, len(tree))).all()
    require(linked and rooted, "its nodes do not form a tree")
    value = np.array([node["value"] for node in nodes], float)
    mean = np.array([node.get("observed", node["value"]) for node in nodes], float)
    variance = np.array([node.get("variance", []) for node in nodes], float)
    shaped = value.shape == mean.shape == (len(tree), width) and variance.shape in ((len(tree), 0), value.shape)
    require(shaped and np.isfinite([value, mean]).all(), "its values do not match its target")
    names = {place: str(node["name"]) for place, node in enumerate(nodes) if "name" in node}
    decisions = [node.get("decision", UNSET) for node in nodes]
    most = np.iinfo(tree["decision"].dtype).max
    require(all(isinstance(place, int) and UNSET <= place < most for place in decisions), "a decision is no class")
    tree = with_set_decisions(tree, np.array(decisions))
    if "amounts" in nodes[0]:
        tree = replace(tree, amounts=np.array([finites(node["amounts"]) for node in nodes]))
    categories = {
        place: _codes(node["categories"], _parted_by(tree, place, features))
        for place, node in enumerate(nodes)
        if place and "categories" in node
    }
    if "sides" in nodes[0]:
        tree = replace(tree, sides=np.array([node["sides"] for node in nodes], float))
    return replace(tree, mean=mean, variance=variance, value=value, names=names, categories=categories).having(
        rows=[finite(node["rows"]) for node in nodes],
        weight=[finite(node.get("weight", node["rows"])) for node in nodes],
        marks=[sum({Mark[mark.upper()] for mark in node.get("marks", ())}) for node in nodes],
        strength=[finite(node.get("strength", 0)) for node in nodes],
    )


def _codes(categories: Any, feature: Feature) -> tuple[int, ...]:
    codes = [feature.code_of(label) for label in labels(categories)]
    require(all(code >= 0 for code in codes), "a branch names an unknown category")
    return tuple(map(int, codes))


def _split(document: Json, features: tuple[Feature, ...], places: dict[str, int]) -> Split:
    place = places[document["column"]]
    feature = features[place]
    split = Split(place, blank_branch=document["blank"], saw_blanks=bool(document.get("saw_blanks")))
    if feature.kind == "category":
        groups = enumerate(document["groups"])
        pairs = sorted((feature.code_of(label), branch) for branch, group in groups for label in group)
        keys, branches = tuple(key for key, _ in pairs), tuple(branch for _, branch in pairs)
        require(all(key >= 0 for key in keys), "a split names an unknown category")
        split = replace(split, keys=keys, branches=branches, other_branch=document["other"])
    else:
        split = replace(split, keys=tuple(map(seconds if feature.kind == "date" else finite, document["cuts"])))
    require(list(split.keys) == sorted(set(split.keys)), "a split's cuts or categories are out of order")
    most = len(document["groups"]) if feature.kind == "category" else len(split.keys) + 2
    ends = (split.blank_branch, split.other_branch)
    require(all(isinstance(end, int) and 0 <= end < min(most, split.n_children) for end in ends), "a branch is missing")
    return split
