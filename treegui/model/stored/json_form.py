"""The model as JSON: versioned, flat and readable. resources/model.schema.json describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from treegui.base.errors import TreeguiError
from treegui.base.files import reading
from treegui.model.decision_rule import DecisionRule
from treegui.model.decisions import UNSET, check_decisions, own_decisions, with_own_decisions
from treegui.model.derived.filter import MeetsFilter
from treegui.model.features import Feature
from treegui.model.points import MOST_POINTS, PointScale
from treegui.model.predictor import Predictor
from treegui.model.scope import Limit
from treegui.model.stored.features import FeatureReader, FeatureWriter, codes_document, read_codes
from treegui.model.stored.sharing import as_shared
from treegui.model.stored.values import Json, filled, finite, labels, readable_name, require, seconds, spellings
from treegui.model.targets import Target
from treegui.model.tree import Mark, Split, Tree

FORMAT, VERSION = "treegui-model", 3


def to_document(model: Predictor, whole: bool = False) -> Json:
    """`whole` keeps what only further work needs: unused columns, pruning strengths and hand marks."""
    features = model.features if whole else [model.features[index] for index in model.used_features]
    tests = [limit.test for limit in model.scope]
    writer = FeatureWriter(features, [*tests, *(target.formula for target in model.targets if target.formula)])
    return {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": model.algorithm,
        "targets": [_target_document(target, writer) for target in model.targets],
        "columns": writer.columns,
        **filled(intermediates=writer.intermediates, scope=list(map(writer.document, tests))),
        **({"base": list(model.base)} if model.base else {}),
        **({"scale": _scale_document(model, model.scale)} if model.scale else {}),
        **filled(weights=model.weights, weights_as=model.weights_as),
        "trees": [list(_node_documents(tree, model, whole)) for tree in model.trees],
    }


def _scale_document(model: Predictor, scale: PointScale) -> Json:
    return {"decimals": scale.decimals, "bands": list(_node_documents(scale.bands, model.banded, whole=False))}


def to_json(model: Predictor) -> str:
    """One line for each target, column and node."""

    def line(value: object) -> str:
        return json.dumps(value, ensure_ascii=False, allow_nan=False)

    def block(lines: list[str], indent: str) -> str:
        return "[\n" + ",\n".join(f"{indent}  {text}" for text in lines) + f"\n{indent}]" if lines else "[]"

    entries = []
    for key, value in to_document(as_shared(model)).items():
        if key == "trees":
            text = block([block([line(node) for node in tree], "    ") for tree in value], "  ")
        elif key in ("targets", "columns", "intermediates", "scope"):
            text = block([line(entry) for entry in value], "  ")
        else:
            text = line(value)
        entries.append(f"  {line(key)}: {text}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _target_document(target: Target, writer: FeatureWriter) -> Json:
    document = filled(
        name=target.name,
        label=target.label,
        classes=list(target.classes),
        **target.decision.to_document(),
        notation=target.notation,
        unit=target.unit,
        focused=target.focused,
        spellings=dict(target.spellings) or None,
        formula=target.formula and writer.document(target.formula),
    )
    return (
        document
        | codes_document(target.codes)
        | ({"outcome": target.classes[target.outcome]} if target.classes else {})
    )


def _node_documents(tree: Tree, model: Predictor, whole: bool) -> Iterator[Json]:
    features, decisions = model.features, own_decisions(tree).tolist()
    rows, weights, marks, strengths = (tree[field].tolist() for field in ("rows", "weight", "marks", "strength"))
    values, means, variances = tree.value.tolist(), tree.mean.tolist(), tree.variance.tolist()
    for node in range(len(tree)):
        children = list(tree.children(node))
        split = tree.split(node) if children else None
        kept = Mark(marks[node]) if whole else Mark(marks[node]) & (Mark.EDITED | Mark.LOCKED)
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
        for code, branch in zip(split.keys, split.branches, strict=True):
            test["groups"][branch].append(feature.levels[int(code)])
    return {"column": feature.name, **test, "blank": split.blank_branch, **filled(saw_blanks=split.saw_blanks)}


def read_model(path: Path) -> Predictor:
    with reading(path):
        data = path.read_bytes()
    with undamaged(path.name, "model"):
        document = json.loads(data)
        check_format(document, path.name, FORMAT, VERSION)
        return from_document(document)


@contextmanager
def undamaged(name: str, what: str) -> Iterator[None]:
    """Any flaw met while reading a stored file means that it is damaged."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        flaw = "it is not valid JSON" if isinstance(error, json.JSONDecodeError | UnicodeError) else str(error)
        flaw = f"{flaw} is missing" if isinstance(error, KeyError) else flaw
        raise TreeguiError(f"{name} is damaged, or is not a treegui {what}: {flaw}.") from None


