"""A model as a Python module with no dependencies: its nodes as data, and a loop that walks them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import singledispatch
from typing import Any

from treegui.base.files import resource, write_text
from treegui.model.derived.search import Search
from treegui.model.features import Feature
from treegui.model.kinds import Scorecard, SingleTree
from treegui.model.lines import HALF
from treegui.model.predictor import Predictor
from treegui.model.stored.sharing import as_shared
from treegui.model.targets import Target
from treegui.model.tree import Tree
from treegui.output.readings import unit_endings
from treegui.output.request import ExportRequest
from treegui.present.document import record_comment
from treegui.table.categories import Label
from treegui.table.units import CLOCK_UNITS, is_measure

_DATA_GOES_HERE = "# The model.\n"


def write(request: ExportRequest) -> None:
    write_text(request.path, record_comment(request.analysis, "#") + to_python(request.model))


def to_python(model: Predictor) -> str:
    """Users' text reaches the module only through `repr`."""
    model = as_shared(model)
    places = {feature.reading: place for place, feature in enumerate(model.all_read)}
    data = scorer_data(model, places)
    lines = ["TARGETS = [", *(f"    {target!r}," for target in data["targets"]), "]"]
    lines += [f"BASE = {data['base']!r}", f"SCALE = {data['scale']!r}"]
    lines += ["COLUMNS = [", *(f"    {_column(feature, places)!r}," for feature in model.all_read), "]"]
    n_needed = len(model.all_needed)
    lines.append(f"N_NEEDED = {n_needed}  # The trees need so many of those. The others serve the filter.")
    lines.append(f"SCOPE = {[places[limit.test.reading] for limit in model.scope]!r}")
    lines += [*_functions(model.all_read), "TREES = ["]
    for nodes in data["trees"]:
        lines += ["    [", *(f"        {node!r}," for node in nodes), "    ],"]
    template = resource("scorer.py.txt").read_text(encoding="utf-8")
    return template.replace(_DATA_GOES_HERE, "\n".join([*lines, "]\n"]), 1)


def scorer_data(model: Predictor, places: Mapping[Hashable, int]) -> dict[str, Any]:
    """What the Python module and the web page both predict from. `places` numbers the columns, by their readings."""
    targets = [_target(target) for target in model.targets]
    formulas = zip(model.target.decision.formulas, model.payoff_features, strict=False)
    targets[0]["formulas"] = [[payoff.predicted, payoff.actual, places[column.reading]] for payoff, column in formulas]
    trees = [[_node(tree, node, model, places) for node in range(len(tree))] for tree in model.trees]
    data = {"targets": targets, "base": list(model.base), "scale": None, "trees": trees}
    _complete(model, data)
    return data


def _target(target: Target) -> dict[str, Any]:
    about = {"name": target.name, "classes": target.classes, "outcome": target.outcome}
    about |= target.decision.to_document(target.outcome)
    about |= {"ranges": [[span.low, span.above, span.choice] for span in target.decision.ranges]}
    about |= {"action_classes": target.action_classes}
    return about | {"acted_on": target.acted_on, "actions": target.action_names, "formulas": []}


@singledispatch
def _complete(model: Predictor, data: dict[str, Any]) -> None:
    """Adds what only one kind of model has."""


@_complete.register
def _add_decisions(model: SingleTree, data: dict[str, Any]) -> None:
    for leaf in model.tree.leaves.tolist():
        data["trees"][0][leaf]["decisions"] = [by_node[leaf].item() for by_node in model.node_decisions]
        if model.target.has_actions:
            data["trees"][0][leaf]["action"] = model.node_actions[leaf]


@_complete.register
def _add_scale(model: Scorecard, data: dict[str, Any]) -> None:
    scale = model.scale
    lowest, highest = (limit if math.isfinite(limit) else None for limit in scale.limits)
    data["scale"] = {"decimals": scale.decimals, "even": scale.even, "points_to_double": scale.to_double}
    data["scale"] |= {"lowest": lowest, "highest": highest, "half": HALF}
    data["lines"] = [[step.branch for step in line.branches] for line in model.lines]
    for entry, tree, nodes in zip(model.entries, model.trees, data["trees"], strict=False):
        if (line := entry.read(tree)) and line.slope:
            leaf, rates = tree.follow(entry.path), line.rates(scale.decimals).tolist()
            nodes[leaf]["slope"] = {"column": nodes[tree.parent[leaf]]["column"], "low": line.slope.low, "rates": rates}
    if model.target.decision.takes_whole_groups:
        bands = model.scale.bands
        data["scale"]["band_edges"] = bands.keys.tolist()
        data["scale"]["in_budget"] = model.scale.is_taken(model.target)[bands.leaves].tolist()


def _column(feature: Feature, places: Mapping[Hashable, int]) -> dict[str, Any]:
    if feature.derivation is not None:
        return {"name": feature.name, "inputs": [places[source.reading] for source in feature.inputs]}
    column: dict[str, Any] = {"name": feature.name, "kind": "time" if feature.unit in CLOCK_UNITS else feature.kind}
    if feature.codes:
        column["missing"] = list(feature.codes)
    if feature.search:
        return column | {"kind": "text", **search_data(feature.search, feature.levels)}
    if feature.kind == "category":
        codes = dict.fromkeys(feature.blank_texts) | feature.codes_by_text
        return column | {"codes": codes, "numbers": feature.codes_by_number}
    if feature.kind == "date":
        return column | {"zone": feature.zone}
    if feature.unit and column["kind"] == "number":
        endings = unit_endings(feature.unit) if is_measure(feature.unit) else [feature.unit]
        column |= {"unit": feature.unit, "endings": endings, "decimal": feature.notation}
    return column


def search_data(search: Search, terms: Sequence[Label]) -> dict[str, Any]:
    return {"needle": search.needle(terms), "separator": search.separator, "swaps": search.swaps}


def _functions(features: list[Feature]) -> list[str]:
    """One for each derived column, named by its place."""
    lines, entries = [], []
    for place, feature in enumerate(features):
        if feature.derivation is not None:
            lines += [
                "",
                "",
                f"def _derive_{place}(inputs):",
                *(f"    {line}" for line in feature.derivation.to_python()),
            ]
            entries.append(f"{place}: _derive_{place}")
    if lines:
        lines += ["", ""]
    return [*lines, f"DERIVATIONS = {{{', '.join(entries)}}}"]


def _node(tree: Tree, node: int, model: Predictor, places: Mapping[Hashable, int]) -> dict[str, Any]:
    if tree.is_leaf[node]:
        return {"value": tree.value[node].tolist()}
    split, first = tree.split(node), int(tree.first_child[node])
    test: dict[str, Any] = {"cuts": list(split.keys)}
    if split.branches is not None:
        groups = {int(code): first + branch for code, branch in zip(split.keys, split.branches, strict=True)}
        test = {"groups": groups, "other": first + split.other_branch}
    return {
        "column": places[model.features[split.feature].reading],
        "first": first,
        **test,
        "blank": first + split.blank_branch,
    }
