"""The model as JSON: versioned, flat and readable. resources/model.schema.json describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from treegui.base.errors import TreeguiError
from treegui.base.files import reading
from treegui.model.deciding.nodes import check_decisions
from treegui.model.deciding.rule import PayoffFormula
from treegui.model.kinds import stored_kind
from treegui.model.predictor import Predictor
from treegui.model.scope import Limit, MeetsFilter
from treegui.model.stored.features import FeatureReader, FeatureWriter, codes_document
from treegui.model.stored.nodes import node_documents, read_tree
from treegui.model.stored.sharing import as_shared
from treegui.model.stored.values import Json, column_fields, filled, finites, is_place, require
from treegui.model.targets import Target
from treegui.model.targets.target import read_target, target_document
from treegui.model.tree import Tree

FORMAT, VERSION = "treegui-model", 3


def to_document(model: Predictor, whole: bool = False) -> Json:
    """`whole` keeps what only further work needs: unused columns, pruning strengths and hand marks."""
    features = model.features if whole else [model.features[index] for index in model.used_features]
    tests = [limit.test for limit in model.scope]
    of_targets = [part for target in model.targets for part in (target.formula, *target.tests) if part]
    of_targets += [payoff.feature for payoff in model.target.decision.formulas]
    writer = FeatureWriter(features, [*tests, *of_targets])
    return {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": model.algorithm,
        "targets": [_with_common_fields(target, writer) for target in model.targets],
        "columns": writer.columns,
        **filled(intermediates=writer.intermediates, scope=list(map(writer.document, tests))),
        **model.to_document(),
        **filled(weights=model.weights, weights_as=model.weights_as),
        "trees": [list(node_documents(tree, model.features, whole)) for tree in model.trees],
    }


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
        elif key in ("targets", "columns", "intermediates", "scope", "lines"):
            text = block([line(entry) for entry in value], "  ")
        else:
            text = line(value)
        entries.append(f"  {line(key)}: {text}")
    return "{\n" + ",\n".join(entries) + "\n}\n"


def _with_common_fields(target: Target, writer: FeatureWriter) -> Json:
    document = filled(
        name=target.name,
        label=target.label,
        notation=target.notation,
        unit=target.unit,
        focused=target.focused,
        currency=target.currency,
        spellings=dict(target.spellings) or None,
        formula=target.formula and writer.document(target.formula),
        tests=list(map(writer.document, target.tests)),
        payoff_formulas=[
            {"predicted": payoff.predicted, "actual": payoff.actual, "column": writer.document(payoff.feature)}
            for payoff in target.decision.formulas
        ],
    )
    return document | target_document(target) | codes_document(target.codes)


def read_model(path: Path) -> Predictor:
    with reading(path):
        data = path.read_bytes()
    with undamaged(path.name, "model"):
        document = json.loads(data)
        check_format(document, path.name, FORMAT, VERSION)
        return from_document(document).upgraded()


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
    targets = tuple(_target(target, reader) for target in document["targets"])
    n_trees = len(trees or document["trees"])
    require(targets and n_trees, "it has no target, or no tree")
    base = finites(document.get("base", ()))
    require(len(base) in (0, targets[0].n_scores), "its base scores do not match its target")
    scope = tuple(Limit(reader.feature(test)) for test in document.get("scope", ()))
    require(all(isinstance(limit.test.derivation, MeetsFilter) for limit in scope), "a filter is unsound")
    model = stored_kind(document, n_trees)(
        reader.columns, targets, trees, str(document["algorithm"]), base, scope=scope
    )
    if "weights" in document:
        model = replace(model, weights=str(document["weights"]), weights_as=document["weights_as"])
        require(model.weights_as in ("counts", "survey"), "its weights are of no known kind")
    trees = trees or tuple(read_tree(nodes, model.features, model.node_width) for nodes in document["trees"])
    model = replace(model, trees=trees).with_document(document)
    require(all(map(model.target.is_sound_in, trees)), "its nodes lack the figures of the two sides")
    check_decisions(model.banded.tree, model.target, model.is_readable)
    return model


def _target(document: Json, reader: FeatureReader) -> Target:
    target = read_target(
        document,
        **column_fields(document),
        focused=bool(document.get("focused")),
        formula=reader.feature(document["formula"]) if "formula" in document else None,
        tests=tuple(map(reader.feature, document.get("tests", ()))),
    )
    if "currency" in document:
        target = replace(target, currency=str(document["currency"]))
    formulas = tuple(_payoff_formula(entry, target, reader) for entry in document.get("payoff_formulas", ()))
    return target.with_decision(formulas=formulas) if formulas else target


def _payoff_formula(document: Json, target: Target, reader: FeatureReader) -> PayoffFormula:
    predicted, actual, feature = document["predicted"], document["actual"], reader.feature(document["column"])
    has_place = all(is_place(place, len(target.decision.payoffs)) for place in (predicted, actual))
    require(has_place and feature.kind == "number" and feature.derivation, "a payoff's formula is unsound")
    return PayoffFormula(predicted, actual, feature.recipe(), feature)