def check_format(document: Any, name: str, format_name: str, version: int) -> None:
    """Every version up to `version` opens."""
    require(isinstance(document, dict) and document.get("format") == format_name, "it does not say that it is one")
    if document["version"] > version:
        raise TreeguiError(f"{name} was saved by a newer version of treegui. Update treegui to open it.")
    require(document["version"] in range(1, version + 1), "its version is unknown")


def from_document(document: Json, trees: tuple[Tree, ...] = ()) -> Predictor:
    """A project stores its `trees` apart."""
    reader = FeatureReader(document)
    features = reader.columns
    targets = tuple(_target(target, reader) for target in document["targets"])
    base = tuple(map(finite, document.get("base", ())))
    width = 1 if base else sum(target.width for target in targets)
    if "scale" in document:
        width = len(base)
    trees = trees or tuple(_tree(nodes, features, width) for nodes in document["trees"])
    scope = tuple(Limit(reader.feature(test)) for test in document.get("scope", ()))
    require(all(isinstance(limit.test.derivation, MeetsFilter) for limit in scope), "a filter is unsound")
    model = Predictor(features, targets, trees, str(document["algorithm"]), base, scope=scope)
    if "weights" in document:
        model = replace(model, weights=str(document["weights"]), weights_as=document["weights_as"])
        require(model.weights_as in ("counts", "survey"), "its weights are of no known kind")
    require(targets and trees, "it has no target, or no tree")
    n_scores = model.target.width if model.target.width > 2 else 1
    require(len(base) in (0, n_scores), "its base scores do not match its target")
    if "scale" in document:
        model = replace(model, scale=_scale(document["scale"], model))
    check_decisions(model.banded.tree, model.target, not model.is_readable)
    return model


def _scale(document: Json, model: Predictor) -> PointScale:
    decimals, nodes, target = document["decimals"], document["bands"], model.target
    require(model.base and len(model.targets) == 1, "it has a scale, but no one starting score")
    require(isinstance(decimals, int) and abs(decimals) <= np.finfo(float).maxexp, "its decimals are not a count")
    points = np.concatenate([model.base, *(tree.value.ravel() for tree in model.trees)])
    are_whole = not decimals and not (points % 1).any() and np.abs(points).max() <= MOST_POINTS
    require(are_whole or not target.classes, "its points are not whole numbers of a sane size")
    columns = tuple(Feature(str(node["split"]["column"]), "number") for node in nodes[:1] if "split" in node)
    return PointScale(decimals, _tree(nodes, columns, target.width))


def _target(document: Json, reader: FeatureReader) -> Target:
    classes = labels(document.get("classes", []))
    require(isinstance(document.get("unit"), str | None), "a unit is not text")
    return Target(
        name=str(document["name"]),
        classes=classes,
        outcome=classes.index(document["outcome"]) if classes else 0,
        decision=DecisionRule.from_document(document, len(classes)),
        notation=document.get("notation"),
        focused=bool(document.get("focused")),
        label=readable_name(document),
        spellings=spellings(document),
        formula=reader.feature(document["formula"]) if "formula" in document else None,
        unit=document.get("unit"),
        codes=read_codes(document),
    )


def _tree(nodes: list[Json], features: tuple[Feature, ...], width: int) -> Tree:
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
    require(all(isinstance(place, int) and UNSET <= place < width for place in decisions), "a decision is no class")
    tree = with_own_decisions(tree, np.array(decisions))
    categories = {
        place: _codes(node["categories"], _parted_by(tree, place, features))
        for place, node in enumerate(nodes)
        if place and "categories" in node
    }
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
    elif feature.kind == "date":
        split = replace(split, keys=tuple(map(seconds, document["cuts"])))
    else:
        split = replace(split, keys=tuple(map(finite, document["cuts"])))
    require(list(split.keys) == sorted(set(split.keys)), "a split's cuts or categories are out of order")
    most = len(document["groups"]) if feature.kind == "category" else len(split.keys) + 2
    ends = (split.blank_branch, split.other_branch)
    require(all(isinstance(end, int) and 0 <= end < min(most, split.n_children) for end in ends), "a branch is missing")
    return split
