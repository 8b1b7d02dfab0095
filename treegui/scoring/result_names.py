"""The names of the columns that scoring adds, the same in every format."""

from treegui.model.predictor import Predictor
from treegui.model.targets import Target
from treegui.table.categories import Label


def prediction_name(model: Predictor, target: Target) -> str:
    return "prediction" if len(model.targets) == 1 else f"prediction_{target.name}"


def probability_name(model: Predictor, target: Target, label: int) -> str:
    name = target.class_names[label]
    return f"probability_{name}" if len(model.targets) == 1 else f"probability_{target.name}_{name}"


def prediction_units(model: Predictor) -> dict[str, str]:
    return {prediction_name(model, target): target.unit for target in model.targets if target.unit}


def total_names(model: Predictor) -> list[str]:
    """Of a scorecard's total, or of each class's."""
    return ["total_points"] if len(model.base) == 1 else [f"total_points_{name}" for name in model.target.class_names]


def leaf_results(model: Predictor) -> dict[str, list[Label]]:
    """For each leaf of a single tree: what it predicts, and the probability of the outcome."""
    leaves, first_target = model.tree.leaves, model.target
    results = {
        prediction_name(model, target): predictions.take(leaves).tolist()
        for target, predictions in zip(model.targets, model.node_predictions, strict=True)
    }
    for outcome in first_target.outcome_places:
        results[probability_name(model, first_target, outcome)] = model.tree.value[leaves, outcome].tolist()
    return results
