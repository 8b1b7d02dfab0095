"""The documents of project files 1 and 2, in the form of version 3.

They held one table, in members of fixed names. They said which rows were held out, but not which trained the model.
"""

from dataclasses import replace

from treegui.analysis.stored.archive import Archive
from treegui.learn.options import Options
from treegui.learn.prepare.weights import SURVEY
from treegui.model.predictor import Predictor
from treegui.model.stored.json_form import from_document
from treegui.model.stored.values import Json

_OPTIMISM_NAMES = {  # They stored the words that were shown.
    "you changed the tree while its held-out score was in view": "WATCHED",
    "the tree was grown before these rows were held out, and may have seen them": "SEEN",
}


def upgraded(document: Json, archive: Archive) -> Json:
    if document["version"] >= 3:
        return document
    table = document.get("table")
    document = {"title": "", "totals": [], "kept": []} | document
    document |= {
        "tables": [table | {"rows": "table.parquet", "cells": None}] if table else [],
        "table": 0 if table else None,
        "other_table": None,
        "earlier_targets": {},
        "kept": [_upgraded_model(kept, f"kept/{place}/", archive) for place, kept in enumerate(document["kept"])],
    }
    if document["version"] == 1:
        document["options"] = _options_of_version_1(document).given()
    if "model" not in document:
        return document
    document = _upgraded_model(document, "", archive)
    if document.get("fitted_elsewhere"):
        document["training"] = None
    return document | {"shows_training_rows": document["training"] is not None}


def _upgraded_model(model: Json, folder: str, archive: Archive) -> Json:
    """Version 1 has its trees in the document, and its held-out rows as a list."""
    held = next((name for name in (f"{folder}held-out.npy", f"{folder}held-out.json") if name in archive), None)
    training: Json = {"table": 0, "trained": None, "held": held, "weights_as": model.get("weights_as"), "earlier": []}
    trees = f"{folder}trees.npz" if "names" in model else None
    optimistic = _OPTIMISM_NAMES[model["optimistic"]] if model["optimistic"] else None
    return model | {"trees": trees, "categories": [], "training": training if held else None, "optimistic": optimistic}


def _options_of_version_1(document: Json) -> Options:
    """Version 1 had other defaults for the weights, the outcome and the task, so their results are set as options."""
    options = Options.of(document["options"])
    if options.weights:
        options = replace(options, weights_as=SURVEY)
    if "model" not in document:
        return options
    model = from_document(document["model"])
    is_a_scale = len(model.targets) == 1 and model.target.width > 4 and not isinstance(model.target.classes[0], str)
    return with_outcome_of(model, replace(options, task="classification") if is_a_scale else options)


def with_outcome_of(model: Predictor, options: Options) -> Options:
    """Where anything rests on the model's outcome, retraining must not choose another."""
    target = model.target.measured
    is_relied_on = options.cutoff is not None or options.budget is not None or options.monotonic
    if target.can_decide and (target.focused or is_relied_on):
        return replace(options, outcome=target.class_names[target.outcome])
    return options
